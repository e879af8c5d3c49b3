export interface Clock {
  /** Milliseconds since 1970. */
  now(): number
  /** Runs `task` once the time has come. Returns a function that cancels it. */
  at(time: number, task: () => void | Promise<void>): () => void
  /** For one that follows another machine's. */
  set?(time: number): void
}

// Node's timers stand still while a laptop sleeps, so a long one looks at the wall clock in between.
const LONGEST_NAP = 15_000

function alarmBy(now: () => number, time: number, task: () => void | Promise<void>): () => void {
  const nap = () => setTimeout(check, Math.max(0, Math.min(time - now(), LONGEST_NAP)))
  const check = () => {
    if (now() >= time) void task()
    else timer = nap()
  }
  let timer = nap()
  return () => clearTimeout(timer)
}

export const systemClock: Clock = {
  now: () => Date.now(),
  at: (time, task) => alarmBy(() => Date.now(), time, task),
}

/** Goes by the time that it was last told, so that hubs whose machines disagree all go by their database. */
export function followingClock(): Clock {
  let ahead = 0
  return {
    now: () => Date.now() + ahead,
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
