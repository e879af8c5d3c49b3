import { oneLine } from "../core/text.js"
import { deliveriesOf, makeQuiet } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import { withdrawMessage } from "../mail/withdraw.js"
import type { Change } from "../team/context.js"
import { type Teammate, THE_HUB } from "../team/teammate.js"
import { standInOn, takeOverFor } from "./covering.js"
import { comesAfter, unclearedAmong } from "./dependencies.js"
import { taskAssigned } from "./events.schema.js"
import { changeTask, idOf, type StoredTask, unfinishedTasks } from "./tasks.js"
import { except, nameOf, tell, writeFor } from "./telling.js"
import { announceOwner } from "./triggers.js"

// Assigning is the signal: one wake, carrying the task, when the task can start.

const LONGEST_INLINE_REQUEST = 400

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
  const assigned = await changeTask(tx, task, { ...UNCLAIMED, owner: owner?.id ?? null, assignment })
  tx.emit(taskAssigned, { actor: by }, { task: idOf(task), to: owner?.name ?? null })
  if (owner) await announceOwner(change, assigned, owner, by)
  return assigned
}

/** What a task goes back to when it changes hands. */
export const UNCLAIMED = { state: "open", readySince: null, claimedAt: null, nudge: null, block: null } as const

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
    assignment: assignment && { ...assignment, isTold: false, message: null },
  })
}

/** Returns whether anyone may have seen one of them. */
async function withdrawAll(
  change: Change,
  messages: (number | null | undefined)[],
  actor: Teammate | null,
): Promise<boolean> {
  let wasSeen = false
  for (const seq of messages.filter((message) => typeof message === "number")) {
    const readers = await withdrawMessage(change, await loadMessage(change.tx, seq), actor ?? THE_HUB)
    wasSeen ||= readers.length > 0
  }
  return wasSeen
}

async function tellOwner(change: Change, task: StoredTask, actor: Teammate | null): Promise<StoredTask> {
  const { tx, roster } = change
  const { assignment } = task
  if (task.owner === null || !assignment || assignment.isTold) return task
  const [owner, assigner] = [roster.get(task.owner), roster.get(assignment.by)]
  let message: number | null = null
  if (assigner.id !== owner.id && !assigner.retired) {
    const receipt = await writeFor(change, task, {
      from: assigner,
      to: [owner],
      kind: "message",
      priority: task.priority,
      ...assignmentOf(task, assignment.insteadOf ? roster.get(assignment.insteadOf) : null),
    })
    message = receipt?.event ?? null
  } else await tell(change, except([owner], actor), task, `Your task ${nameOf(task)} can start now.`, "message")
  return changeTask(tx, task, { assignment: { ...assignment, isTold: true, message } })
}

/** One line. A request that doesn't fit on it goes along whole, as data. */
function assignmentOf(task: StoredTask, resting: Teammate | null): { text: string; data?: unknown } {
  const what = task.reviews === null ? "Task" : `A review of ${idOf(task.reviews)}, task`
  const line = `${what} ${idOf(task)} is yours${resting ? `, since ${resting.name} is resting` : ""}: ${task.title}`
  if (task.text === task.title) return { text: line }
  const fits = task.text.length <= LONGEST_INLINE_REQUEST && !task.text.trim().includes("\n")
  return fits
    ? { text: `${line.replace(/\.$/, "")}. ${oneLine(task.text)}` }
    : { text: line, data: { request: task.text } }
}

/** An owner that has found its task by itself needs no wake for it. */
export async function quietenAssignment({ tx }: Change, { assignment, owner }: StoredTask): Promise<void> {
  const message = assignment?.message ?? null
  if (message === null || owner === null) return
  const theirs = (await deliveriesOf(tx, message)).find(({ recipient }) => recipient === owner)
  if (theirs?.state === "queued" && theirs.mode === "wake") await makeQuiet(tx, { message, recipient: owner })
}

/** The task is no longer its owner's. One that never saw the assignment needn't hear of it at all. */
export async function takeFromOwner(
  change: Change,
  task: StoredTask,
  actor: Teammate | null,
  news: string,
): Promise<void> {
  const { roster } = change
  const offers = [task.assignment?.message, task.handoff?.isAccepted ? null : task.handoff?.message]
  // It took the task itself, or heard of it from the hub. A creator hears what becomes of its task anyway.
  const hadNoOffer = task.assignment?.isTold && task.owner !== task.creator && offers.every((offer) => !offer)
  const knowsOfIt =
    task.claimedAt !== null || (await withdrawAll(change, offers, actor)) || task.state === "blocked" || hadNoOffer
  if (task.owner !== null && knowsOfIt) await tell(change, except([roster.get(task.owner)], actor), task, news)
}
