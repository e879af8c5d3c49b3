import { taskAssigned } from "../../contract/events/work.js"
import { listed } from "../../core/text.js"
import { worded } from "../mail/quotes.js"
import type { Change } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { titleOf } from "./authorship.js"
import { standInOn, takeOverFor } from "./covering.js"
import { comesAfter, unclearedAmong } from "./dependencies.js"
import { decidersOf, except, foreseeRefusal, mayDecide, tell, writeFor } from "./notify.js"
import { withdrawAll } from "./owner-mail.js"
import { assignmentOf, describeBlock } from "./request-message.js"
import { changeTask, idOf, type StoredTask, unfinishedTasks } from "./tasks.js"
import { announceOwner } from "./triggers.js"

// Assigning is the signal: one wake, carrying the task, when the task can start.

export async function assign(
  change: Change,
  task: StoredTask,
  meant: Teammate | null,
  by: Teammate,
): Promise<StoredTask> {
  const { tx } = change
  const standIn = meant && (await takeOverFor(change, task, meant, by))
  const owner = standIn ?? meant
  const assignment = owner && {
    by: by.id,
    at: tx.now,
    isTold: false,
    message: null,
    ...(standIn && meant && { insteadOf: meant.id }),
  }
  const assigned = await changeTask(tx, task, { ...unclaimed(task), owner: owner?.id ?? null, assignment })
  tx.emit(taskAssigned, { actor: by }, { task: idOf(task), to: owner?.name ?? null })
  if (owner) await announceOwner(change, assigned, owner, by)
  return assigned
}

/** What a task goes back to when it changes hands. A block stays until someone lifts it. */
export function unclaimed({ block }: StoredTask): Partial<StoredTask> {
  const blank = { readySince: null, claimedAt: null, nudge: null, lastChange: null }
  return block ? { ...blank, state: "blocked", block: { ...block, formerState: "open" } } : { ...blank, state: "open" }
}

/** Notes which open tasks can start now, and tells their owners. Returns those tasks. */
export async function startWhatIsReady(
  change: Change,
  actor: Teammate | null,
  among?: (task: StoredTask) => boolean,
): Promise<StoredTask[]> {
  const { tx } = change
  const started: StoredTask[] = []
  for (const task of await unfinishedTasks(tx)) {
    if (task.state !== "open" || among?.(task) === false) continue
    const isReady = (await unclearedAmong(tx, comesAfter(task))).length === 0
    if (!isReady) await holdBack(change, task, actor)
    else if (task.readySince === null)
      started.push(
        await tellOwner(
          change,
          await changeTask(tx, await withOwnerAwake(change, task), { readySince: tx.now }),
          actor,
        ),
      )
  }
  return started
}

/** For the one whose call let these tasks start. */
export function describeStarted({ roster }: Change, started: readonly StoredTask[]): string[] {
  if (started.length === 0) return []
  const hindrances = started.flatMap((task) => {
    const owner = task.owner === null ? null : roster.get(task.owner)
    if (task.assignment?.refusal) return `${owner?.name} was not sent ${idOf(task)}, since ${task.assignment.refusal}`
    return owner?.paused ? `${owner.name}, who has ${idOf(task)}, is paused.` : []
  })
  return [`${listed(started.map(idOf))} can start now.`, ...hindrances]
}

/** Its owner may have gone to rest while the task waited for others. */
async function withOwnerAwake(change: Change, task: StoredTask): Promise<StoredTask> {
  const { roster } = change
  if (task.owner === null || !task.assignment || task.assignment.isTold || task.assignment.insteadOf) return task
  const [owner, by] = [roster.get(task.owner), roster.get(task.assignment.by)]
  return (await standInOn(change, task, owner, by)) ? assign(change, task, owner, by) : task
}

/** An owner that was told too early, by a handoff or before an edit, is still owed its wake when the task can start. */
async function holdBack(change: Change, task: StoredTask, actor: Teammate | null): Promise<void> {
  const { assignment, readySince } = task
  if (readySince === null && !assignment?.isTold) return
  await withdrawAll(change, [assignment?.message], actor)
  await changeTask(change.tx, task, {
    readySince: null,
    nudge: null,
    assignment: assignment && { ...assignment, isTold: false, message: null, refusal: undefined },
  })
}

export async function tellOwner(change: Change, task: StoredTask, actor: Teammate | null): Promise<StoredTask> {
  const { tx, roster } = change
  const { assignment } = task
  if (task.owner === null || !assignment || assignment.isTold) return task
  const owner = roster.get(task.owner)
  const letter = assignmentOf(change, task)
  if (!letter) {
    const text = task.block
      ? worded`${titleOf(task)} is yours. ${describeBlock(task)}`
      : worded`Your task ${titleOf(task)} can start now.`
    await tell(change, except([owner], actor), task, text, { kind: "message" })
    return changeTask(tx, task, { assignment: { ...assignment, isTold: true, message: null } })
  }

  const { message, refusal } = await writeFor(change, task, letter)
  // An assigner whose own call this is reads it in the receipt.
  if (refusal !== null && letter.from.id !== actor?.id) {
    const deciders = mayDecide(letter.from, task) ? [] : decidersOf(change, task, actor)
    const text = worded`${owner.name} was not sent ${titleOf(task)}, since ${refusal} Change the task or the rule, or cancel the task.`
    await tell(change, except([letter.from, ...deciders], actor, owner), task, text)
  }
  return changeTask(tx, task, { assignment: { ...assignment, isTold: true, message, refusal: refusal ?? undefined } })
}

/** For when the rules have changed. */
export async function retryRefusedAssignments(change: Change): Promise<void> {
  for (const task of await unfinishedTasks(change.tx)) {
    const { assignment } = task
    if (!assignment?.refusal || task.claimedAt !== null) continue
    const letter = assignmentOf(change, task)
    if (letter && (await foreseeRefusal(change, task, letter)) === null)
      await tellOwner(change, { ...task, assignment: { ...assignment, isTold: false } }, null)
  }
}
