import type { Tokens } from "../../contract/usage.js"
import { MINUTE } from "../../core/duration.js"
import type { ModelRequest } from "../../shared/clients/usage/reader.js"
import { mapTokens, NO_TOKENS } from "./rows.js"

// Clients write a request's counts more than once: on each line of a response, when a message changes, and when a file
// is written anew. Recent requests are remembered by id, and all before them are known by their time alone.

/** No response takes longer to stream, and no record is written later. */
const REMEMBER_FOR = 15 * MINUTE

/** By a request's id: its time, and what has been counted for it. */
export type Counted = Record<string, [at: number, input: number, cached: number, output: number]>

export interface Memory {
  counted_until: number
  recent: Counted
}

export type Spending = Pick<ModelRequest, "at" | "tokens">

/** What the requests add to that which was counted before, oldest first, and what to remember for the next time. */
export function countOnce(
  requests: readonly ModelRequest[],
  memory: Memory,
  now: number,
): Memory & { added: Spending[] } {
  const recent = new Map(Object.entries(memory.recent))
  const added = new Map<string, Spending>()
  let newest = 0
  for (const { id, at, writtenAt = at, tokens } of requests) {
    if (!(writtenAt > memory.counted_until)) continue
    const [lastAt = 0, input = 0, cached = 0, output = 0] = recent.get(id) ?? []
    const before: Tokens = { input, cached, output }
    const after = mapTokens((kind) => Math.max(before[kind], tokens?.[kind] ?? 0))
    const soFar = added.get(id)
    if (after.input + after.cached + after.output > input + cached + output) {
      const more = mapTokens((kind) => (soFar?.tokens ?? NO_TOKENS)[kind] + after[kind] - before[kind])
      added.set(id, { at: soFar?.at ?? at, tokens: more })
    } else if (!recent.has(id)) added.set(id, { at, tokens: null })
    recent.set(id, [Math.max(lastAt, writtenAt), after.input, after.cached, after.output])
    newest = Math.max(newest, writtenAt)
  }
  const counted_until = Math.max(memory.counted_until, Math.min(newest, now) - REMEMBER_FOR)
  return {
    counted_until,
    recent: Object.fromEntries([...recent].filter(([, [at]]) => at > counted_until)),
    added: [...added.values()].sort((a, b) => a.at - b.at),
  }
}
