import { taskEdited } from "../../contract/events/work.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { worded } from "../mail/quotes.js"
import type { Command } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { assign, startWhatIsReady, tellOwner, unclaimed } from "./assignment.js"
import { titleOf, writtenBy } from "./authorship.js"
import { type Editable, release } from "./board.js"
import { checkOrder, unclearedAmong } from "./dependencies.js"
import { FIELDS, tellOfChange } from "./edit-news.js"
import { decidersOf, except, mayDecide, tell } from "./notify.js"
import { withdrawIfUnseen } from "./owner-mail.js"
import { requireSayOverTask } from "./permissions.js"
import { endReservationsOf } from "./reservations.js"
import { changeTask, idOf, requireTask, type StoredTask } from "./tasks.js"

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
  if (!owner && !mayDecide(speaker, task)) {
    const text = worded`${titleOf(task)} has no owner now, since ${speaker.name} has dropped it.`
    await tell(call, decidersOf(call, task, speaker), task, text)
  }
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
