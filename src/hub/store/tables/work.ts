import type { Flag } from "./flag.js"

export interface TaskRow {
  number: number
  state: string
  unfinished: Flag
  creator: number
  owner: number | null
  details: string
  finished_at: number | null
}

export interface TaskNoteRow {
  task: number
  seq: number
  author: number
  at: number
  text: string
}

export interface ReservationRow {
  member: number
  worktree: string
  pattern: string
  task: number | null
  expires_at: number
  /** Whether it was made with an agent's token. Null in rows from before format 11. */
  by_token?: Flag | null
  /** An expired row stays until the next reservation is made, in case the clock had only jumped ahead. */
  expiry_logged?: Flag | null
}

/** The paths of one event about reservations. `member` held them. */
interface LoggedPathsRow {
  event: number
  member: number
  patterns: string
}

export interface WorkRows {
  tasks: TaskRow
  task_notes: TaskNoteRow
  reservations: ReservationRow
  logged_paths: LoggedPathsRow
}
