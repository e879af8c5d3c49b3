import { isRecord } from "../../core/json.js"

/** Every key and value in a JSON document, as text. */
export function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn)
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => [key, ...textsIn(item)])
  return value === null || value === undefined ? [] : [String(value)]
}
