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

/** How long each try is given. One wake is outstanding at a time, and after the last the human is told. */
const PATIENCE = [20 * SECOND, 40 * SECOND, 80 * SECOND]

// A window that was started with a prompt is about to have a turn anyway.
const GRACE_AFTER_OPENING = 1.5 * SECOND

/** Send this pointer now, and look again at that time. Either may be missing. */
export interface Step {
  pointer?: string
  againAt?: number
}

/** Decides, in the transaction that records it, whether an idle session is woken now. */
export async function nextWake(change: WriteContext, session: Session): Promise<Step> {
  const { tx, roster, sessions } = change
  const member = roster.get(session.member)
  const { wake } = session
  if (session.state !== "idle" || whyNoWake(change, member, session) || !(await hasWakeMail(change, member))) return {}

  if (tx.now < session.openedAt + GRACE_AFTER_OPENING) return { againAt: session.openedAt + GRACE_AFTER_OPENING }

  const count = wake?.count ?? 0
  const patientUntil = wake ? wake.at + (PATIENCE[count - 1] ?? 0) : 0
  if (tx.now < patientUntil) return { againAt: patientUntil }
  if (wake && count === PATIENCE.length) {
    if (wake.report === null)
      await sessions.update(tx, session, { wake: { ...wake, pointer: null, report: await report(change, session) } })
    return {}
  }

  const pointer = newWakeText()
  const forListener = ADAPTERS[session.client].wake ? null : pointer
  await sessions.update(tx, session, {
    wake: { count: count + 1, at: tx.now, pointer: forListener, fault: null, report: null },
  })
  tx.emit(wakeSent, {}, { to: member.name, attempt: count + 1 })
  tx.toNotify.add(member.id)
  return { pointer, againAt: tx.now + (PATIENCE[count] ?? 0) }
}

async function report(change: WriteContext, { member, wake }: Session): Promise<number> {
  const { tx, roster } = change
  const { name } = roster.get(member)
  const attempts = wake?.count ?? 0
  const cause = wake?.fault ?? (wake?.pointer ? "nothing in its session was listening" : "no hook followed")
  tx.emit(wakeFailed, {}, { to: name, attempts })
  const text = `${name} has mail, but didn't react to ${counted(attempts, "wake")}: ${cause}. The mail is kept for its next turn. earshot doctor may say why.`
  return (await sendNotice(change, { to: roster.humans, kind: "escalation", text, parties: [member] })).seq
}
