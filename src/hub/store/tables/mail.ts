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
  /** How it ended. Null while the queue has it. */
  outcome: string | null
  attempts: number
  /** The stopped chain that keeps it from waking. */
  held_by: number | null
}

/** A delivery that its reader has not confirmed yet. */
export interface QueueRow {
  recipient: number
  message: number
  sender: number
  wakes: Flag
  passive: Flag
  /** Lower goes first. */
  rank: number
  size: number
  sent_at: number
  attempts: number
  failures: number
  holder: string | null
  lease_until: number | null
  /** From the hub, for this recipient alone. */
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
  messages: MessageRow
  tags: TagRow
  deliveries: DeliveryRow
  queue: QueueRow
  requests: RequestRow
  chains: ChainRow
}
