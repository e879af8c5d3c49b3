import { taskAssigned } from "../../contract/events/work.js"
import { listed } from "../../core/text.js"
import { quoting } from "../mail/quotes.js"
import type { WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { quoteTitle } from "./authorship.js"
import { dependenciesOf, unmetDependencies } from "./dependencies.js"
import { activeExcept, decidersOf, mayDecide, notify, predictRefusal, sendOnBehalf } from "./notify.js"
import { withdrawAll } from "./owner-mail.js"
import { assignmentMessage, describeBlock } from "./request-message.js"
import { redirectTask, standInForTask } from "./resting-owners.js"
import { formatTaskId, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
import { announceOwner } from "./triggers.js"

// Assigning is the signal: one wake, carrying the task, when the task can start.

export async function assign(
  context: WriteContext,
  task: StoredTask,
  meant: Teammate | null,
  by: Teammate,
): Promise<StoredTask> {
  const { tx } = context
  const standIn = meant && (await redirectTask(context, task, meant, by))
  const owner = standIn ?? meant
  const assignment = owner && {
    by: by.id,
    at: tx.now,
    isTold: false,
    message: null,
    ...(standIn && meant && { insteadOf: meant.id }),
  }
  const assigned = await updateTask(tx, task, { ...unclaimedFields(task), owner: owner?.id ?? null, assignment })
  tx.emit(taskAssigned, { actor: by }, { task: formatTaskId(task), to: owner?.name ?? null })
  if (owner) await announceOwner(context, assigned, owner, by)
  return assigned
}

/** What a task goes back to when it changes hands. A block stays until someone lifts it. */
export function unclaimedFields({ block }: StoredTask): Partial<StoredTask> {
  const blank = { readySince: null, claimedAt: null, nudge: null, lastChange: null }
  return block ? { ...blank, state: "blocked", block: { ...block, formerState: "open" } } : { ...blank, state: "open" }
}

/** Notes which open tasks can start now, and tells their owners. Returns those tasks. */
export async function updateReadiness(
  context: WriteContext,
  actor: Teammate | null,
  among?: (task: StoredTask) => boolean,
): Promise<StoredTask[]> {
  const { tx } = context
  const started: StoredTask[] = []
  for (const task of await unfinishedTasks(tx)) {
    if (task.state !== "open" || among?.(task) === false) continue
    const isReady = (await unmetDependencies(tx, dependenciesOf(task))).length === 0
    if (!isReady) await holdBack(context, task, actor)
    else if (task.readySince === null)
      started.push(
        await sendAssignment(
          context,
          await updateTask(tx, await withOwnerAwake(context, task), { readySince: tx.now }),
          actor,
        ),
      )
  }
  return started
}

/** For the one whose call let these tasks start. */
export function describeNewlyReady({ roster }: WriteContext, started: readonly StoredTask[]): string[] {
  if (started.length === 0) return []
  const hindrances = started.flatMap((task) => {
    const owner = task.owner === null ? null : roster.get(task.owner)
    if (task.assignment?.refusal)
      return `${owner?.name} was not sent ${formatTaskId(task)}, since ${task.assignment.refusal}`
    return owner?.paused ? `${owner.name}, who has ${formatTaskId(task)}, is paused.` : []
  })
  return [`${listed(started.map(formatTaskId))} can start now.`, ...hindrances]
}

/** Its owner may have gone to rest while the task waited for others. */
async function withOwnerAwake(context: WriteContext, task: StoredTask): Promise<StoredTask> {
  const { roster } = context
  if (task.owner === null || !task.assignment || task.assignment.isTold || task.assignment.insteadOf) return task
  const [owner, by] = [roster.get(task.owner), roster.get(task.assignment.by)]
  return (await standInForTask(context, task, owner, by)) ? assign(context, task, owner, by) : task
}

/** An owner that was told too early, by a handoff or before an edit, is still owed its wake when the task can start. */
async function holdBack(context: WriteContext, task: StoredTask, actor: Teammate | null): Promise<void> {
  const { assignment, readySince } = task
  if (readySince === null && !assignment?.isTold) return
  await withdrawAll(context, [assignment?.message], actor)
  await updateTask(context.tx, task, {
    readySince: null,
    nudge: null,
    assignment: assignment && { ...assignment, isTold: false, message: null, refusal: undefined },
  })
}

export async function sendAssignment(
  context: WriteContext,
  task: StoredTask,
  actor: Teammate | null,
): Promise<StoredTask> {
  const { tx, roster } = context
  const { assignment } = task
  if (task.owner === null || !assignment || assignment.isTold) return task
  const owner = roster.get(task.owner)
  const letter = assignmentMessage(context, task)
  if (!letter) {
    const text = task.block
      ? quoting`${quoteTitle(task)} is yours. ${describeBlock(task)}`
      : quoting`Your task ${quoteTitle(task)} can start now.`
    await notify(context, activeExcept([owner], actor), task, text, { kind: "message" })
    return updateTask(tx, task, { assignment: { ...assignment, isTold: true, message: null } })
  }

  const { message, refusal } = await sendOnBehalf(context, task, letter)
  // An assigner whose own call this is reads it in the receipt.
  if (refusal !== null && letter.from.id !== actor?.id) {
    const deciders = mayDecide(letter.from, task) ? [] : decidersOf(context, task, actor)
    const text = quoting`${owner.name} was not sent ${quoteTitle(task)}, since ${refusal} Change the task or the rule, or cancel the task.`
    await notify(context, activeExcept([letter.from, ...deciders], actor, owner), task, text)
  }
  return updateTask(tx, task, { assignment: { ...assignment, isTold: true, message, refusal: refusal ?? undefined } })
}

/** For when the rules have changed. */
export async function retryRefusedAssignments(context: WriteContext): Promise<void> {
  for (const task of await unfinishedTasks(context.tx)) {
    const { assignment } = task
    if (!assignment?.refusal || task.claimedAt !== null) continue
    const letter = assignmentMessage(context, task)
    if (letter && (await predictRefusal(context, task, letter)) === null)
      await sendAssignment(context, { ...task, assignment: { ...assignment, isTold: false } }, null)
  }
}
