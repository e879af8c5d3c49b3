import type { WriteCall } from "../team/context.js"
import { isAlive, type Session } from "../team/sessions.js"
import type { PARKED } from "../team/waits.js"

/** The wait reason of a WindowWatcher, which is notified as a listener is but doesn't count as one. */
export const ONLY_WATCHING = { for: "pointer", isFallback: false, isWatching: true } as const

/** Blocks until a wake is due through this listener. A null `pointer`, the wake text, sends the listener away. */
export async function waitForWakeText(
  { tx, sessions, waits, wait }: WriteCall,
  session: Session | undefined,
  isFallback: boolean,
): Promise<{ pointer: string | null } | typeof PARKED> {
  if (!session || session.isHeadless || !isAlive(session, tx.now)) return { pointer: null }

  const others = waits.reasonsOf(session.member).filter((reason) => reason !== wait.reason && !("isWatching" in reason))
  const isListening = (fallback: boolean) =>
    others.some((reason) => reason.for === "pointer" && reason.isFallback === fallback)
  // One fallback listener is enough, and the client starts another with every prompt and after every turn.
  if (isFallback && !wait.reason && isListening(true)) return { pointer: null }

  // The first try goes to the main listener and later tries to the fallback, if both are there.
  const { wake } = session
  if (wake?.pointer && (isFallback === wake.count > 1 || !isListening(!isFallback))) {
    await sessions.update(tx, session, { wake: { ...wake, pointer: null } })
    return { pointer: wake.pointer }
  }
  return wait.isOver ? { pointer: null } : wait.park(session.member, { for: "pointer", isFallback })
}
