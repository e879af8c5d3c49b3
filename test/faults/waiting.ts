import { setTimeout as delay } from "node:timers/promises"

/** Whether `condition` came true within `patience` milliseconds. */
export async function until(condition: () => unknown, patience: number, interval = 20): Promise<boolean> {
  const giveUpAt = Date.now() + patience
  while (!(await condition())) {
    if (Date.now() >= giveUpAt) return false
    await delay(interval)
  }
  return true
}

/** Whether `work` ended within `patience` milliseconds. */
export async function within(work: Promise<unknown>, patience: number): Promise<boolean> {
  const ended = new AbortController()
  try {
    return await Promise.race([work.then(() => true), delay(patience, false, { signal: ended.signal })])
  } finally {
    ended.abort()
  }
}

/** A pause that ends early, and quietly, with `signal`. */
export function rest(milliseconds: number, signal: AbortSignal): Promise<void> {
  return delay(milliseconds, undefined, { signal }).catch(() => {})
}
