import type { Tokens } from "../../../contract/usage.js"
import { dig } from "../loose-json.js"

/** One request to a model. It may be given again, with the same or higher counts: the hub counts it once. */
export interface ModelRequest {
  id: string
  at: number
  /** When its counts were written, if that may be long after `at`. */
  writtenAt?: number
  /** Null for a request that was made, but whose cost is not on record. */
  tokens: Tokens | null
}

export interface UsageSource {
  /** The file that the conversation's signals name. */
  transcript: string
  conversation: string
  /** Requests up to this time are not wanted. */
  after: number
  /** What the last reading returned. It is stored as JSON. */
  cursor?: unknown
}

/** Reads the new requests of a conversation and its subagents. Throws if the conversation can't be read. */
export type UsageReader = (source: UsageSource) => Promise<{ requests: ModelRequest[]; cursor?: unknown }>

/** Reads the counts in a client's JSON. Whatever is not a count is 0. */
export function countsIn(usage: unknown): (...path: string[]) => number {
  return (...path) => {
    const count = dig(usage, ...path)
    return typeof count === "number" && Number.isInteger(count) && count > 0 && count < 2 ** 40 ? count : 0
  }
}

/** No request is free. Clients write zeros when their provider has sent no counts. */
export function reportedTokens({ input, cached, output }: Tokens): Tokens | null {
  return input > 0 || cached > 0 || output > 0 ? { input: Math.max(0, input), cached, output } : null
}
