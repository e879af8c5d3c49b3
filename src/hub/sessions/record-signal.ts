import { stallCheckDue } from "../../contract/events/stalls.js"
import type { Signal } from "../../contract/signal.js"
import type { WriteCall } from "../team/context.js"
import { recordReport } from "../team/report.js"
import { conversationOf, inConversation, type Session } from "../team/sessions.js"

/** Records what every signal shows, whatever its event and its machine: a sign of life, the conversation, and usage. */
export async function recordSignal(
  call: WriteCall,
  session: Session,
  { event, nativeId, usage, wasCompacted }: Pick<Signal, "event" | "nativeId" | "usage" | "wasCompacted">,
  changes: Partial<Session> = {},
): Promise<Session> {
  if (event === "end") return session
  const { tx, sessions, lastSeen } = call
  const known = conversationOf(session)
  // An MCP server outlives `/clear` and keeps reporting the old id, so `attach` can only fill in a missing one.
  const current = (event === "attach" ? (known ?? nativeId) : (nativeId ?? known)) ?? null
  const isNewConversation = known !== null && current !== known

  lastSeen.record(session.member, tx.now)
  if (call.roster.get(session.member).stall) tx.emit(stallCheckDue, {}, {})
  if (isNewConversation || event === "compacted") await recordReport(call, session.member, { context: null })
  if (usage) await recordReport(call, session.member, usage)
  return sessions.update(tx, session, {
    ...changes,
    ...inConversation(session, current, tx.now),
    seenAt: tx.now,
    isGreeted: session.isGreeted && !isNewConversation && !wasCompacted,
  })
}
