import { setTimeout as delay } from "node:timers/promises"

/** Polls `condition`, and returns whether it became true in time. */
export async function pollUntil(condition: () => unknown, timeoutMs: number, interval = 20): Promise<boolean> {
  const giveUpAt = Date.now() + timeoutMs
  while (!(await condition())) {
    if (Date.now() >= giveUpAt) return false
    await delay(interval)
  }
  return true
}

/** Returns whether `work` finished in time. */
export async function finishesWithin(work: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  const ended = new AbortController()
  try {
    return await Promise.race([work.then(() => true), delay(timeoutMs, false, { signal: ended.signal })])
  } finally {
    ended.abort()
  }
}

/** Sleeps, and resolves early if `signal` aborts. */
export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return delay(milliseconds, undefined, { signal }).catch(() => {})
}
