import { DAY, MINUTE, SECOND } from "../../core/duration.js"
import type { TeamRow } from "./tables.js"
import type { ReadTransaction } from "./transaction.js"

// A clock that jumps ahead may be right, as after a hub was down or a virtual machine was suspended, so that counts as
// time that has passed. When a clock goes back, stored times move with it, so that everything keeps the time that it had
// left. The team's row remembers the last jump, because the next one often undoes it.

const MIN_JUMP_BACK = SECOND
const MIN_JUMP_AHEAD = MINUTE
/** Two jumps cancel out if the second is at least this share of the first. */
const NEARLY_ALL = 0.95

/** How stored times must move. */
export interface ClockJump {
  /** Negative if the clock was set back. */
  by: number
  /** The clock has come back from a jump ahead. Times that were stored before that are right again, and stay. */
  isReturn: boolean
}

export function hasClockGoneBack({ alive_at }: TeamRow, now: number): boolean {
  return now < alive_at - MIN_JUMP_BACK
}

/** Records in `team` what the clock did since the last commit. `elapsed` gives the time known to have really passed. */
export function detectClockJump(team: TeamRow, now: number, elapsed: () => number): ClockJump | null {
  const { alive_at, clock_jump: last, clock_jump_at: lastAt } = team
  const isBack = hasClockGoneBack(team, now)
  if (alive_at === 0 || (!isBack && now - alive_at < MIN_JUMP_AHEAD)) return null
  const drift = Math.round(now - alive_at - elapsed())
  const remember = (jump: number) => Object.assign(team, { clock_jump: jump, clock_jump_at: now })
  if (isBack) {
    const isReturn = last >= -drift * NEARLY_ALL
    remember(isReturn ? Math.max(0, last + drift) : Math.min(0, last) + drift)
    return { by: drift, isReturn }
  }
  if (drift < MIN_JUMP_AHEAD) return null
  if (drift >= -last * NEARLY_ALL && drift <= -last * 2) {
    remember(0)
    return { by: -last, isReturn: false }
  }
  if (drift > Math.abs(last) || now - lastAt > DAY) remember(drift)
  return null
}

/**
 * The time to go by before deleting something for its age. It leaves out a jump ahead until that has stood for
 * `probation`, or for a day if that is less, since the clock may yet be set back.
 */
export function nowForExpiry({ team, now }: ReadTransaction, probation = DAY): number {
  const isRecent = now - team.clock_jump_at < Math.min(probation, DAY)
  return isRecent ? now - Math.max(0, team.clock_jump) : now
}
