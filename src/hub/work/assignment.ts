import { taskAssigned } from "../../contract/events/work.js"
import { quoting } from "../mail/quotes.js"
import type { WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { describeBlock, quoteTitle } from "./authorship.js"
import { codeBriefing } from "./code/telling.js"
import { waitingFor } from "./dependencies.js"
import { activeExcept, decidersOf, mayDecide, notify, ownerOf, predictRefusal, sendOnBehalf } from "./notify.js"
import { withdrawAll } from "./owner-mail.js"
import { assignmentMessage } from "./request-message.js"
import { redirectTask, standInForTask } from "./resting-owners.js"
import { findUnfinished, formatTaskId, listTasks, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
import { announceOwner } from "./triggers.js"

// The Assignment Rule: an owner gets one wake, which carries the task, at the moment that the task can start.

export async function assign(
  context: WriteContext,
  task: StoredTask,
  intended: Teammate | null,
  by: Teammate,
): Promise<StoredTask> {
  const { tx } = context
  const standIn = intended && (await redirectTask(context, task, intended, by))
  const owner = standIn ?? intended
  const assignment = owner && {
    by: by.id,
    at: tx.now,
    isTold: false,
    message: null,
    ...(standIn && intended && { insteadOf: intended.id }),
  }
  const assigned = await updateTask(tx, task, { ...unclaimedFields(task), owner: owner?.id ?? null, assignment })
  tx.emit(taskAssigned, { actor: by }, { task: formatTaskId(task), to: owner?.name ?? null })
  if (owner) await announceOwner(context, assigned, owner, by)
  return assigned
}

/** The fields to reset when a task changes hands. A block stays until someone lifts it. */
export function unclaimedFields({ block }: StoredTask): Partial<StoredTask> {
  const blank = { readySince: null, claimedAt: null, nudge: null, lastChange: null }
  return block ? { ...blank, state: "blocked", block: { ...block, formerState: "open" } } : { ...blank, state: "open" }
}

/** A blocked task stays blocked, and becomes active when it is unblocked. */
export function activeFields({ block }: StoredTask): Partial<StoredTask> {
  return block ? { block: { ...block, formerState: "active" } } : { state: "active" }
}

/** Marks which open tasks can start, or checks `only` one. Returns the newly ready, whose owners have been sent them. */
export async function updateReadiness(
  context: WriteContext,
  actor: Teammate | null,
  only?: StoredTask,
): Promise<StoredTask[]> {
  const { tx } = context
  const ready: StoredTask[] = []
  for (const task of only ? [await findUnfinished(tx, only.number)] : await unfinishedTasks(tx)) {
    if (task?.state !== "open") continue
    if ((await waitingFor(tx, task)).length > 0) await markNotReady(context, task, actor)
    else if (task.readySince === null) {
      await redirectIfResting(context, task)
      ready.push(await sendAssignment(context, await updateTask(tx, task, { readySince: tx.now }), actor))
    }
  }
  return ready
}

/** Notes for the caller whose change made these tasks ready. */
export function describeNewlyReady(context: WriteContext, ready: readonly StoredTask[]): string[] {
  if (ready.length === 0) return []
  const warnings = ready.flatMap((task) => {
    const [owner, id] = [ownerOf(context, task), formatTaskId(task)]
    if (task.assignment?.refusal) return `${owner?.name} was not sent ${id}, since ${task.assignment.refusal}`
    return owner?.paused ? `${owner.name}, who has ${id}, is paused.` : []
  })
  return [`${listTasks(ready)} can start now.`, ...warnings]
}

/** The owner may have begun a rest while the task waited for others. */
async function redirectIfResting(context: WriteContext, task: StoredTask): Promise<void> {
  const [owner, { assignment }] = [ownerOf(context, task), task]
  if (!owner || !assignment || assignment.isTold || assignment.insteadOf) return
  const by = context.roster.get(assignment.by)
  if (await standInForTask(context, task, owner, by)) await assign(context, task, owner, by)
}

/** An owner that was told too early, by a handoff or before an edit, must be woken again when the task can start. */
async function markNotReady(context: WriteContext, task: StoredTask, actor: Teammate | null): Promise<void> {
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
  const { tx } = context
  const [owner, { assignment }] = [ownerOf(context, task), task]
  if (!owner || !assignment || assignment.isTold) return task
  const mail = assignmentMessage(context, task, await codeBriefing(context, task, owner))
  if (!mail) {
    const text = task.block
      ? quoting`${quoteTitle(task)} is yours. ${describeBlock(task)}`
      : quoting`Your task ${quoteTitle(task)} can start now.`
    await notify(context, activeExcept([owner], actor), task, text, { kind: "message" })
    return updateTask(tx, task, { assignment: { ...assignment, isTold: true, message: null } })
  }

  const { message, refusal } = await sendOnBehalf(context, task, mail)
  // If the assigner made this call, the receipt reports the refusal.
  if (refusal !== null && mail.from.id !== actor?.id) {
    const deciders = mayDecide(mail.from, task) ? [] : decidersOf(context, task, actor)
    const text = quoting`${owner.name} was not sent ${quoteTitle(task)}, since ${refusal} Change the task or the rule, or cancel the task.`
    await notify(context, activeExcept([mail.from, ...deciders], actor, owner), task, text)
  }
  return updateTask(tx, task, { assignment: { ...assignment, isTold: true, message, refusal: refusal ?? undefined } })
}

/** Runs when the settings change, since the rule that refused an assignment may be gone. */
export async function retryRefusedAssignments(context: WriteContext): Promise<void> {
  for (const task of await unfinishedTasks(context.tx)) {
    const { assignment } = task
    if (!assignment?.refusal || task.claimedAt !== null) continue
    const mail = assignmentMessage(context, task)
    if (mail && (await predictRefusal(context, task, mail)) === null)
      await sendAssignment(context, { ...task, assignment: { ...assignment, isTold: false } }, null)
  }
}
