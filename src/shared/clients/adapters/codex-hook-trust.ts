import { sha256 } from "../../../core/digest.js"
import { isRecord } from "../../../core/json.js"
import { dig } from "../loose-json.js"

// Codex records its trust in a hook as a hash of the hook, so a hook that has changed is no longer trusted.

/** Where config.toml keeps what the user decided about the first hook of this group. */
export function trustKey(hooksFile: string, event: string, groupIndex: number): string {
  return `${hooksFile}:${snakeCase(event)}:${groupIndex}:0`
}

/** The hash of a group with one hook: that of its JSON, with sorted keys and Codex's defaults filled in. */
export function trustHash(event: string, group: unknown): string {
  const [hook] = [dig(group, "hooks")].flat()
  const hooks = [{ async: false, ...(isRecord(hook) && hook) }]
  const identity = { event_name: snakeCase(event), matcher: dig(group, "matcher"), hooks }
  const keys = [...Object.keys(identity), ...hooks.flatMap(Object.keys)].sort()
  return `sha256:${sha256(JSON.stringify(identity, keys))}`
}

function snakeCase(event: string): string {
  return event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase()
}
