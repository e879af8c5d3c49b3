import { deliveriesOf, makeQuiet } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import { type QuotingText, quoting } from "../mail/quotes.js"
import { withdrawMessage } from "../mail/withdraw.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { activeExcept, notify } from "./notify.js"
import { formatTaskId, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

// What an owner has been sent about its task: whether it has seen that, and taking it back once it is out of date.

/** Whether its owner has taken it, or has been sent word of it. */
export function ownerKnowsOf({ claimedAt, assignment }: StoredTask): boolean {
  return claimedAt !== null || Boolean(assignment?.isTold && !assignment.refusal)
}

/** Returns whether anyone may have seen one of them. */
export async function withdrawAll(
  context: WriteContext,
  messages: (number | null | undefined)[],
  actor: Teammate | null,
): Promise<boolean> {
  let wasSeen = false
  for (const seq of messages.filter((message) => typeof message === "number")) {
    const readers = await withdrawMessage(context, await loadMessage(context.tx, seq), actor ?? SYSTEM_MEMBER)
    wasSeen ||= readers.length > 0
  }
  return wasSeen
}

export async function isUnseen({ tx }: WriteContext, message: number): Promise<boolean> {
  const deliveries = (await deliveriesOf(tx, message)).filter(({ copied }) => !copied)
  return (
    deliveries.length > 0 &&
    deliveries.every(({ attempts, state }) => attempts === 0 && (state === "queued" || state === "withdrawn"))
  )
}

/** Returns whether it was unseen. */
export async function withdrawIfUnseen(
  context: WriteContext,
  message: number | null | undefined,
  actor: Teammate | null,
): Promise<boolean> {
  if (typeof message !== "number" || !(await isUnseen(context, message))) return false
  await withdrawAll(context, [message], actor)
  return true
}

/** Its sender may withdraw an assignment, or have it erased, and the task is still its owner's. */
export async function replaceWithdrawnAssignment(context: WriteContext, message: number): Promise<void> {
  const { tx, roster } = context
  const task = (await unfinishedTasks(tx)).find(
    ({ assignment, lastChange }) => assignment?.message === message || lastChange?.message === message,
  )
  if (!task || task.owner === null || !(await isUnseen(context, message))) return
  const { assignment } = task
  const isAssignment = assignment?.message === message
  await updateTask(tx, task, isAssignment ? { assignment: { ...assignment, message: null } } : { lastChange: null })
  if (isAssignment && task.claimedAt !== null) return
  const text = quoting`Task ${formatTaskId(task)} ${isAssignment ? "is yours" : "has changed"}. The message that said so was withdrawn, so see the task.`
  await notify(context, activeExcept([roster.get(task.owner)]), task, text, { kind: "message" })
}

/** An owner that has found its task by itself needs no wake for it. */
export async function quietenAssignment({ tx }: WriteContext, { assignment, owner }: StoredTask): Promise<void> {
  const message = assignment?.message ?? null
  if (message === null || owner === null) return
  const theirs = (await deliveriesOf(tx, message)).find(({ recipient }) => recipient === owner)
  if (theirs?.state === "queued" && theirs.mode === "wake") await makeQuiet(tx, { message, recipient: owner })
}

/** The task is no longer its owner's. One that never saw the assignment needn't hear of it at all. */
export async function takeFromOwner(
  context: WriteContext,
  task: StoredTask,
  actor: Teammate | null,
  news: QuotingText,
): Promise<void> {
  const { roster } = context
  const offers = [task.assignment?.message, task.handoff?.isAccepted ? null : task.handoff?.message]
  // It took the task itself, or heard of it from the hub. A creator hears what becomes of its task anyway.
  const hadNoOffer = ownerKnowsOf(task) && task.owner !== task.creator && offers.every((offer) => !offer)
  await withdrawIfUnseen(context, task.lastChange?.message, actor)
  const knowsOfIt =
    task.claimedAt !== null || (await withdrawAll(context, offers, actor)) || task.state === "blocked" || hadNoOffer
  if (task.owner !== null && knowsOfIt) await notify(context, activeExcept([roster.get(task.owner)], actor), task, news)
}
