import { requestOverlooked } from "../../contract/events/sessions.js"
import type { Signal } from "../../contract/signal.js"
import { linesOf, listed, truncate } from "../../core/text.js"
import { loadMessages, type StoredMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { quoteOf, quoting } from "../mail/quotes.js"
import { loadWorkloads } from "../stalls/workloads.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Session } from "../team/sessions.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import { expectsReport, noteExpectations, readInTurn, unmetExpectations } from "./expectations.js"

// An agent that prints its answer as ordinary text and stops has answered nobody. It is reminded once. If it stops
// again, the asker is told at once, and needn't wait for the deadline. That holds for a request, and for the messages
// that expectations.ts notes.

const MAX_LAST_TEXT_LENGTH = 4000

const selectUnanswered = query(({ selectFrom, team }, p: { member: number }) =>
  selectFrom("requests")
    .select("requests.message")
    .where("requests.state", "=", "open")
    .where((eb) =>
      eb.exists(
        eb
          .selectFrom("deliveries")
          .select("deliveries.message")
          .where("deliveries.team", "=", team)
          .whereRef("deliveries.message", "=", "requests.message")
          .where("recipient", "=", p.member)
          .where("copied", "=", 0)
          .where("outcome", "=", "read"),
      ),
    )
    .orderBy("requests.message"),
)

/** The open requests that a member has read and not answered. */
export async function unansweredBy({ tx }: Context, member: Teammate): Promise<StoredMessage[]> {
  const seqs = (await tx.all(selectUnanswered, { member: member.id })).map(({ message }) => message)
  return loadMessages(tx, seqs)
}

type Stop = Pick<Signal, "lastText" | "hasBackgroundJob"> & { mayContinue: boolean }

/** Returns the reminder that continues the turn, if one is due, and the session's new `reminders`. */
export async function remindUnanswered(
  change: WriteContext,
  session: Session,
  { lastText = "", hasBackgroundJob, mayContinue }: Stop,
): Promise<{ reminder: string | null; reminders: Session["reminders"] }> {
  const me = change.roster.get(session.member)
  const noted = await noteExpectations(change, session)
  // A person who has begun a turn decides what the agent owes from then on. Only a request has a deadline to keep.
  const expected = me.turns.latest?.trigger === "person" ? [] : await unmetExpectations(change, me, Object.keys(noted))
  const unanswered = [...(await unansweredBy(change, me)), ...expected]
  const reminders = Object.fromEntries(Object.entries(noted).filter(([id]) => unanswered.some((one) => one.id === id)))
  const overdue = hasBackgroundJob ? [] : await withoutWaiting(change, me, unanswered)

  for (const message of overdue.filter(({ id }) => reminders[id] === 1 || (!reminders[id] && !mayContinue))) {
    const texts = (await isSoleCause(change, session, message)) ? [session.turn.lastText ?? "", lastText] : []
    await notifyAsker(change, me, message, texts)
    reminders[message.id] = 2
  }
  const fresh = overdue.filter(({ id }) => !reminders[id])
  for (const { id } of fresh) reminders[id] = 1
  return { reminder: reminderOf(change, fresh), reminders }
}

/** Leaves out what the agent has since asked others about or handed out. That will wake it, and it can answer then. */
async function withoutWaiting(context: Context, me: Teammate, messages: StoredMessage[]): Promise<StoredMessage[]> {
  if (messages.length === 0) return messages
  const { asked, delegated, active } = (await loadWorkloads(context))(me.id)
  return messages.filter(
    (one) =>
      !asked.some(({ message }) => message > one.seq) &&
      !delegated.some(({ createdAt }) => createdAt >= one.sent_at) &&
      // The end of its task is its report, and it is reminded of that.
      !(expectsReport(one) && active.length > 0),
  )
}

/** Whether the turn's last words can be about nothing but this message, so that its sender may see them. */
async function isSoleCause(context: Context, session: Session, message: StoredMessage): Promise<boolean> {
  if (message.request_state !== null) return session.turn.cause === message.id
  const read = await readInTurn(context, context.roster.get(session.member))
  return expectsReport(message) || read.every(({ sender }) => [message.sender, SYSTEM_MEMBER.id].includes(sender))
}

function reminderOf({ roster }: Context, messages: StoredMessage[]): string | null {
  const names = messages
    .filter((one) => !expectsReport(one))
    .map(({ id, sender }) => `${id} from ${roster.get(sender).name}`)
  const lines = [
    names.length > 0 &&
      `earshot: you have not answered ${listed(names)}. Your plain text reaches no teammate: call msg_send with replyTo and your answer.`,
    messages.some(expectsReport) &&
      "earshot: you have sent no report. Your plain text reaches no teammate: call msg_send with your report, or with a request if you can't go on.",
  ]
  return lines.filter(Boolean).join("\n") || null
}

function describeSilence(message: StoredMessage): string {
  const { id, kind, request_state } = message
  if (request_state !== null) return `without answering your ${kind} ${id}, which stays open`
  return expectsReport(message) ? `without sending a report on ${id}` : `without answering your reply ${id}`
}

async function notifyAsker(change: WriteContext, me: Teammate, request: StoredMessage, texts: string[]): Promise<void> {
  const { tx, roster } = change
  const asker = roster.get(request.sender)
  tx.emit(requestOverlooked, { message: request }, { by: me.name })
  if (asker.retired || asker.id === SYSTEM_MEMBER.id || asker.id === me.id) return
  // What an agent prints is meant for its own terminal, so a guest is not shown it.
  const said = (await isGuest(tx, asker))
    ? ""
    : [...new Set(texts.map((text) => text.trim()).filter(Boolean))].join("\n\n")
  const quote = linesOf(truncate(said, MAX_LAST_TEXT_LENGTH))
    .map((line) => `> ${line}`)
    .join("\n")
  const text = `${me.name} ended its turn ${describeSilence(request)}.`
  const lastWords =
    said &&
    quoting` This is the last text that it printed, which it did not send as an answer:\n${quoteOf(quote, [{ member: me.id }])}${said.length > MAX_LAST_TEXT_LENGTH ? "…" : ""}`
  await sendNotice(change, { to: [asker], kind: "flag", text: quoting`${text}${lastWords}`, about: request })
}
