import { taskEdited } from "../../contract/events/work.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { activeFields, assign, sendAssignment, unclaimedFields, updateReadiness } from "./assignment.js"
import { quoteTitle, withAuthor } from "./authorship.js"
import type { Editable } from "./board.js"
import { checkDependencies, unmetDependencies } from "./dependencies.js"
import { EDITABLE_FIELDS, notifyOfEdit } from "./edit-notices.js"
import { activeExcept, decidersOf, mayDecide, notify, ownerOf } from "./notify.js"
import { releaseTask, withdrawIfUnseen } from "./owner-mail.js"
import { requireCanManageTask } from "./permissions.js"
import { endReservationsOf } from "./reservations.js"
import { describeKept, staysWithOwner } from "./resting-owners.js"
import { formatTaskId, listTasks, requireTask, type StoredTask, updateTask } from "./tasks.js"

/** `owner` is null to remove the owner, and undefined to keep it. Returns notes for the editor. */
export async function editTask(
  call: WriteCall,
  task: StoredTask,
  edits: Editable,
  owner: Teammate | null | undefined,
): Promise<string[]> {
  const { tx, speaker, settings } = call
  requireCanManageTask(call, task, "change")
  if (edits.text) checkSize("the request", edits.text, null, settings.limits)
  if (edits.after) await checkDependencies(tx, task.number, edits.after)
  const text = edits.text ?? (task.text === task.title ? (edits.title ?? task.text) : task.text)
  const wanted = { ...edits, text, after: [...new Set(edits.after ?? task.after)] }
  const fields = EDITABLE_FIELDS.filter(
    (field) => field in wanted && JSON.stringify(wanted[field]) !== JSON.stringify(task[field]),
  )
  const written = fields.filter((field) => field === "title" || field === "text" || field === "intent")
  const edited = await updateTask(tx, task, { ...wanted, authors: withAuthor(task, speaker, written) })
  tx.emit(taskEdited, { actor: speaker }, { task: formatTaskId(task), fields })

  const notes = await reportRemovedDependencies(call, task, edited)
  if (owner !== undefined && !(await staysWithOwner(call, edited, owner))) await reassign(call, edited, owner)
  else if (task.owner !== null) {
    if (owner && owner.id !== task.owner) notes.push(describeKept(call, owner, task))
    if (fields.includes("after")) notes.push(...(await stopIfTooEarly(call, edited)))
    if (fields.includes("text") && task.owner !== speaker.id) notes.push(...(await reopenIfChecking(call, task.number)))
    notes.push(...(await notifyOfEdit(call, await requireTask(tx, task.number), fields)))
  }
  await updateReadiness(call, speaker, task)
  return notes
}

/** The work that is being checked answers the old request. */
async function reopenIfChecking({ tx }: WriteCall, number: number): Promise<string[]> {
  const task = await requireTask(tx, number)
  if (task.block?.formerState === "checking") await updateTask(tx, task, activeFields(task))
  if (task.state !== "checking") return []
  await updateTask(tx, task, { state: "active" })
  return [`${formatTaskId(task)} was being checked, and is active again.`]
}

async function reassign(call: WriteCall, task: StoredTask, owner: Teammate | null): Promise<void> {
  const { tx, speaker } = call
  const news = owner ? quoting`given ${quoteTitle(task)} to ${owner.name}` : quoting`taken ${quoteTitle(task)} back`
  await releaseTask(call, task, speaker, quoting`${speaker.name} has ${news}.`)
  const assigned = await assign(call, await updateTask(tx, task, { handoff: null }), owner, speaker)
  if (!owner && !mayDecide(speaker, task)) {
    const text = quoting`${quoteTitle(task)} has no owner now, since ${speaker.name} has dropped it.`
    await notify(call, decidersOf(call, task, speaker), task, text)
  }
  // A blocked task is reassigned so that the new owner deals with the block, so that owner is told at once.
  if (assigned.block) await sendAssignment(call, assigned, speaker)
}

/** An owner may remove its own task's dependencies, but whoever decides about the task is told. */
async function reportRemovedDependencies(call: WriteCall, before: StoredTask, task: StoredTask): Promise<string[]> {
  const { tx, speaker } = call
  const still = (await unmetDependencies(tx, task.after)).map(formatTaskId)
  const dropped = (await unmetDependencies(tx, before.after)).map(formatTaskId).filter((id) => !still.includes(id))
  if (dropped.length === 0) return []
  const news = `no longer waits for ${listed(dropped)}`
  const text = quoting`${quoteTitle(task)} ${news}, by ${speaker.name}'s edit.`
  if (!mayDecide(speaker, task)) await notify(call, decidersOf(call, task, speaker), task, text)
  return [`${formatTaskId(task)} ${news}.`]
}

/** A task that now comes after unfinished ones goes back to waiting, even if it was claimed. */
async function stopIfTooEarly(call: WriteCall, task: StoredTask): Promise<string[]> {
  const { tx, speaker } = call
  const owner = ownerOf(call, task)
  const ids = listTasks(await unmetDependencies(tx, task.after))
  if (!ids || !owner || task.claimedAt === null) return []
  await endReservationsOf(call, task)
  const assignment = { by: task.assignment?.by ?? speaker.id, at: tx.now, isTold: false, message: null }
  await withdrawIfUnseen(call, task.assignment?.message, speaker)
  await updateTask(tx, task, { ...unclaimedFields(task), assignment })
  const text = quoting`Stop work on ${quoteTitle(task)}: ${speaker.name} has put it after ${ids}. You will be sent it again when it can start.`
  await notify(call, activeExcept([owner], speaker), task, text)
  const consequence = owner.id === speaker.id ? "stop work on it" : `${owner.name} has been asked to stop`
  return [`${formatTaskId(task)} waits for ${ids} now, so ${consequence}.`]
}
