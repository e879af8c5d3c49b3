import { formatDuration, MINUTE, SECOND } from "../../core/duration.js"
import type { Draft, Stage } from "../mail/draft.js"
import { willBeUrgent } from "../mail/stages/rules.js"
import { rateLimitOf } from "../team/ability.js"
import type { Context, SendContext } from "../team/context.js"
import { describeAbsence } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { bufferOf, whyUnavailable } from "./buffers.js"
import { recordRedirected } from "./redirected-work.js"

// While an agent rests or is at its rate limit, new work for it goes to its buffer, unless that is unavailable too.
// A question stays with the agent, which has the context, as long as the agent can answer it in time.

/** Why the member's new work is for its buffer. It follows "NAME is". */
export function whyAway(context: Context, member: Teammate): "resting" | "at its rate limit" | null {
  return rateLimitOf(context, member) ? "at its rate limit" : member.rest && "resting"
}

/** The buffer that takes the member's new work now. Urgent work interrupts a rest, but can't end a rate limit. */
export function standInFor(context: Context, member: Teammate, { isUrgent = false } = {}): Teammate | undefined {
  const why = whyAway(context, member)
  const buffer = !why || (isUrgent && why === "resting") ? undefined : bufferOf(context, member)
  return buffer && !whyUnavailable(context, buffer) ? buffer : undefined
}

/** The buffer that takes a message. A rest doesn't keep an agent from answering, but a rate limit does while it lasts. */
export function standInForMessage(context: SendContext, draft: Draft, member: Teammate): Teammate | undefined {
  const { tx, settings } = context
  const isUrgent = willBeUrgent(draft, context)
  const limit = rateLimitOf(context, member)
  const isTooLate = limit && (isUrgent || (limit.until ?? 0) >= (draft.deadline ?? tx.now + settings.timing.reply))
  return draft.kind === "handoff" || isTooLate ? standInFor(context, member, { isUrgent }) : undefined
}

export function describeAway(context: Context, member: Teammate): string {
  const limit = rateLimitOf(context, member)
  const until = limit ? limit.until : member.rest?.until
  const left = until && formatDuration(Math.max(limit ? SECOND : MINUTE, until - context.tx.now))
  return `${member.name} is ${whyAway(context, member) ?? "away"}${left ? ` for another ${left}` : ""}`
}

/** Notes for the receipt, when work goes to a member that is away. A receipt tells of a rate limit anyway. */
export function noStandInNotes(context: Context, member: Teammate): string[] {
  const buffer = whyAway(context, member) && bufferOf(context, member)
  const why = buffer && whyUnavailable(context, buffer)
  if (!member.rest && !why) return []
  return [`${describeAway(context, member)}, but ${why ? `${why}, so it` : "this"} is delivered as usual.`]
}

/** What the asker is told, when its question stays with a member that is away. A receipt tells of absence anyway. */
function keptQuestionNotes(context: Context, member: Teammate, asker: Teammate): string[] {
  if (!rateLimitOf(context, member) && !describeAbsence(context, member))
    return [`${describeAway(context, member)}, but still answers questions.`]
  const buffer = standInFor(context, member)
  return buffer && buffer.id !== asker.id
    ? [`This waits for ${member.name}. If its buffer can answer in its place, ask ${buffer.name}.`]
    : []
}

/** Sends a request for an agent that is away to its buffer, if it is new work or can't wait. */
export const redirectToBuffers: Stage = async (draft, context) => {
  const { sender, recipients, original, notes, content } = draft
  // The hub's messages are about tasks that the member has already, and the router assigns posts.
  if (!draft.needsAnswer || draft.via === "hub" || draft.room) return
  const redirected: number[] = []
  for (const { member } of [...recipients.values()].filter((recipient) => whyAway(context, recipient.member))) {
    const buffer = standInForMessage(context, draft, member)
    const isPersonal =
      (sender.human && draft.audience.includes(member.id)) ||
      original?.message.sender === member.id ||
      [member.id, buffer?.id].includes(sender.id) ||
      (draft.kind === "handoff" && content.ref?.type === "task")
    if (!buffer || isPersonal) {
      const isWork = draft.kind === "handoff"
      notes.push(...(isWork ? noStandInNotes(context, member) : keptQuestionNotes(context, member, sender)))
      continue
    }
    recipients.delete(member.id)
    recipients.set(buffer.id, { member: buffer, mode: draft.mode, copied: false })
    content.standIns = [...(content.standIns ?? []), { name: buffer.name, for: member.name }]
    notes.push(`${describeAway(context, member)}, so this goes to its buffer, ${buffer.name}.`)
    redirected.push(member.id)
  }
  if (redirected.length === 0) return
  return {
    async afterWrite() {
      for (const id of redirected) await recordRedirected(context, id, { asker: sender.id })
    },
  }
}
