import { listed } from "../../core/text.js"
import { joined, type Wording, worded } from "../mail/quotes.js"
import type { Command } from "../team/context.js"
import { describeAbsence } from "../team/presence.js"
import { tellOwner } from "./assignment.js"
import { quoteField } from "./authorship.js"
import { unclearedAmong } from "./dependencies.js"
import { except, tell, writeFor } from "./notify.js"
import { hasHeardOf, withdrawIfUnseen } from "./owner-mail.js"
import { withRequest } from "./request-message.js"
import { changeTask, idOf, type StoredTask } from "./tasks.js"

// An owner works from the current text: an assignment that it hasn't seen is replaced, and otherwise it is told.

export const FIELDS = ["title", "text", "intent", "priority", "complexity", "after"] as const

type Field = (typeof FIELDS)[number]

/** Returns the notes for the editor. */
export async function tellOfChange(call: Command, task: StoredTask, fields: readonly Field[]): Promise<string[]> {
  const { tx, roster, speaker } = call
  const { assignment, handoff } = task
  const owner = roster.get(task.owner ?? 0)
  const isRewritten = fields.includes("title") || fields.includes("text")
  const isToResend = task.claimedAt === null && owner.id !== speaker.id
  const isHeldBack = fields.includes("after") && (await unclearedAmong(tx, task.after)).length > 0
  const isStale = isRewritten || isHeldBack || (isToResend && fields.includes("priority"))
  if (isRewritten && (await withdrawIfUnseen(call, task.lastChange?.message, speaker)))
    await changeTask(tx, task, { lastChange: null })
  if (assignment && isStale && (assignment.refusal || (await withdrawIfUnseen(call, assignment.message, speaker)))) {
    const renewed = { ...assignment, isTold: !isToResend, message: null, refusal: undefined }
    const reset = await changeTask(tx, task, {
      assignment: renewed,
      ...(isToResend && { readySince: null, nudge: null }),
    })
    if (isToResend && task.block) await tellOwner(call, reset, speaker)
    if (isToResend) return []
  }

  // Whoever handed it off gets it back if the handoff is rejected.
  const former = handoff && !handoff.isAccepted ? except([roster.get(handoff.from)], speaker) : []
  const body = await describeChange(call, task, fields, isRewritten)
  if (!body || !hasHeardOf(task)) return []
  const letter = { from: speaker, kind: "message", priority: task.priority, ...body } as const
  if (isRewritten) await writeFor(call, task, { ...letter, to: former, mode: "quiet" })
  if (owner.id === speaker.id) return []
  const mode = isRewritten || (fields.includes("priority") && task.priority === "urgent") ? "wake" : "quiet"
  const { message, refusal } = await writeFor(call, task, { ...letter, to: [owner], mode })
  if (isRewritten) await changeTask(tx, task, { lastChange: message === null ? null : { by: speaker.id, message } })
  if (refusal === null) {
    const absence = owner.paused ? "paused" : describeAbsence(call, owner)
    return [
      `${owner.name} has been sent the change. It needs no message.`,
      ...(absence ? [`${owner.name} is ${absence}.`] : []),
    ]
  }
  await tell(call, [owner], task, worded`${speaker.name} has changed ${idOf(task)}. See the task before you go on.`, {
    mode,
  })
  return [`${owner.name} was told only that ${idOf(task)} has changed, since ${refusal}`]
}

/** Null if nothing has changed that matters to its owner. */
async function describeChange({ tx }: Command, task: StoredTask, fields: readonly Field[], isRewritten: boolean) {
  const waitingFor = listed((await unclearedAmong(tx, task.after)).map(idOf))
  const sentences: Partial<Record<Field, Wording | string>> = {
    intent:
      task.intent === null
        ? "It has no intent now."
        : worded`Its intent is ${quoteField(task, "intent", task.intent)}.`,
    priority: `Its priority is ${task.priority}.`,
    complexity: `Its complexity is ${task.complexity}.`,
    after: waitingFor && `It waits for ${waitingFor}, and you will be sent it again when it can start.`,
  }
  const more = joined(
    fields.flatMap((field) => sentences[field] || []),
    " ",
  )
  const opening = `Task ${idOf(task)} has changed`
  if (isRewritten) return withRequest(task, `${opening}, and now reads`, more.text ? more : null)
  return more.text ? { text: worded`${opening}. ${more}` } : null
}
