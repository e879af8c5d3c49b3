import type { Flag } from "./flag.js"

/** What a member spent in one minute of a span, or one task's share of that. hub/usage/spans.ts explains spans. */
export interface UsageRow {
  member: number
  /** Counts the member's spans from 1. Old rows are folded into span 0. */
  span: number
  /** The minutes since the span began. In span 0, the hours since 1970. */
  part: number
  /** 0 for the member's whole. */
  task: number
  at: number
  /** The conversation whose records give the tokens, or 0. */
  conversation: number
  /** Whether the task was in the member's hands, and doesn't just get the rest of the turn. */
  held: Flag
  turns: number
  input: number
  cached: number
  output: number
  /** 0 if the counts are whole, 1 if the client's records have yet to be read, and 2 if they lack something. */
  gap: number
}

/** A client's conversation in which a member has had a turn, and how far its records have been counted. */
export interface ConversationRow {
  id: number
  client: string
  native_id: string
  /** Requests up to this time have been counted, or were not a member's. */
  counted_until: number
  /** When the last window left it. Later requests are not a member's. */
  closed_at: number | null
  /** It is closed, and nothing more will be read. */
  finished: Flag
  details: string
}

export interface UsageRows {
  usage: UsageRow
  conversations: ConversationRow
}
