import { requestAnswered } from "../../contract/events/mail.js"
import { counted, escapeMarkdown, oneLine, percent } from "../../core/text.js"
import type { AfterWrite, Stage } from "../mail/draft.js"
import { loadMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { joinTexts, mapText, type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import { setRequestState } from "../mail/requests.js"
import { findAddressees } from "../routing/router/addressing.js"
import { isStatusQuestion } from "../routing/router/status-question.js"
import type { SendContext } from "../team/context.js"
import { viewMembers } from "../team/member-view.js"
import { needsYou } from "./needs-you.js"

const MOST_LISTED = 50

/** A human who asks a room how the team is doing is answered by the hub, which knows, and costs nothing to ask. */
export const answerStatusQuestion: Stage = (draft, sending) => {
  const { tx, roster } = sending
  const { room, sender, content, recipients } = draft
  if (!room || !sender.human || recipients.size > 0 || draft.mode !== "wake" || !isStatusQuestion(content.text)) return
  // With any of these, "Status?" asks about that, and not about the team.
  if (content.subject || content.ref || content.data !== null) return
  const { ids, isEveryone } = findAddressees(content.text, roster.active)
  if (ids.length > 0 && !isEveryone) return

  draft.expected = []
  draft.notes.push("The hub answers this itself, so nobody is woken.")
  const afterWrite: AfterWrite = async ({ seq }) => {
    const post = await loadMessage(tx, seq)
    const answer = await sendNotice(sending, {
      to: [sender],
      room,
      about: post,
      kind: "response",
      text: await statusInWords(sending),
    })
    if (!draft.needsAnswer) return { answer: answer.id }
    tx.emit(requestAnswered, { message: post }, { answer: answer.id, late: false })
    await setRequestState(sending, post, "answered", { answer: answer.seq })
    return { answer: answer.id, request: { state: "answered", deadline: null } }
  }
  return { afterWrite }
}

/** Everyone in the room can read it, so what needs the human is only counted. */
async function statusInWords(sending: SendContext): Promise<QuotingText> {
  const agents = await viewMembers(
    sending,
    sending.roster.active.filter(({ human }) => !human),
  )
  const lines = agents.slice(0, MOST_LISTED).map(({ name, state, paused, mood, needs, activity, unread }) => {
    const facts = [
      state,
      paused && "paused",
      mood?.replace("_", " "),
      needs && `energy ${percent(needs.energy)}`,
      activity && quoteOf(oneLine(activity, 60), [{ member: sending.roster.require(name).id }]),
      unread > 0 && `${unread} unread`,
    ]
    const given = facts.flatMap((fact) => fact || [])
    return quoting`- ${mapText(quoting`${name}: ${joinTexts(given, ", ")}`, escapeMarkdown)}`
  })
  const more = agents.length > MOST_LISTED ? [`- and ${agents.length - MOST_LISTED} more`] : []
  const { length } = await needsYou(sending)
  const needs =
    length > 0
      ? `${counted(length, "thing")} ${length > 1 ? "need" : "needs"} you: earshot status lists ${length > 1 ? "them" : "it"}.`
      : "Nothing needs you."
  return quoting`${agents.length > 0 ? joinTexts([...lines, ...more], "\n") : "There are no agents yet."}\n\n${needs}`
}
