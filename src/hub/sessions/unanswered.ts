import { requestOverlooked } from "../../contract/events/sessions.js"
import { linesOf, listed, truncate } from "../../core/text.js"
import { openRequests } from "../mail/deadlines.js"
import { loadMessages, type StoredMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { quoteOf, quoting } from "../mail/quotes.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Session } from "../team/sessions.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"

// An agent that prints its answer as ordinary text and stops has answered nobody. It is reminded once. If it stops
// again, the asker is told at once, and needn't wait for the deadline.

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

/** Returns the reminder that continues the turn, if one is due, and the session's new `reminders`. */
export async function remindUnanswered(
  change: WriteContext,
  session: Session,
  { lastText = "", mayContinue }: { lastText?: string; mayContinue: boolean },
): Promise<{ reminder: string | null; reminders: Session["reminders"] }> {
  const { tx, roster } = change
  const me = roster.get(session.member)
  const unanswered = await unansweredBy(change, me)
  const reminders = Object.fromEntries(
    Object.entries(session.reminders).filter(([id]) => unanswered.some((request) => request.id === id)),
  )
  // An agent that has since asked someone else will be woken by that answer, and can give its own answer then.
  const lastAsked = (await openRequests(tx)).findLast(({ asker }) => asker === me.id)?.message ?? 0
  const overdue = unanswered.filter(({ seq }) => seq > lastAsked)

  for (const request of overdue.filter(({ id }) => reminders[id] === 1 || (!reminders[id] && !mayContinue))) {
    const isSoleCause = session.turn.cause === request.id
    await notifyAsker(change, me, request, isSoleCause ? [session.turn.lastText ?? "", lastText] : [])
    reminders[request.id] = 2
  }
  const fresh = overdue.filter(({ id }) => !reminders[id])
  for (const { id } of fresh) reminders[id] = 1
  const names = fresh.map(({ id, sender }) => `${id} from ${roster.get(sender).name}`)
  const reminder = `earshot: you have not answered ${listed(names)}. Your plain text reaches no teammate: call msg_send with replyTo and your answer.`
  return { reminder: fresh.length > 0 ? reminder : null, reminders }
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
  const text = `${me.name} ended its turn without answering your ${request.kind} ${request.id}, which stays open.`
  const lastWords =
    said &&
    quoting` This is the last text that it printed, which it did not send as an answer:\n${quoteOf(quote, [{ member: me.id }])}${said.length > MAX_LAST_TEXT_LENGTH ? "…" : ""}`
  await sendNotice(change, { to: [asker], kind: "flag", text: quoting`${text}${lastWords}`, about: request })
}
