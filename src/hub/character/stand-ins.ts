import { formatDuration, MINUTE } from "../../core/duration.js"
import type { Stage } from "../mail/draft.js"
import { willBeUrgent } from "../mail/stages/rules.js"
import type { Context, WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"

// While an agent rests, new work for it goes to its buffer, unless the buffer is unavailable too.

const MAX_RECORDED = 20

export function bufferOf({ roster }: Context, { id, declared }: Teammate): Teammate | undefined {
  const buffer = declared?.buffer === undefined ? undefined : roster.findByAnyName(declared.buffer)
  return buffer && !buffer.retired && buffer.id !== id ? buffer : undefined
}

/** Why this buffer can't take work now, if it can't. */
export function whyUnavailable(context: Context, buffer: Teammate): string | null {
  if (buffer.rest) return `${buffer.name} is resting too`
  if (buffer.paused) return `${buffer.name} is paused`
  return presenceOf(context, buffer).state === "offline" ? `${buffer.name} is offline` : null
}

/** The member's buffer, if the member is resting and the buffer is available. */
export function standInFor(context: Context, member: Teammate): Teammate | undefined {
  const buffer = member.rest ? bufferOf(context, member) : undefined
  return buffer && !whyUnavailable(context, buffer) ? buffer : undefined
}

export function describeRest({ tx }: Context, { name, rest }: Teammate): string {
  return `${name} is resting${rest?.until ? ` for another ${formatDuration(Math.max(MINUTE, rest.until - tx.now))}` : ""}`
}

/** A note for the receipt, when work goes to a resting member anyway. */
export function describeNoStandIn(context: Context, member: Teammate): string {
  const buffer = bufferOf(context, member)
  const why = buffer && whyUnavailable(context, buffer)
  return `${describeRest(context, member)}, but ${why ? `${why}, so it` : "this"} is delivered as usual.`
}

/** Records work that went to the buffer, for the catch-up when the rest ends. */
export async function recordRedirected(
  { tx, roster }: WriteContext,
  id: number,
  work: { task: number } | { asker: number },
): Promise<void> {
  const member = roster.get(id)
  const { rest } = member
  if (!rest) return
  const latest = (earlier: readonly number[], one: number) => [...new Set([...earlier, one])].slice(-MAX_RECORDED)
  const more =
    "task" in work
      ? { tasks: latest(rest.tasks, work.task) }
      : { requests: rest.requests + 1, askers: latest(rest.askers, work.asker) }
  await roster.save(tx, { ...member, rest: { ...rest, ...more } })
}

/** Sends a request for a resting agent to its buffer, unless the request is urgent or only that agent can answer. */
export const redirectToBuffers: Stage = async (draft, context) => {
  const { sender, recipients, original, notes, content } = draft
  // The hub's messages are about tasks that the member has already, and the router assigns posts.
  if (!draft.needsAnswer || draft.via === "hub" || draft.room) return
  const redirected: number[] = []
  for (const { member } of [...recipients.values()].filter((recipient) => recipient.member.rest)) {
    const buffer = standInFor(context, member)
    const isPersonal =
      (sender.human && draft.audience.includes(member.id)) ||
      original?.message.sender === member.id ||
      [member.id, buffer?.id].includes(sender.id) ||
      (draft.kind === "handoff" && content.ref?.type === "task")
    if (!buffer || isPersonal || willBeUrgent(draft, context)) {
      notes.push(describeNoStandIn(context, member))
      continue
    }
    recipients.delete(member.id)
    recipients.set(buffer.id, { member: buffer, mode: draft.mode, copied: false })
    content.standIns = [...(content.standIns ?? []), { name: buffer.name, for: member.name }]
    notes.push(`${describeRest(context, member)}, so this goes to its buffer, ${buffer.name}.`)
    redirected.push(member.id)
  }
  if (redirected.length === 0) return
  return {
    async afterWrite() {
      for (const id of redirected) await recordRedirected(context, id, { asker: sender.id })
    },
  }
}
