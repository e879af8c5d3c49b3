import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { asObject, type JsonObject } from "./json.js"

export function writeText(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text, { mode })
}

/** Adds `additions` to a JSON file at every depth, keeping what earshot or the client wrote there. */
export function mergeIntoJsonFile(path: string, additions: JsonObject): void {
  const existing: unknown = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {}
  writeText(path, `${JSON.stringify(merge(existing, additions), null, 2)}\n`)
}

function merge(existing: unknown, addition: unknown): unknown {
  if (Array.isArray(addition)) return [...new Set([...(Array.isArray(existing) ? existing : []), ...addition])]
  if (typeof addition !== "object" || addition === null) return addition
  const merged = { ...asObject(existing) }
  for (const [key, value] of Object.entries(addition)) merged[key] = merge(merged[key], value)
  return merged
}
