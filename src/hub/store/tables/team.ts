import type { Flag } from "./flag.js"

export interface MemberRow {
  id: number
  name: string
  human: Flag
  role: string | null
  profile: string | null
  group_names: string
  former_names: string
  /** The member's entry in the settings when they were last applied. */
  declared: string | null
  paused: Flag
  retired: Flag
  seen_at: number | null
  left_at?: number | null
  report: string | null
  wakes: number
  cause: string | null
  rest: string | null
  hosting: string | null
  turns?: string | null
  stall?: string | null
  expertise: string | null
  /** The last event before its name was taken again after retiring. Earlier private mail is the former holder's. */
  returned_seq?: number | null
}

export interface SeatRow {
  client: string
  worktree: string
  /** 1 for the first window. */
  slot: number
  member: number
  /** The row outlasts `disconnect`, so that a client gets its name back. */
  connected: Flag
}

export interface SessionRow {
  /** The number of the event that opened it. */
  id: number
  member: number
  client: string
  native_id: string | null
  closed: Flag
  seen_at: number
  details: string
}

export interface TokenRow {
  hash: string
  member: number
  created_at: number
  purpose: string
  expires_at: number | null
  /** Its limits and, for an invitation, what became of it. */
  details?: string | null
}

export interface AccessRow {
  member: number
  /** How the agent made its latest change, or that its last token has ended since. */
  access: "local" | "token" | "ended"
}

export interface TrustRow {
  /** The hash of an entry in the settings, as it stood when a human allowed it. */
  hash: string
}

export interface TeamRows {
  members: MemberRow
  seats: SeatRow
  sessions: SessionRow
  tokens: TokenRow
  member_access: AccessRow
  trusted: TrustRow
  /** The tasks that a member was sent a `ref` to. */
  task_readers: { member: number; task: number }
  rooms: { id: number; name: string }
  room_members: { room: number; member: number }
}
