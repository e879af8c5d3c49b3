import { requestAnswered } from "../../contract/events/mail.js"
import { STALL_LABELS } from "../../contract/wording/stall.js"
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
import { formatOutages } from "./outages.js"

const MAX_LISTED = 50

/** The hub itself answers a human who asks a room how the team is doing, so that no agent spends a turn on it. */
export const answerStatusQuestion: Stage = (draft, context) => {
  const { tx, roster } = context
  const { room, sender, content, recipients } = draft
  if (!room || !sender.human || recipients.size > 0 || draft.mode !== "wake" || !isStatusQuestion(content.text)) return
  // With a subject, a ref or data, "Status?" asks about those, and not about the team.
  if (content.subject || content.ref || content.data !== null) return
  const { ids, isEveryone } = findAddressees(content.text, roster.active)
  if (ids.length > 0 && !isEveryone) return

  draft.expected = []
  draft.notes.push("The hub answers this itself, so nobody is woken.")
  const afterWrite: AfterWrite = async ({ seq }) => {
    const post = await loadMessage(tx, seq)
    const text = await describeStatus(context)
    const answer = await sendNotice(context, { to: [sender], room, about: post, kind: "response", text })
    if (!draft.needsAnswer) return { answer: answer.id }
    tx.emit(requestAnswered, { message: post }, { answer: answer.id, late: false })
    await setRequestState(context, post, "answered", { answer: answer.seq })
    return { answer: answer.id, request: { state: "answered", deadline: null } }
  }
  return { afterWrite }
}

/** Everyone in the room can read the answer, so it only counts what needs the human, and quotes no stalled agent. */
async function describeStatus(context: SendContext): Promise<QuotingText> {
  const members = context.roster.agents
  const agents = await viewMembers(context, members)
  const lines = agents.slice(0, MAX_LISTED).map(({ name, state, stall, paused, mood, needs, activity, unread }) => {
    const facts = [
      stall && stall.cause !== "dialog" ? `stalled (${STALL_LABELS[stall.cause]})` : state,
      paused && "paused",
      mood?.replace("_", " "),
      needs && !stall && `energy ${percent(needs.energy)}`,
      activity && quoteOf(oneLine(activity, 60), [{ member: context.roster.require(name).id }]),
      unread > 0 && `${unread} unread`,
    ]
    const given = facts.flatMap((fact) => fact || [])
    return quoting`- ${mapText(quoting`${name}: ${joinTexts(given, ", ")}`, escapeMarkdown)}`
  })
  const more = agents.length > MAX_LISTED ? [`- and ${agents.length - MAX_LISTED} more`] : []
  const { length } = await needsYou(context)
  const needs =
    length > 0
      ? `${counted(length, "thing")} ${length > 1 ? "need" : "needs"} you: earshot status lists ${length > 1 ? "them" : "it"}.`
      : "Nothing needs you."
  const stalls = formatOutages(context, members)
  const lead = stalls && `**Stalled**\n\n${stalls}\n\n**The team**\n\n`
  return quoting`${lead}${agents.length > 0 ? joinTexts([...lines, ...more], "\n") : "There are no agents yet."}\n\n${needs}`
}
