import { deliveriesOf, makeQuiet } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import { type QuotingText, quoting } from "../mail/quotes.js"
import { withdrawMessage } from "../mail/withdraw.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { activeExcept, notify, ownerOf } from "./notify.js"
import { endReservationsOf } from "./reservations.js"
import { formatTaskId, isSubmitted, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

// The mail that an owner was sent about its task: whether it has been seen, and withdrawing it when outdated.

/** Whether the owner has claimed the task, or has been told of it. */
export function ownerKnowsOf({ claimedAt, assignment }: StoredTask): boolean {
  return claimedAt !== null || Boolean(assignment?.isTold && !assignment.refusal)
}

/** Returns whether anyone may have seen one of the messages. */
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

/** Returns whether the message was withdrawn. */
export async function withdrawIfUnseen(
  context: WriteContext,
  message: number | null | undefined,
  actor: Teammate | null,
): Promise<boolean> {
  if (typeof message !== "number" || !(await isUnseen(context, message))) return false
  await withdrawAll(context, [message], actor)
  return true
}

/** If an assignment is withdrawn or erased while the task stays assigned, the owner must still be told. */
export async function replaceWithdrawnAssignment(context: WriteContext, message: number): Promise<void> {
  const { tx } = context
  const task = (await unfinishedTasks(tx)).find(
    ({ assignment, lastChange }) => assignment?.message === message || lastChange?.message === message,
  )
  if (!task || task.owner === null || !(await isUnseen(context, message))) return
  const { assignment } = task
  const isAssignment = assignment?.message === message
  await updateTask(tx, task, isAssignment ? { assignment: { ...assignment, message: null } } : { lastChange: null })
  if (isAssignment && task.claimedAt !== null) return
  const text = quoting`Task ${formatTaskId(task)} ${isAssignment ? "is yours" : "has changed"}. The message that said so was withdrawn, so see the task.`
  await notify(context, activeExcept([ownerOf(context, task)]), task, text, { kind: "message" })
}

/** An owner that has claimed its task already needs no wake for the assignment. */
export async function muteAssignment(context: WriteContext, { assignment, owner }: StoredTask): Promise<void> {
  const message = assignment?.message ?? null
  if (message !== null && owner !== null) await muteIfQueued(context, message, owner)
}

/** Without a `reader`, for all its recipients. */
export async function muteIfQueued({ tx }: WriteContext, message: number, reader?: number): Promise<void> {
  for (const { recipient, state, mode } of await deliveriesOf(tx, message))
    if ((reader ?? recipient) === recipient && state === "queued" && mode === "wake")
      await makeQuiet(tx, { message, recipient })
}

/** Takes the task from its owner, and ends its reservations. An owner that never saw the assignment isn't told. */
export async function releaseTask(
  context: WriteContext,
  task: StoredTask,
  actor: Teammate | null,
  news: QuotingText,
): Promise<void> {
  const offers = [task.assignment?.message, task.handoff?.isAccepted ? null : task.handoff?.message]
  // The owner claimed the task, or got a system notice. A creator is told what becomes of its task anyway.
  const hadNoOffer = ownerKnowsOf(task) && task.owner !== task.creator && offers.every((offer) => !offer)
  await withdrawIfUnseen(context, task.lastChange?.message, actor)
  const knowsOfIt =
    task.claimedAt !== null || (await withdrawAll(context, offers, actor)) || task.state === "blocked" || hadNoOffer
  // An owner that has finished the task has no work to stop.
  const mode = isSubmitted(task) ? "quiet" : undefined
  if (knowsOfIt) await notify(context, activeExcept([ownerOf(context, task)], actor), task, news, { mode })
  await endReservationsOf(context, task)
}
