import { listed } from "../../core/text.js"

/** As in "ralph, tess and ira". */
export function listNames(members: readonly { name: string }[], conjunction?: "and" | "or", most?: number): string {
  const names = members.map(({ name }) => name)
  return listed(names, conjunction, most)
}
