import type { WriteCall } from "../team/context.js"
import { isAlive, type Session } from "../team/sessions.js"
import type { PARKED } from "../team/waits.js"

/** The reason of a call that is hinted as a listener is, but fetches no pointer from here. */
export const ONLY_WATCHING = { for: "pointer", isFallback: false, isWatching: true } as const

/** Blocks until the session has a pointer for this listener. Null means that the listener is not needed. */
export async function waitForWakeText(
  { tx, sessions, waits, wait }: WriteCall,
  session: Session | undefined,
  isFallback: boolean,
): Promise<{ pointer: string | null } | typeof PARKED> {
  if (!session || session.isHeadless || !isAlive(session, tx.now)) return { pointer: null }

  const others = waits.reasonsOf(session.member).filter((reason) => reason !== wait.reason && !("isWatching" in reason))
  const isListening = (fallback: boolean) =>
    others.some((reason) => reason.for === "pointer" && reason.isFallback === fallback)
  // The client starts another with every prompt and after every turn.
  if (isFallback && !wait.reason && isListening(true)) return { pointer: null }

  // The first try goes the main way and later ones the other, as far as there is a choice.
  const { wake } = session
  if (wake?.pointer && (isFallback === wake.count > 1 || !isListening(!isFallback))) {
    await sessions.update(tx, session, { wake: { ...wake, pointer: null } })
    return { pointer: wake.pointer }
  }
  return wait.isOver ? { pointer: null } : wait.park(session.member, { for: "pointer", isFallback })
}
