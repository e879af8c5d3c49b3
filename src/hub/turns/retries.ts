import { messageSetAside } from "../../contract/events/mail.js"
import { quoteLines } from "../../contract/wording/frame.js"
import { DEFAULT_TRIES, retryDelay } from "../../core/back-off.js"
import { counted } from "../../core/text.js"
import { pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf, endDelivery } from "../mail/deliveries.js"
import { loadMessages, type StoredMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import { escalate, timeOutRequest } from "../mail/requests.js"
import { clearEscalation, clearNotice } from "../mail/withdraw.js"
import type { WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import type { TurnState } from "../team/turn-state.js"
import { updateTurns } from "./record.js"
import type { TurnError } from "./turn-error.js"

const MAX_DETAIL_LENGTH = 1000

/** Schedules the next try or sets the message aside, and tells the humans when it is time. See `FailureKind`. */
export async function recordFailure(
  change: WriteContext,
  member: Teammate,
  message: StoredMessage,
  error: TurnError,
): Promise<void> {
  const { id, name, turns, declared } = member
  const { kind, message: cause, more } = error
  const tries = declared?.run?.tries ?? DEFAULT_TRIES
  const job = turns.job && { ...turns.job, failures: turns.job.failures + Number(kind === "mail") }
  if (kind === "answer" || (job?.failures ?? 0) >= tries) {
    await clearRetries(change, id, { job: null })
    return setAside(change, member, message, error, job?.failures || 1)
  }

  const failures = (turns.retry?.failures ?? 0) + 1
  let notice = turns.retry?.notice ?? null
  if (notice === null && (kind === "set_up" || (kind !== "mail" && failures >= tries))) {
    const text = quoting`${name} can't work, since ${cause}. Its mail is kept, and the hub goes on trying; earshot resume ${name} tries at once.${quoteDetail(id, error)}`
    notice = (await sendNotice(change, { to: change.roster.humans, kind: "escalation", text })).seq
  }
  const retryAt = Math.max(more.retryAt ?? 0, change.tx.now + retryDelay(failures))
  const [isRateLimit, isTimeNamed] = [kind === "rate_limit", more.retryAt !== undefined]
  await updateTurns(change, id, { job, retry: { failures, cause, retryAt, isTimeNamed, isRateLimit, notice } })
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
  const { tx, roster } = change
  await endDelivery(tx, { message: message.seq, recipient: id }, "set_aside")
  tx.emit(messageSetAside, { message }, { to: name, failures })
  const why = `${name} failed on it${failures > 1 ? ` ${counted(failures, "time")}` : ""}, since ${error.message}`
  const what = `${roster.get(message.sender).name}'s ${message.kind} ${message.id}`
  // The new escalation replaces any about a missed deadline, since it says more.
  await clearEscalation(change, message)
  await escalate(change, message, quoting`${what} was set aside: ${why}.${quoteDetail(id, error)}`)
  // The asker needn't wait for the deadline, unless another member or the router may still find an answer.
  const responders = pendingResponders(change, await deliveriesOf(tx, message.seq))
  if (message.routing === null && responders.every((one) => one.id === id))
    await timeOutRequest(change, message.seq, why)
}

/** The end of what the agent printed, recorded as a quote so that erasing the member removes it. */
function quoteDetail(member: number, { more }: TurnError): QuotingText | string {
  const detail = more.detail?.trim() ?? ""
  const tail = detail.length > MAX_DETAIL_LENGTH ? `…${detail.slice(-MAX_DETAIL_LENGTH)}` : detail
  return tail && quoting`\n${quoteOf(quoteLines(tail), [{ member }])}`
}
