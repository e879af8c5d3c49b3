import { uptime as secondsUp } from "node:os"

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number
  /** Milliseconds since some start. Setting the clock doesn't change it, and it may stand still during a sleep. */
  elapsed(): number
  /** Like `elapsed`, but it counts sleep, and may be a second off. */
  uptime(): number
  /**
   * Runs `task` once the time has come or, if the clock is set back meanwhile, when it would have. Returns a function
   * that cancels it.
   */
  at(time: number, task: () => void | Promise<void>): () => void
  /** For one that follows another machine's. */
  set?(time: number): void
}

// Node's timers stand still while a laptop sleeps, so a long one looks at the wall clock in between.
const LONGEST_NAP = 15_000
/** So that the wall clock decides, unless it was set. */
const CLOCKS_MAY_DIFFER = 100

const elapsed = () => performance.now()
const uptime = () => secondsUp() * 1000

function alarmBy(now: () => number, time: number, task: () => void | Promise<void>): () => void {
  const latest = elapsed() + time - now() + CLOCKS_MAY_DIFFER
  const left = () => Math.min(time - now(), latest - elapsed())
  const nap = () => setTimeout(check, Math.max(0, Math.min(left(), LONGEST_NAP)))
  const check = () => {
    if (left() <= 0) void task()
    else timer = nap()
  }
  let timer = nap()
  return () => clearTimeout(timer)
}

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed,
  uptime,
  at: (time, task) => alarmBy(() => Date.now(), time, task),
}

/** Goes by the time that it was last told, so that hubs whose machines disagree all go by their database. */
export function syncedClock(): Clock {
  let ahead = 0
  return {
    now: () => Date.now() + ahead,
    elapsed,
    uptime,
    at: (time, task) => alarmBy(() => Date.now() + ahead, time, task),
    set(time) {
      ahead = time - Date.now()
    },
  }
}

export function isoTime(time: number): string
export function isoTime(time: number | null): string | null
export function isoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString()
}
