import type { Flag } from "./flag.js"

export interface MessageRow {
  /** The number of the event that recorded it. */
  seq: number
  id: string
  sender: number
  /** What it was addressed to: member ids and group names. */
  audience: string
  kind: string
  priority: string
  via: string
  sent_at: number
  thread: string
  reply_to: string | null
  replaces: string | null
  /** The message that its ref passes on. */
  ref_seq: number | null
  tags: string
  retain: Flag
  content: string
  salt: string
  withdrawn: Flag
  /** Its place in a chain of wakes, unless it starts one. */
  chain: string | null
  room: number | null
}

/** The idempotency key of the send, and its receipt as JSON. They are never loaded with the message. */
export interface MessageKeyColumns {
  key_hash?: string | null
  input_hash?: string | null
  receipt?: string | null
}

export interface TagRow {
  tag: string
  message: number
}

export interface DeliveryRow {
  message: number
  recipient: number
  sender: number
  mode: string
  /** Copied in by a rule, so it is not this member's to answer. */
  copied: Flag
  /** How it ended. A delivery that was answered while it was leased has an outcome, and is still pending. */
  outcome: string | null
  /** How often it has been leased, in all. */
  attempts: number
  /** The stopped chain that keeps it from waking. */
  held_by: number | null
  /** Not confirmed yet, and so in its recipient's queue. The columns below count only while this is set. */
  pending: Flag
  wakes: Flag
  passive: Flag
  /** Lower goes first. */
  rank: number
  /** The length of the message's content. */
  size: number
  sent_at: number
  /** `attempts` when it was last queued. The router can queue a post for the same member again. */
  earlier_attempts: number
  failures: number
  /** The reader that has leased it. */
  holder: string | null
  lease_until: number | null
  /** A line from the hub for this recipient alone, as JSON. */
  note: string | null
}

export interface RequestRow {
  message: number
  asker: number
  state: string
  /** While the request is open its timer has the current deadline. */
  deadline: number | null
  given_deadline: number | null
  for_human: Flag
  answer: number | null
  escalation: number | null
}

export interface ChainRow {
  /** The number of the message that began it. */
  id: number
  /** Wakes before the event with this number no longer count. */
  counted_from: number
  /** While it is stopped: the message that told the humans. */
  notice: number | null
}

export interface MailRows {
  messages: MessageRow & MessageKeyColumns
  tags: TagRow
  deliveries: DeliveryRow
  requests: RequestRow
  chains: ChainRow
}
