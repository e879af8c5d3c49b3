import type { OpenWindow } from "../../contract/session.js"
import { SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { oneLine } from "../../core/text.js"
import type { Adapter, Inspection } from "./adapter.js"
import type { Observation } from "./observation.js"

// How an idle agent is woken.
//
// A wake is a short, fixed text that starts a turn. It carries no mail: that turn's prompt hook fetches the mail, and is
// the only proof that the wake arrived. So a lost wake costs time, never a message.
//
// 1. Poll. No hook fires when a turn is interrupted or a window is killed. So while wake mail waits, the window is
//    inspected, ever more rarely, and the hub corrects the session (hub/sessions/sync-sessions.ts).
// 2. Decide. If the session is idle, the hub records a wake in a transaction, so only one is outstanding however many
//    hubs run. It tries three times, and then tells the human (hub/sessions/wakes.ts).
// 3. Send. Either `Adapter.wake` reaches into the window, or a listener inside the session, such as a hook or the MCP
//    server, is blocked on the hub and receives the text (hub/sessions/listening.ts).
//
// Steps 1 and 3 must run on the client's machine, and this file has what they share. If the hub is on that machine, its
// Waker runs them. Otherwise the WindowWatcher in the client's MCP server does.

export const MAX_POLL_DELAY = 15 * SECOND
export const HEADLESS = "it is a headless run"

type KnownWindow = OpenWindow & { isHeadless: boolean; whyNoWake?: string | null }

export type WindowReport = Inspection & Observation & { whyNoWake: string | null }

/** How long to wait after this many polls for the same mail. */
export function pollDelay(polls: number): number {
  return Math.round(Math.min(2 * SECOND * 1.5 ** polls, MAX_POLL_DELAY))
}

export function whyNoWake(adapter: Adapter, window: Omit<KnownWindow, "client" | "nativeId">): string | null {
  if (window.isHeadless) return HEADLESS
  if (!adapter.wakeRoute) return `${adapter.title} offers no way to wake it`
  return adapter.whyNoWake ? adapter.whyNoWake(window) : (window.whyNoWake ?? null)
}

export async function inspect(adapter: Adapter, window: KnownWindow, others: OpenWindow[] = []): Promise<WindowReport> {
  const inspection = window.isHeadless ? {} : await adapter.inspect?.(window, others)
  // The files come second, so that they explain any turn that the inspection has found over.
  const observed = Object.entries(adapter.observe?.(window) ?? {}).filter(([, value]) => value !== undefined)
  return { ...inspection, ...Object.fromEntries(observed), whyNoWake: whyNoWake(adapter, window) }
}

/** Returns why the wake failed, if it did. The human is given that reason after the last try. */
export async function sendWake(adapter: Adapter, window: OpenWindow, text: string): Promise<string | undefined> {
  try {
    await adapter.wake?.(window, text)
    return undefined
  } catch (cause) {
    return oneLine(errorMessage(cause), 200) || undefined
  }
}
