import { checkRequested } from "../../contract/events/checks.js"
import { messageRead } from "../../contract/events/mail.js"
import { taskAdded, taskAssigned, taskBlocked, taskFinished, taskHandedOff } from "../../contract/events/work.js"
import { isInterim } from "../../contract/kinds.js"
import { asksForAnAnswer } from "../mail/asking.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { contentOf, findMessage, loadMessages, type StoredMessage } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { Context } from "../team/context.js"
import type { Session } from "../team/sessions.js"
import { hasRole, type Teammate } from "../team/teammate.js"

// Two messages expect an answer without being requests: a reply that asks for one, and a correspondent's first message.
// They are noted in the session's `reminders` when the turn that read them stops, and stay there until they are met.

/** A turn that has read more than this has dealt with its early mail. */
const MAX_CONSIDERED = 50

const selectReadAfter = query(({ selectFrom, team }, p: { member: number; after: number }) =>
  selectFrom("events")
    .innerJoin("deliveries", (on) =>
      on
        .on("deliveries.team", "=", team)
        .onRef("deliveries.message", "=", "events.message")
        .on("deliveries.recipient", "=", p.member),
    )
    .select(["deliveries.message", "deliveries.sender", "deliveries.mode", "deliveries.copied"])
    .where("events.seq", ">", p.after)
    .where("events.type", "=", messageRead.name)
    .where("events.actor", "=", p.member)
    .orderBy("events.seq", "desc")
    .limit(MAX_CONSIDERED),
)

/** The first that a member wrote to this one alone. Mail from before a name was taken again is its former holder's. */
const selectFirstMessage = query(({ selectFrom, team }, p: { member: number; audience: string }) =>
  selectFrom("deliveries")
    .innerJoin("members", (on) => on.on("members.team", "=", team).on("members.id", "=", p.member))
    .innerJoin("messages", (on) => on.on("messages.team", "=", team).onRef("messages.seq", "=", "deliveries.message"))
    .select("deliveries.message")
    .where("deliveries.recipient", "=", p.member)
    .where((eb) => eb("deliveries.message", ">", eb.fn.coalesce("members.returned_seq", eb.lit(0))))
    .where("messages.via", "!=", "hub")
    .where("messages.audience", "=", p.audience)
    .orderBy("deliveries.message")
    .limit(1),
)

const selectSentAfter = query(({ selectFrom }, p: { member: number; after: number }) =>
  selectFrom("messages")
    .select("seq")
    .where("sender", "=", p.member)
    .where("seq", ">", p.after)
    .where("via", "!=", "hub")
    .orderBy("seq", "desc")
    .limit(MAX_CONSIDERED),
)

/** Each of these tells those whom the task concerns, so it does as well as an answer. */
const TASK_ENDINGS = [taskFinished, checkRequested, taskBlocked, taskHandedOff].map(({ name }) => name)
const HANDING_OUT = [taskAdded, taskAssigned].map(({ name }) => name)

const selectTaskSteps = query(({ selectFrom }, p: { member: number; after: number }) =>
  selectFrom("events")
    .select("type")
    .distinct()
    .where("seq", ">", p.after)
    .where("actor", "=", p.member)
    .where("type", "in", [...TASK_ENDINGS, ...HANDING_OUT]),
)

/** The deliveries that the member has read in its current turn, the latest first. */
export async function readInTurn({ tx }: Context, { id, turns: { latest } }: Teammate) {
  return latest?.after === undefined ? [] : tx.all(selectReadAfter, { member: id, after: latest.after })
}

/** Whether an expecting message is a correspondent's first, which its report meets. */
export function expectsReport({ request_state, reply_to }: StoredMessage): boolean {
  return request_state === null && reply_to === null
}

/** The session's `reminders`, with the messages of this turn that expect an answer. */
export async function noteExpectations(context: Context, session: Session): Promise<Session["reminders"]> {
  const { tx, roster } = context
  const me = roster.get(session.member)
  if (me.turns.latest?.trigger !== "mail") return session.reminders
  const read = await readInTurn(context, me)
  const isCorrespondent = read.length > 0 && hasRole(me, ["correspondent"])
  const first = isCorrespondent
    ? (await tx.first(selectFirstMessage, { member: me.id, audience: JSON.stringify([me.id]) }))?.message
    : undefined
  const candidates = read.filter(({ message, mode, copied }) => message === first || (mode === "wake" && !copied))
  const messages = await loadMessages(
    tx,
    candidates.map(({ message }) => message),
  )
  const expecting = messages.filter((message) => {
    if (message.via === "hub" || message.request_state !== null || message.sender === me.id) return false
    if (message.reply_to === null) return message.seq === first && message.kind === "message"
    // What its sender has said since, in the same thread, stands in its place.
    const isOutdated = messages.some(
      ({ seq, sender, thread }) => seq > message.seq && sender === message.sender && thread === message.thread,
    )
    return !isOutdated && asksForAnAnswer(contentOf(message).text)
  })
  return { ...Object.fromEntries(expecting.map(({ id }) => [id, 0 as const])), ...session.reminders }
}

/** The noted messages that are no requests, and still have no answer. */
export async function unmetExpectations(context: Context, me: Teammate, ids: string[]): Promise<StoredMessage[]> {
  const unmet: StoredMessage[] = []
  for (const id of ids) {
    const message = await findMessage(context.tx, id)
    if (!message || message.request_state !== null || message.withdrawn || contentOf(message).erased) continue
    if (!context.roster.get(message.sender).retired && !(await isMet(context, me, message))) unmet.push(message)
  }
  return unmet.sort((a, b) => a.seq - b.seq)
}

async function isMet({ tx }: Context, me: Teammate, message: StoredMessage): Promise<boolean> {
  const since = { member: me.id, after: message.seq }
  const seqs = (await tx.all(selectSentAfter, since)).map(({ seq }) => seq)
  const sent = (await loadMessages(tx, seqs)).filter(
    (one) => !one.withdrawn && (one.kind === "ingest" || !isInterim(one.kind, contentOf(one))),
  )
  const steps = (await tx.all(selectTaskSteps, since)).map(({ type }) => type)
  // A report may go to the anchor whoever sent the first message, and a question on the way is no report.
  if (expectsReport(message))
    return sent.some(({ request_state }) => request_state === null) || steps.some((type) => TASK_ENDINGS.includes(type))
  for (const { seq } of sent)
    if ((await deliveriesOf(tx, seq)).some(({ recipient }) => recipient === message.sender)) return true
  return steps.length > 0
}
