import { joinTexts, type QuotingText, quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import { sendAssignment } from "./assignment.js"
import { quoteField } from "./authorship.js"
import { unmetDependencies } from "./dependencies.js"
import { absenceNotes, activeExcept, notify, sendOnBehalf } from "./notify.js"
import { ownerKnowsOf, withdrawIfUnseen } from "./owner-mail.js"
import { withRequest } from "./request-message.js"
import { formatTaskId, listTasks, type StoredTask, updateTask } from "./tasks.js"

// An owner must work from the current text, so an unseen assignment is replaced and a seen one is followed up.

export const EDITABLE_FIELDS = ["title", "text", "intent", "priority", "complexity", "after"] as const

type Field = (typeof EDITABLE_FIELDS)[number]

/** Returns notes for the editor. */
export async function notifyOfEdit(call: WriteCall, task: StoredTask, fields: readonly Field[]): Promise<string[]> {
  const { tx, roster, speaker } = call
  const { assignment, handoff } = task
  const owner = roster.get(task.owner ?? 0)
  const isRewritten = fields.includes("title") || fields.includes("text")
  const needsResend = task.claimedAt === null && owner.id !== speaker.id
  const mustWait = fields.includes("after") && (await unmetDependencies(tx, task.after)).length > 0
  const isStale = isRewritten || mustWait || (needsResend && fields.includes("priority"))
  if (isRewritten && (await withdrawIfUnseen(call, task.lastChange?.message, speaker)))
    await updateTask(tx, task, { lastChange: null })
  if (assignment && isStale && (assignment.refusal || (await withdrawIfUnseen(call, assignment.message, speaker)))) {
    const renewed = { ...assignment, isTold: !needsResend, message: null, refusal: undefined }
    const reset = await updateTask(tx, task, {
      assignment: renewed,
      ...(needsResend && { readySince: null, nudge: null }),
    })
    if (needsResend && task.block) await sendAssignment(call, reset, speaker)
    if (needsResend) return []
  }

  // The former owner is told too, since it gets the task back if the handoff is rejected.
  const former = handoff && !handoff.isAccepted ? activeExcept([roster.get(handoff.from)], speaker) : []
  const body = await describeChange(call, task, fields, isRewritten)
  if (!body || !ownerKnowsOf(task)) return []
  const mail = { from: speaker, kind: "message", priority: task.priority, ...body } as const
  if (isRewritten) await sendOnBehalf(call, task, { ...mail, to: former, mode: "quiet" })
  if (owner.id === speaker.id) return []
  const mode = isRewritten || (fields.includes("priority") && task.priority === "urgent") ? "wake" : "quiet"
  const { message, refusal } = await sendOnBehalf(call, task, { ...mail, to: [owner], mode })
  if (isRewritten) await updateTask(tx, task, { lastChange: message === null ? null : { by: speaker.id, message } })
  if (refusal === null)
    return [`${owner.name} has been sent the change. It needs no message.`, ...absenceNotes(call, owner)]
  const text = quoting`${speaker.name} has changed ${formatTaskId(task)}. See the task before you go on.`
  await notify(call, [owner], task, text, { mode })
  return [`${owner.name} was told only that ${formatTaskId(task)} has changed, since ${refusal}`]
}

/** Null if nothing has changed that matters to the owner. */
async function describeChange({ tx }: WriteCall, task: StoredTask, fields: readonly Field[], isRewritten: boolean) {
  const unmet = listTasks(await unmetDependencies(tx, task.after))
  const sentences: Partial<Record<Field, QuotingText | string>> = {
    intent:
      task.intent === null
        ? "It has no intent now."
        : quoting`Its intent is ${quoteField(task, "intent", task.intent)}.`,
    priority: `Its priority is ${task.priority}.`,
    complexity: `Its complexity is ${task.complexity}.`,
    after: unmet && `It waits for ${unmet}, and you will be sent it again when it can start.`,
  }
  const changes = fields.flatMap((field) => sentences[field] || [])
  const more = joinTexts(changes, " ")
  const opening = `Task ${formatTaskId(task)} has changed`
  if (isRewritten) return withRequest(task, `${opening}, and now reads`, more.text ? more : null)
  return more.text ? { text: quoting`${opening}. ${more}` } : null
}
