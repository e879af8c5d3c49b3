import { messageRead, requestAnswered, requestDeclined } from "../../contract/events/mail.js"
import { isInterim, KINDS, withArticle } from "../../contract/kinds.js"
import type { RoutingOutcome } from "../../contract/routing.js"
import { listNames } from "../../contract/wording/names.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { pendingResponders, rescheduleDeadline } from "./deadlines.js"
import { endDelivery, makeQuiet, setOutcome } from "./deliveries.js"
import type { Draft, Recorded, Stage } from "./draft.js"
import { loadMessage, type StoredMessage } from "./messages.js"
import { isUnanswered, setRequestState } from "./requests.js"
import { clearEscalation } from "./withdraw.js"

/** Whether the draft answers a request: it is a final reply, from someone who was asked, and it reaches the asker. */
export function answersRequest(draft: Draft): boolean {
  return isAnswer(draft) && (draft.original?.message.request_state ?? "withdrawn") !== "withdrawn"
}

function isAnswer({ original, kind, recipients, content }: Draft): boolean {
  if (!original || isInterim(kind, content)) return false
  return original.mayAnswer && (original.message.sender === SYSTEM_MEMBER.id || recipients.has(original.message.sender))
}

/** Once a reply is stored, updates the request that it replies to, and says so in the receipt. */
export const trackReply: Stage = (draft, context) => {
  if (draft.original) return { afterWrite: (reply) => updateRequest(context, draft, reply) }
}

async function updateRequest(context: WriteContext, draft: Draft, reply: Recorded): Promise<void> {
  if (!draft.original) return
  const { tx, roster } = context
  const { message: request, deliveries } = draft.original
  const { sender, notes } = draft
  if (request.withdrawn) {
    notes.push(`${request.id} was withdrawn.`)
    return
  }
  if (!isAnswer(draft)) {
    const state = request.request_state === "open" ? "open" : "unanswered"
    if (isUnanswered(request)) notes.push(`${request.id} stays ${state}: ${whyNoAnswer(draft, context)}.`)
    return
  }

  const mine = deliveries.find(({ recipient }) => recipient === sender.id)
  const where = { message: request.seq, recipient: sender.id }
  // A leased delivery stays leased until its reader confirms it.
  if (mine?.isPending && !mine.isLeased) {
    await endDelivery(tx, where, "answered")
    tx.emit(messageRead, { actor: sender, message: request }, { to: sender.name })
  } else await setOutcome(tx, where, "answered")

  if (request.answer !== null) {
    const first = roster.get((await loadMessage(tx, request.answer)).sender)
    notes.push(`${request.id} had been answered already${first.id === sender.id ? "" : `, by ${first.name}`}.`)
  }
  if (!isUnanswered(request)) return

  const others = deliveries.filter((delivery) => delivery !== mine)
  // A human decides for all the humans, and has the last word on what was escalated to them.
  const awaited = pendingResponders(context, others)
  const pending = sender.human ? awaited.filter(({ human }) => !human && request.escalation === null) : awaited
  if (draft.kind === "rejection" && pending.length > 0) {
    for (const { id } of awaited.filter((member) => !pending.includes(member)))
      await setOutcome(tx, { message: request.seq, recipient: id }, "answered")
    tx.emit(requestDeclined, { actor: sender, message: request }, { answer: reply.id })
    await rescheduleDeadline(context, { message: request.seq, asker: request.sender })
    notes.push(`${request.id} stays open for ${listNames(pending)}.`)
    return
  }

  const late = request.request_state === "timed_out"
  tx.emit(requestAnswered, { actor: sender, message: request }, { answer: reply.id, late })
  await setRequestState(context, request, "answered", { answer: reply.seq })
  await clearEscalation(context, request)
  // The others who were asked still get the request, but it is no longer worth a wake.
  for (const { recipient, mode, state, copied } of hasSeveralParts(request) ? [] : others) {
    if (state === "queued" && mode === "wake" && !copied) await makeQuiet(tx, { message: request.seq, recipient })
  }
  // The page itself shows what a reply answers.
  if (draft.via !== "page") notes.push(`It answers ${request.id}${late ? ", after its deadline" : ""}.`)
}

/** In a parallel or synthesis post each responder has its own part, which another's answer doesn't replace. */
function hasSeveralParts({ routing }: StoredMessage): boolean {
  return routing !== null && (JSON.parse(routing) as RoutingOutcome).mode !== "solo"
}

function whyNoAnswer({ original, kind, sender, content }: Draft, { roster }: WriteContext): string {
  if (content.acknowledgement) return "an acknowledgement is no answer"
  if (KINDS[kind].leavesOpen) return `${withArticle(kind)} is no answer`
  return original?.mayAnswer
    ? `this doesn't go to ${roster.get(original.message.sender).name}, who asked`
    : `it was not addressed to ${sender.name}`
}
