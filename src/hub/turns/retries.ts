import { messageSetAside } from "../../contract/events/mail.js"
import { quoteLines } from "../../contract/wording/frame.js"
import { retryDelay } from "../../core/back-off.js"
import { counted } from "../../core/text.js"
import { pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf, endDelivery } from "../mail/deliveries.js"
import type { StoredMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import { escalate, timeOutRequest } from "../mail/requests.js"
import { clearEscalation } from "../mail/withdraw.js"
import type { WriteContext } from "../team/context.js"
import type { HostedMember } from "../team/hosting.js"
import { changeHosting, clearSetback } from "../hosted/hosting.js"
import type { TurnError } from "../hosted/driver.js"

export async function recordFailure(
  change: WriteContext,
  member: HostedMember,
  message: StoredMessage,
  fault: TurnError,
): Promise<void> {
  const { tx, roster } = change
  const { id, name, hosting, declared } = member
  const { kind, message: cause, more } = fault
  const failures = (hosting.setback?.failures ?? 0) + 1
  const job = hosting.job && { ...hosting.job, failures: hosting.job.failures + Number(kind === "mail") }
  const { tries } = declared.run
  let notice = hosting.setback?.notice ?? null
  if (kind === "answer" || (job?.failures ?? 0) >= tries) {
    await clearSetback(change, hosting.setback)
    await changeHosting(change, id, { job: null, setback: null })
    return setAside(change, member, message, fault, job?.failures || 1)
  }
  if (notice === null && (kind === "set_up" || (kind !== "mail" && failures >= tries))) {
    const text = `${name} can't work, since ${cause}. Its mail is kept, and the hub goes on trying; earshot resume ${name} tries at once.`
    notice = (
      await sendNotice(change, { to: roster.humans, kind: "escalation", text: quoting`${text}${detailOf(id, fault)}` })
    ).seq
  }
  const retryAt = Math.max(more.retryAt ?? 0, tx.now + retryDelay(failures))
  const [isRateLimit, isTimeNamed] = [kind === "rate_limit", more.retryAt !== undefined]
  await changeHosting(change, id, { job, setback: { failures, cause, retryAt, isTimeNamed, isRateLimit, notice } })
}

async function setAside(
  change: WriteContext,
  { id, name }: HostedMember,
  message: StoredMessage,
  fault: TurnError,
  failures: number,
): Promise<void> {
  const { tx, roster } = change
  await endDelivery(tx, { message: message.seq, recipient: id }, "set_aside")
  tx.emit(messageSetAside, { message }, { to: name, failures })
  const why = `${name} failed on it${failures > 1 ? ` ${counted(failures, "time")}` : ""}, since ${fault.message}`
  const what = `${roster.get(message.sender).name}'s ${message.kind} ${message.id}`
  // This says more than one about its deadline did.
  await clearEscalation(change, message)
  await escalate(change, message, quoting`${what} was set aside: ${why}.${detailOf(id, fault)}`)
  // The asker needn't wait for the deadline, unless another member or the router may still find an answer.
  const owing = pendingResponders(change, await deliveriesOf(tx, message.seq))
  if (message.routing === null && owing.every((one) => one.id === id)) await timeOutRequest(change, message.seq, why)
}

/** What the member's program printed, which counts as its words. */
function detailOf(member: number, { more: { detail } }: TurnError): QuotingText | string {
  return detail?.trim() ? quoting`\n${quoteOf(quoteLines(detail.trim()), [{ member }])}` : ""
}
