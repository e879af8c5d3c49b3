import { setTimeout as delay } from "node:timers/promises"

// Codex takes a minute to unload a conversation that was cleared, and the hub then looks every 15 seconds.
const DEFAULT_DEADLINE_MS = 120_000
// Most probes start a process, so a long wait polls less often and leaves the processor to what it waits for.
const SHORTEST_PAUSE_MS = 50
const LONGEST_PAUSE_MS = 250

export interface WaitOptions {
  deadlineMs?: number
  /** What to show when the deadline passes, such as a screen. */
  evidence?: () => string | Promise<string>
}

export type Probe<T> = () => T | false | undefined | Promise<T | false | undefined>

/** Polls until `probe` gives something truthy, and returns that. */
export async function waitFor<T>(what: string, probe: Probe<T>, options: WaitOptions = {}): Promise<T> {
  const { deadlineMs = DEFAULT_DEADLINE_MS, evidence } = options
  const start = performance.now()
  const waited = () => performance.now() - start
  do {
    const found = await probe()
    if (found) return found
    await delay(Math.min(SHORTEST_PAUSE_MS + waited() / 20, LONGEST_PAUSE_MS))
  } while (waited() < deadlineMs)
  throw new Error(`Waited ${deadlineMs} ms for ${what}.\n${(await evidence?.()) ?? ""}`)
}
