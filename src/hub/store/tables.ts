import type { BriefingRows } from "./tables/briefing.js"
import type { CharacterRows } from "./tables/character.js"
import type { Flag } from "./tables/flag.js"
import type { HubRows } from "./tables/hubs.js"
import type { MailRows } from "./tables/mail.js"
import type { OverlapRows } from "./tables/overlaps.js"
import type { RoutingRows } from "./tables/routing.js"
import type { RunnerRows } from "./tables/runners.js"
import type { TeamRows } from "./tables/team.js"
import type { UsageRows } from "./tables/usage.js"
import type { WorkRows } from "./tables/work.js"

// The tables as the latest migration leaves them. Times are milliseconds since 1970, and JSON is kept as text, whose
// escapes carry NUL and half characters through both databases alike.

export interface TeamRow {
  id: number
  name: string
  /** Counts commits, so that a hub can tell whether its cache is still valid. */
  revision: number
  /** By table, the revision that last changed it. */
  table_revisions: string
  head_seq: number
  head_hash: string
  alive_at: number
  /** When the hub means to write again at the latest, while a timer that counts only its running time is set. */
  expected_by: number | null
  indexed_seq: number
  /** No message after this one has been pruned. */
  pruned_seq: number
  paused: Flag
  /** The clock's last jump that no later one has undone, negative if it went back, and when that was noticed. */
  clock_jump: number
  clock_jump_at: number
}

/** One of the pauses that hold a member. */
export interface PauseRow {
  member: number
  /** A group's name, `all`, or empty if the member was paused by name. */
  scope: string
  /** The member was resumed by itself, while the pause of its group may go on. */
  lifted: Flag
}

export interface EventRow {
  seq: number
  at: number
  type: string
  actor: number | null
  actor_name: string | null
  message: number | null
  message_id: string | null
  data: string
  hash: string
}

export interface TimerRow {
  kind: string
  subject: number
  /** Null while suspended. */
  due: number | null
  remaining: number | null
  /** Whether the timer counts only the time in which a hub runs. */
  waking_time: Flag
  /** The timer keeps no idle hub running: firing at the next start will do. */
  can_wait: Flag
  /** What the clock said when `due` was worked out. */
  set_at: number
}

export interface KeyRow {
  member: number
  key_hash: string
  input_hash: string
  result: string
  expires_at: number | null
  /** The message that the call sent. The key is pruned with it. */
  message: number | null
}

export interface Rows
  extends TeamRows,
    MailRows,
    CharacterRows,
    WorkRows,
    RoutingRows,
    BriefingRows,
    HubRows,
    OverlapRows,
    UsageRows,
    RunnerRows {
  events: EventRow
  timers: TimerRow
  pauses: PauseRow
  call_keys: KeyRow
}

export type Tables = { teams: TeamRow; hubs: { id: number } } & {
  [Table in keyof Rows]: Rows[Table] & { team: number }
}
