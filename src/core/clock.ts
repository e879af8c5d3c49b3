import { uptime as secondsUp } from "node:os"

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number
  /**
   * Monotonic milliseconds. Setting the clock doesn't change them, and they may stand still while the machine sleeps.
   */
  elapsed(): number
  /** Like `elapsed`, but it counts sleep, and may be a second off. */
  uptime(): number
  /** Runs `task` at `time` or, if the clock is set back meanwhile, after the original delay. Returns its cancel. */
  at(time: number, task: () => void | Promise<void>): () => void
  /** Only a synced clock can be set. */
  set?(time: number): void
}

// Node's timers stand still while a laptop sleeps, so a long wait checks the wall clock at this interval.
const MAX_TIMER = 15_000
/** The monotonic deadline is this much later, so that the wall clock decides unless it was set back. */
const CLOCK_TOLERANCE = 100

const elapsed = () => performance.now()

function schedule(now: () => number, time: number, task: () => void | Promise<void>): () => void {
  const latest = elapsed() + time - now() + CLOCK_TOLERANCE
  const left = () => Math.min(time - now(), latest - elapsed())
  const arm = () => setTimeout(check, Math.max(0, Math.min(left(), MAX_TIMER)))
  const check = () => {
    if (left() <= 0) void task()
    else timer = arm()
  }
  let timer = arm()
  return () => clearTimeout(timer)
}

function clockFrom(now: () => number): Clock {
  return { now, elapsed, uptime: () => secondsUp() * 1000, at: (time, task) => schedule(now, time, task) }
}

export const systemClock = clockFrom(() => Date.now())

/** Runs on from the time that it was last set to, so that hubs whose machines disagree all use their database's time. */
export function syncedClock(): Clock {
  let offset = 0
  const set = (time: number) => {
    offset = time - Date.now()
  }
  return { ...clockFrom(() => Date.now() + offset), set }
}

export function isoTime(time: number): string
export function isoTime(time: number | null): string | null
export function isoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString()
}
