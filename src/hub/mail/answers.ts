import { messageRead, requestAnswered, requestDeclined } from "../../contract/events/mail.js"
import { isInterim, KINDS, withArticle } from "../../contract/kinds.js"
import type { RoutingOutcome } from "../../contract/routing.js"
import { listNames } from "../../contract/wording/names.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { pendingResponders, rescheduleDeadline } from "./deadlines.js"
import { endDelivery, makeQuiet, setOutcome } from "./deliveries.js"
import type { Draft, Recorded, Stage } from "./draft.js"
import type { StoredMessage } from "./messages.js"
import { isUnanswered, mayAnswer, setRequestState } from "./requests.js"
import { clearEscalation } from "./withdraw.js"

/** Whether the draft answers a request: it is a final reply, from someone who was asked, and it reaches the asker. */
export function answersRequest(draft: Draft): boolean {
  return isAnswer(draft) && (draft.original?.message.request_state ?? "withdrawn") !== "withdrawn"
}

function isAnswer({ original, sender, kind, recipients, content }: Draft): boolean {
  if (!original || isInterim(kind, content)) return false
  return (
    mayAnswer(original.message, original.deliveries, sender.id) &&
    (original.message.sender === SYSTEM_MEMBER.id || recipients.has(original.message.sender))
  )
}

/** Once a reply is stored, updates the request that it replies to, and says so in the receipt. */
export const trackReply: Stage = (draft, context) => {
  if (draft.original) return { afterWrite: (reply) => updateRequest(context, draft, reply) }
}

async function updateRequest(context: WriteContext, draft: Draft, reply: Recorded): Promise<void> {
  if (!draft.original) return
  const { tx } = context
  const { message: request, deliveries } = draft.original
  const { sender, notes } = draft
  if (request.withdrawn) {
    notes.push(`${request.id} was withdrawn.`)
    return
  }
  if (!isAnswer(draft)) {
    if (request.request_state === "open") notes.push(`${request.id} stays open: ${whyNoAnswer(draft, context)}.`)
    return
  }

  const mine = deliveries.find(({ recipient }) => recipient === sender.id)
  const where = { message: request.seq, recipient: sender.id }
  // A leased delivery stays leased until its reader confirms it.
  if (mine?.isPending && !mine.isLeased) {
    await endDelivery(tx, where, "answered")
    tx.emit(messageRead, { actor: sender, message: request }, { to: sender.name })
  } else await setOutcome(tx, where, "answered")

  if (request.request_state === "answered") notes.push(`${request.id} had been answered already.`)
  if (!isUnanswered(request)) return

  const others = deliveries.filter((delivery) => delivery !== mine)
  const pending = pendingResponders(context, others)
  if (draft.kind === "rejection" && pending.length > 0) {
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
  notes.push(late ? `It answers ${request.id}, after its deadline.` : `It answers ${request.id}.`)
}

/** In a parallel or synthesis post each responder has its own part, which another's answer doesn't replace. */
function hasSeveralParts({ routing }: StoredMessage): boolean {
  return routing !== null && (JSON.parse(routing) as RoutingOutcome).mode !== "solo"
}

function whyNoAnswer({ original, kind, sender, content }: Draft, { roster }: WriteContext): string {
  if (content.acknowledgement) return "an acknowledgement is no answer"
  if (KINDS[kind].leavesOpen) return `${withArticle(kind)} is no answer`
  const wasAsked = original && mayAnswer(original.message, original.deliveries, sender.id)
  return wasAsked
    ? `this doesn't go to ${roster.get(original?.message.sender ?? 0).name}, who asked`
    : `it was not addressed to ${sender.name}`
}
