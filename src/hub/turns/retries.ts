import { messageSetAside } from "../../contract/events/mail.js"
import { quoteLines } from "../../contract/wording/frame.js"
import { DEFAULT_TRIES, retryDelay } from "../../core/back-off.js"
import { counted, endOf } from "../../core/text.js"
import { pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf, endDelivery } from "../mail/deliveries.js"
import { loadMessages, type StoredMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import type { PendingDelivery } from "../mail/queue.js"
import { type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import { escalate, timeOutRequest } from "../mail/requests.js"
import { keepsFailing } from "../mail/take.js"
import { clearEscalation, clearNotice } from "../mail/withdraw.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import type { TurnState } from "../team/turn-state.js"
import { updateTurns } from "./record.js"
import type { TurnError } from "./turn-error.js"

// An error seldom says whether the service is down or one message makes it fail, so the hub finds out by trying. Once
// the usual tries are used up, the senders take turns. In an outage they all fail, and all mail is kept. If other mail
// succeeds, the mail that failed is suspect: from then on its failures count against it, and it is set aside at last.
// An outright refusal needs no such proof, once the message has had a turn to itself.

const MAX_DETAIL_LENGTH = 1000

function triesOf({ declared }: Teammate): number {
  return declared?.run?.tries ?? DEFAULT_TRIES
}

/** Whether a job that begins now with this message is suspect. A hooked client's turn has no id, and proves nothing. */
export function isSuspect(member: Teammate, row: PendingDelivery): boolean {
  const { latest } = member.turns
  const hasOtherMailWorked = latest?.id != null && latest.ending?.outcome === "finished"
  return row.attempts >= triesOf(member) && (hasOtherMailWorked || keepsFailing(row))
}

export function blamesSuspect({ turns: { job } }: Teammate, error: TurnError): boolean {
  return Boolean(error.more.isRefusal) || (Boolean(job?.isSuspect) && mayBeCausedByMail(error))
}

function mayBeCausedByMail({ kind, more }: TurnError): boolean {
  return !more.isPermanent && (kind === "service" || kind === "set_up")
}

/**
 * Schedules the next try or sets the message aside, and tells the humans when it is time. See `FailureKind`. `member` is
 * as it was while the turn was open.
 */
export async function recordFailure(
  change: WriteContext,
  member: Teammate,
  message: StoredMessage,
  error: TurnError,
): Promise<void> {
  const { id, name, turns } = member
  const { kind, message: cause, more } = error
  const tries = triesOf(member)
  // Any message of the batch may be the refused one. The failure has counted against the others, which splits it up.
  if (more.isRefusal && (turns.open?.batch.length ?? 1) > 1) return clearRetries(change, id)
  const isMailAtFault = kind === "mail" || blamesSuspect(member, error)
  const job = turns.job && { ...turns.job, failures: turns.job.failures + Number(isMailAtFault) }
  if (kind === "answer" || more.isRefusal || (job?.failures ?? 0) >= tries) {
    await clearRetries(change, id, { job: null })
    return setAside(change, member, message, error, job?.failures || 1)
  }

  const failures = (turns.retry?.failures ?? 0) + 1
  const isStalled = !isMailAtFault && failures >= tries
  let { notice = null, stalledSenders = [] } = turns.retry ?? {}
  if (isStalled) stalledSenders = [...stalledSenders.filter((sender) => sender !== message.sender), message.sender]
  if (notice !== null && more.isPermanent && cause !== turns.retry?.cause) {
    await clearRetries(change, id)
    notice = null
  }
  if (notice === null && (isStalled || (kind === "set_up" && !isMailAtFault))) {
    const suspicion = mayBeCausedByMail(error)
      ? ` It failed on ${describe(change, message)}, which is set aside if it still fails after mail from someone else has succeeded.`
      : ""
    const trying = more.isPermanent ? "tries again once a day, and when the settings change" : "goes on trying"
    const text = quoting`${name} can't work, since ${cause}. Its mail is kept, and the hub ${trying}; earshot resume ${name} tries at once.${suspicion}${quoteDetail(id, error.more.detail)}`
    notice = (await sendNotice(change, { to: change.roster.humans, kind: "escalation", text, parties: [id] })).seq
  }
  const retryAt = Math.max(more.retryAt ?? 0, change.tx.now + retryDelay(failures, more))
  const [isRateLimit, isTimeNamed] = [kind === "rate_limit", more.retryAt !== undefined]
  const retry = { failures, cause, retryAt, isTimeNamed, isRateLimit, notice, stalledSenders }
  await updateTurns(change, id, { job, retry })
}

/** Forgets the member's failures, and takes their escalation off the humans' list, unless it has been pruned. */
export async function clearRetries(change: WriteContext, id: number, changes: Partial<TurnState> = {}): Promise<void> {
  const { notice } = change.roster.get(id).turns.retry ?? {}
  for (const { seq } of await loadMessages(change.tx, notice ? [notice] : [])) await clearNotice(change, seq)
  await updateTurns(change, id, { retry: null, ...changes })
}

/** Ends the back-off, since somebody may have mended what was wrong. */
export async function retryNow(change: WriteContext, id: number): Promise<void> {
  const { retry } = change.roster.get(id).turns
  if (retry && !retry.isTimeNamed) await updateTurns(change, id, { retry: { ...retry, retryAt: change.tx.now } })
  change.tx.toNotify.add(id)
}

async function setAside(
  change: WriteContext,
  { id, name }: Teammate,
  message: StoredMessage,
  error: TurnError,
  failures: number,
): Promise<void> {
  const { tx } = change
  await endDelivery(tx, { message: message.seq, recipient: id }, "set_aside")
  tx.emit(messageSetAside, { message }, { to: name, failures })
  const why = `${name} failed on it${failures > 1 ? ` ${counted(failures, "time")}` : ""}, since ${error.message}`
  // The new escalation replaces any about a missed deadline, since it says more.
  await clearEscalation(change, message)
  await escalate(
    change,
    message,
    quoting`${describe(change, message)} was set aside: ${why}.${quoteDetail(id, error.more.detail)}`,
  )
  // The asker needn't wait for the deadline, unless another member or the router may still find an answer.
  const deliveries = await deliveriesOf(tx, message.seq)
  const responders = pendingResponders(change, deliveries)
  if (message.request_state === "open" && message.routing === null && responders.every((one) => one.id === id))
    return timeOutRequest(change, message.seq, why)
  // A human sender has the escalation.
  const sender = change.roster.get(message.sender)
  if (sender.human || sender.retired || sender.id === SYSTEM_MEMBER.id) return
  const text = `Your ${message.kind} ${message.id} was set aside: ${why}. The human has been told.`
  // Where others have the message too, the sender's work goes on.
  const mode = message.room === null && deliveries.filter(({ copied }) => !copied).length === 1 ? "wake" : "quiet"
  await sendNotice(change, { to: [sender], kind: "flag", mode, text, about: message })
}

function describe({ roster }: WriteContext, { sender, kind, id }: StoredMessage): string {
  return `${roster.get(sender).name}'s ${kind} ${id}`
}

/** The end of what the agent printed, recorded as a quote so that erasing the member removes it. */
export function quoteDetail(member: number, detail = ""): QuotingText | string {
  const tail = endOf(detail.trim(), MAX_DETAIL_LENGTH)
  return tail && quoting`\n${quoteOf(quoteLines(tail), [{ member }])}`
}
