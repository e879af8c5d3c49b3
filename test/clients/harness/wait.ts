import { setTimeout as delay } from "node:timers/promises"

// Codex takes a minute to unload a conversation that was cleared.
const DEFAULT_DEADLINE_MS = 90_000
const POLL_INTERVAL_MS = 50

export interface WaitOptions {
  deadlineMs?: number
  /** What to show when the deadline passes, such as a screen. */
  evidence?: () => string | Promise<string>
}

export type Probe<T> = () => T | false | undefined | Promise<T | false | undefined>

/** Polls until `probe` gives something truthy, and returns that. */
export async function waitFor<T>(what: string, probe: Probe<T>, options: WaitOptions = {}): Promise<T> {
  const { deadlineMs = DEFAULT_DEADLINE_MS, evidence } = options
  const deadline = performance.now() + deadlineMs
  do {
    const found = await probe()
    if (found) return found
    await delay(POLL_INTERVAL_MS)
  } while (performance.now() < deadline)
  throw new Error(`Waited ${deadlineMs} ms for ${what}.\n${(await evidence?.()) ?? ""}`)
}
