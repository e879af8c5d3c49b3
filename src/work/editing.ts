import { checkSize } from "../core/limits.js"
import { listed } from "../core/text.js"
import { joined, type Wording, worded } from "../mail/quotes.js"
import type { Command } from "../team/context.js"
import { describeAbsence } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { assign, startWhatIsReady, tellOwner, unclaimed } from "./assignment.js"
import { quoteField, titleOf, writtenBy } from "./authorship.js"
import { type Editable, release } from "./board.js"
import { checkOrder, unclearedAmong } from "./dependencies.js"
import { taskEdited } from "./events.schema.js"
import { hasHeardOf, withdrawIfUnseen } from "./owner-mail.js"
import { requireSayOverTask } from "./permissions.js"
import { withRequest } from "./request-message.js"
import { endReservationsOf } from "./reservations.js"
import { changeTask, idOf, requireTask, type StoredTask } from "./tasks.js"
import { decidersOf, except, mayDecide, tell, writeFor } from "./telling.js"

// An owner works from the current text: an assignment that it hasn't seen is replaced, and otherwise it is told.

const FIELDS = ["title", "text", "intent", "priority", "complexity", "after"] as const

type Field = (typeof FIELDS)[number]

/** `owner` is null to take the owner away, and undefined to leave it. Returns the notes for the editor. */
export async function editTask(
  call: Command,
  task: StoredTask,
  edits: Editable,
  owner: Teammate | null | undefined,
): Promise<string[]> {
  const { tx, speaker, settings } = call
  requireSayOverTask(call, task, "change")
  if (edits.text) checkSize("the request", edits.text, null, settings.limits)
  if (edits.after) await checkOrder(tx, task.number, edits.after)
  const text = edits.text ?? (task.text === task.title ? (edits.title ?? task.text) : task.text)
  const wanted = { ...edits, text, after: [...new Set(edits.after ?? task.after)] }
  const fields = FIELDS.filter(
    (field) => field in wanted && JSON.stringify(wanted[field]) !== JSON.stringify(task[field]),
  )
  const written = fields.filter((field) => field === "title" || field === "text" || field === "intent")
  const edited = await changeTask(tx, task, { ...wanted, authors: writtenBy(task, speaker, written) })
  tx.emit(taskEdited, { actor: speaker }, { task: idOf(task), fields })

  const notes = await reportDroppedOrder(call, task, edited)
  if (owner !== undefined && (owner?.id ?? null) !== task.owner) await reassign(call, edited, owner)
  else if (task.owner !== null) {
    if (fields.includes("after")) notes.push(...(await stopIfTooEarly(call, edited)))
    notes.push(...(await tellOfChange(call, await requireTask(tx, task.number), fields)))
  }
  await startWhatIsReady(call, speaker, ({ number }) => number === task.number)
  return notes
}

async function reassign(call: Command, task: StoredTask, owner: Teammate | null): Promise<void> {
  const { tx, speaker } = call
  const news = owner ? worded`given ${titleOf(task)} to ${owner.name}` : worded`taken ${titleOf(task)} back`
  await release(call, task, speaker, worded`${speaker.name} has ${news}.`)
  const assigned = await assign(call, await changeTask(tx, task, { handoff: null }), owner, speaker)
  // A blocked task is given away so that its new owner deals with the block, which can't wait until it can start.
  if (assigned.block) await tellOwner(call, assigned, speaker)
}

/** An owner may free its own task of those that it waits for, but not unnoticed. */
async function reportDroppedOrder(call: Command, before: StoredTask, task: StoredTask): Promise<string[]> {
  const { tx, speaker } = call
  const still = (await unclearedAmong(tx, task.after)).map(idOf)
  const dropped = (await unclearedAmong(tx, before.after)).map(idOf).filter((id) => !still.includes(id))
  if (dropped.length === 0) return []
  const news = `no longer waits for ${listed(dropped)}`
  if (!mayDecide(speaker, task))
    await tell(
      call,
      decidersOf(call, task, speaker),
      task,
      worded`${titleOf(task)} ${news}, by ${speaker.name}'s edit.`,
    )
  return [`${idOf(task)} ${news}.`]
}

/** A task that now comes after unfinished ones goes back to waiting, even if it was claimed. */
async function stopIfTooEarly(call: Command, task: StoredTask): Promise<string[]> {
  const { tx, roster, speaker } = call
  const ids = listed((await unclearedAmong(tx, task.after)).map(idOf))
  if (!ids || task.owner === null || task.claimedAt === null) return []
  const owner = roster.get(task.owner)
  await endReservationsOf(call, task)
  const assignment = { by: task.assignment?.by ?? speaker.id, at: tx.now, isTold: false, message: null }
  await withdrawIfUnseen(call, task.assignment?.message, speaker)
  await changeTask(tx, task, { ...unclaimed(task), assignment })
  const text = worded`Stop work on ${titleOf(task)}: ${speaker.name} has put it after ${ids}. You will be sent it again when it can start.`
  await tell(call, except([owner], speaker), task, text)
  return [
    `${idOf(task)} waits for ${ids} now, so ${owner.id === speaker.id ? "stop work on it" : `${owner.name} has been asked to stop`}.`,
  ]
}

async function tellOfChange(call: Command, task: StoredTask, fields: readonly Field[]): Promise<string[]> {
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
