import type { Pending } from "../../contract/operations/reports.js"
import { isoTime } from "../../core/clock.js"
import { HUB } from "../../core/names.js"
import { readLinksIfWhole } from "../../shared/local/link-files.js"
import { DAMAGED_LINKS, fixFor, listRepositories } from "../../shared/local/repositories.js"
import type { Context } from "../team/context.js"

/** For the needs-you list. An item's id is the repository's name. It has no path, since webhooks get it too. */
export function brokenLinks({ tx, root, dir }: Context): Pending[] {
  if (root === null || dir === null) return []
  const item = (id: string, summary: string) => ({ id, kind: "link", from: HUB, summary, since: isoTime(tx.now) })
  if (!readLinksIfWhole(dir)) return [item("links.json", DAMAGED_LINKS)]
  return listRepositories({ root, dir })
    .filter(({ problem }) => problem !== null)
    .map((one) =>
      item(one.name, `The link to ${one.name} is broken, so no agent there reaches the team. ${fixFor(one)}`),
    )
}
