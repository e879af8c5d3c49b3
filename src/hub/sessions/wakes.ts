import { wakeFailed, wakeSent } from "../../contract/events/sessions.js"
import { newWakeText } from "../../contract/wording/wake.js"
import { SECOND } from "../../core/duration.js"
import { counted } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { sendNotice } from "../mail/notices.js"
import { hasWakeMail } from "../mail/take.js"
import type { WriteContext } from "../team/context.js"
import { whyNoWake } from "../team/presence.js"
import type { Session } from "../team/sessions.js"

/** How long each try may take to start a turn. After the last one, the human is told. */
const TIMEOUTS = [20 * SECOND, 40 * SECOND, 80 * SECOND]

// A window that was started with a prompt is about to have a turn anyway.
const GRACE_AFTER_OPENING = 1.5 * SECOND

/** Decides whether a session is woken now, and records that. Returns the text to send, and when to ask again. */
export async function nextWake(change: WriteContext, session: Session): Promise<{ text?: string; againAt?: number }> {
  const { tx, roster, sessions } = change
  const member = roster.get(session.member)
  const { wake } = session
  if (session.state !== "idle" || whyNoWake(change, member, session) || !(await hasWakeMail(change, member))) return {}

  const retryAt = member.turns.failure?.retryAt ?? 0
  if (tx.now < retryAt) return { againAt: retryAt }
  if (tx.now < session.openedAt + GRACE_AFTER_OPENING) return { againAt: session.openedAt + GRACE_AFTER_OPENING }

  const count = wake?.count ?? 0
  const timesOutAt = wake ? wake.at + (TIMEOUTS[count - 1] ?? 0) : 0
  if (tx.now < timesOutAt) return { againAt: timesOutAt }
  if (wake && count === TIMEOUTS.length) {
    if (wake.report === null)
      await sessions.update(tx, session, {
        wake: { ...wake, pointer: null, report: await reportFailure(change, session) },
      })
    return {}
  }

  const text = newWakeText()
  const forListener = ADAPTERS[session.client].wake ? null : text
  await sessions.update(tx, session, {
    wake: { count: count + 1, at: tx.now, pointer: forListener, fault: null, report: null },
  })
  tx.emit(wakeSent, {}, { to: member.name, attempt: count + 1 })
  tx.toNotify.add(member.id)
  return { text, againAt: tx.now + (TIMEOUTS[count] ?? 0) }
}

async function reportFailure(change: WriteContext, { member, wake }: Session): Promise<number> {
  const { tx, roster } = change
  const { name } = roster.get(member)
  const attempts = wake?.count ?? 0
  const cause = wake?.fault ?? (wake?.pointer ? "nothing in its session was listening" : "no hook followed")
  tx.emit(wakeFailed, {}, { to: name, attempts })
  const text = `${name} has mail, but didn't react to ${counted(attempts, "wake")}: ${cause}. The mail is kept for its next turn. earshot doctor may say why.`
  return (await sendNotice(change, { to: roster.humans, kind: "escalation", text, parties: [member] })).seq
}
