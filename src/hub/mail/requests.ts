import { requestReopened, requestTimedOut } from "../../contract/events/mail.js"
import { isInterim } from "../../contract/kinds.js"
import type { Request } from "../../contract/message.js"
import { listed } from "../../core/text.js"
import { query } from "../store/query.js"
import type { RequestRow } from "../store/tables/mail.js"
import type { Context, WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { pendingResponders, startDeadline, stopDeadline } from "./deadlines.js"
import { deliveriesOf, type StoredDelivery, setOutcome } from "./deliveries.js"
import { contentOf, givenDeadlineOf, loadMessage, repliesTo, type StoredMessage } from "./messages.js"
import { type Notice, sendNotice } from "./notices.js"
import { cancelRecipientTimers, recipientTimersOf } from "./recipient-timers.js"

// The states of a request:
//
//   open ── answer ──▶ answered ── the answer is withdrawn ──▶ open
//   open ── deadline ──▶ timed_out ── late answer ──▶ answered
//   open or timed_out ── withdraw ──▶ withdrawn

const update = query(({ updateTable }, p: Omit<RequestRow, "asker" | "for_human" | "given_deadline">) =>
  updateTable("requests")
    .set({ state: p.state, deadline: p.deadline, answer: p.answer, escalation: p.escalation })
    .where("message", "=", p.message),
)

const updateEscalation = query(({ updateTable }, p: { message: number; escalation: number }) =>
  updateTable("requests").set({ escalation: p.escalation }).where("message", "=", p.message),
)

export function isUnanswered({ request_state }: StoredMessage): boolean {
  return request_state === "open" || request_state === "timed_out"
}

/**
 * Only a member that was asked may answer, and a post asks the whole room. The humans share one list of what needs
 * them, so any of them may answer what was put to one of them, or was escalated to them.
 */
export function mayAnswer(
  { roster }: Context,
  { room, sender, escalation }: StoredMessage,
  deliveries: readonly StoredDelivery[],
  member: number,
): boolean {
  if (room !== null) return member !== sender
  const asked = deliveries.filter(({ copied }) => !copied).map(({ recipient }) => roster.get(recipient))
  if (asked.some(({ id }) => id === member)) return true
  return member !== sender && roster.get(member).human && (escalation !== null || asked.some(({ human }) => human))
}

export async function setRequestState(
  { tx }: WriteContext,
  request: StoredMessage,
  state: Request["state"],
  { answer = null, escalation = request.escalation }: Partial<Pick<RequestRow, "answer" | "escalation">> = {},
): Promise<void> {
  const due = await stopDeadline(tx, request.seq)
  if (state !== "timed_out") await cancelRecipientTimers(tx, request.seq)
  const deadline = state === "open" ? null : (due ?? request.deadline)
  await tx.run(update, { message: request.seq, state, deadline, answer, escalation })
  tx.toNotify.add(request.sender)
}

/** Recipients whose own clock hasn't run out are left for overdue.ts to report. */
export async function timeOutRequest(context: WriteContext, seq: number, reason?: string): Promise<void> {
  const { tx } = context
  const request = await loadMessage(tx, seq)
  if (request.request_state !== "open") return
  if (reason !== undefined) await cancelRecipientTimers(tx, seq)
  const haveTime = await recipientTimersOf(tx, seq)
  const silent = (await deliveriesOf(tx, seq)).filter(
    ({ recipient, copied, state }) =>
      !copied && state !== "answered" && (!haveTime.has(recipient) || context.roster.get(recipient).retired),
  )
  const escalation = await reportTimeout(context, request, silent, reason)
  const deadline = request.deadline ?? Math.min(request.given_deadline ?? tx.now, tx.now)
  await setRequestState(context, { ...request, deadline }, "timed_out", { escalation })
}

/** Tells the asker who is late, and escalates to the humans. Returns the escalation. */
export async function reportTimeout(
  context: WriteContext,
  request: StoredMessage,
  silent: readonly StoredDelivery[],
  reason?: string,
): Promise<number> {
  const { tx, roster } = context
  const asker = roster.get(request.sender)
  const why =
    reason ??
    (listed(silent.map((delivery) => describeSilence(context, delivery))) || "nobody had been chosen to answer it yet")
  const isAgain = request.request_state === "timed_out"
  const what = `${request.kind} ${request.id} ${isAgain ? "is still unanswered" : "timed out"}`
  const news = `${what}: ${why}.${await describeTimeLeft(context, request)}`
  tx.emit(requestTimedOut, { message: request }, { silent: silent.map(({ recipient }) => roster.get(recipient).name) })

  // A human asker gets the escalation instead.
  if (!asker.human) {
    const text = `Your ${news} The human has been told. A late answer will still reach you.`
    await sendNotice(context, { to: [asker], kind: "flag", text, about: request })
  }
  return escalate(context, request, `${asker.name}'s ${news}`)
}

async function describeTimeLeft(context: WriteContext, request: StoredMessage): Promise<string> {
  const timers = await recipientTimersOf(context.tx, request.seq)
  if (timers.size === 0) return ""
  const pending = pendingResponders(context, await deliveriesOf(context.tx, request.seq))
  return pending
    .filter(({ id }) => timers.has(id))
    .map(({ id, name, paused }) => {
      if (timers.get(id)?.due !== null) return ` ${name} was held up, and still has time.`
      return ` ${paused ? `${name} is paused` : `${name}'s copy is in a stopped chain`}, so its time stands still.`
    })
    .join("")
}

/** Escalates a message to the humans, unless an escalation of it is still open. Returns the escalation's seq. */
export async function escalate(context: WriteContext, about: StoredMessage, text: Notice["text"]): Promise<number> {
  const { tx, roster } = context
  if (about.escalation !== null && isUnanswered(await loadMessage(tx, about.escalation))) return about.escalation
  const { seq } = await sendNotice(context, { to: roster.humans, kind: "escalation", text, about })
  if (isUnanswered(about)) await tx.run(updateEscalation, { message: about.seq, escalation: seq })
  return seq
}

function describeSilence({ roster }: Context, { recipient, state, attempts }: StoredDelivery): string {
  const { name, retired } = roster.get(recipient)
  if (retired) return `${name} has retired`
  if (state === "read") return `${name} read it but hasn't answered`
  return attempts === 0 ? `${name} hasn't been handed it yet` : `${name} was handed it but never confirmed it`
}

/** Puts a request in the state that it would have if the withdrawn reply had never been sent. */
export async function undoAnswer(
  context: WriteContext,
  request: StoredMessage,
  withdrawn: StoredMessage,
): Promise<void> {
  const { tx, roster } = context
  const remaining = await remainingAnswers(context, request)
  const standsFor = (author: number, recipient: number) =>
    author === recipient || (roster.get(author).human && roster.get(recipient).human)
  for (const { recipient, state, isPending } of await deliveriesOf(tx, request.seq)) {
    const isUndone =
      state === "answered" &&
      standsFor(withdrawn.sender, recipient) &&
      !remaining.some(({ sender }) => standsFor(sender, recipient))
    if (isUndone) await setOutcome(tx, { message: request.seq, recipient }, isPending ? null : "read")
  }
  if (request.request_state !== "answered") return

  const asked = pendingResponders(context, await deliveriesOf(tx, request.seq))
  const answer =
    remaining.find(({ kind }) => kind !== "rejection") ?? (asked.length === 0 ? remaining.at(-1) : undefined)
  if (answer) return setRequestState(context, request, "answered", { answer: answer.seq })
  await setRequestState(context, request, "open", { escalation: null })
  tx.emit(requestReopened, { actor: roster.get(withdrawn.sender), message: request }, { answer: withdrawn.id })
  const given = givenDeadlineOf(request, tx.now)
  await startDeadline(context, request.seq, { asker: roster.get(request.sender), asked, given })
}

async function remainingAnswers(context: Context, request: StoredMessage): Promise<StoredMessage[]> {
  const { tx } = context
  const deliveries = await deliveriesOf(tx, request.seq)
  const answers: StoredMessage[] = []
  for (const reply of await repliesTo(tx, request)) {
    if (
      reply.withdrawn ||
      isInterim(reply.kind, contentOf(reply)) ||
      !mayAnswer(context, request, deliveries, reply.sender)
    )
      continue
    const reachesAsker = (await deliveriesOf(tx, reply.seq)).some(({ recipient }) => recipient === request.sender)
    if (reachesAsker || request.sender === SYSTEM_MEMBER.id) answers.push(reply)
  }
  return answers
}
