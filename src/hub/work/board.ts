import { tookInitiative } from "../../contract/events/character.js"
import { taskAdded, taskClaimed } from "../../contract/events/work.js"
import { rankOf } from "../../contract/kinds.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { type Wording, worded } from "../mail/quotes.js"
import type { Change, Command, Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { assign, startWhatIsReady } from "./assignment.js"
import { blockerOf, titleOf, writtenBy } from "./authorship.js"
import { deadEndsAmong, describeDeadEnd } from "./dead-ends.js"
import { checkOrder, unclearedAmong } from "./dependencies.js"
import { acceptHandoff } from "./handoff.js"
import { quietenAssignment, takeFromOwner } from "./owner-mail.js"
import { endReservationsOf } from "./reservations.js"
import { changeTask, idOf, insertTask, requireTask, type StoredTask, unfinishedTasks } from "./tasks.js"
import { announceOwner } from "./triggers.js"

// Putting tasks on the board, and taking them up.

export type Editable = Partial<Pick<StoredTask, "title" | "text" | "after" | "priority" | "complexity" | "intent">>
type NewTask = Editable & Pick<StoredTask, "title"> & Partial<Pick<StoredTask, "reviews" | "revises" | "authors">>

const BLANK = {
  state: "open",
  owner: null,
  priority: "normal",
  complexity: "medium",
  intent: null,
  after: [],
  reviews: null,
  revises: null,
  rejectedBy: [],
  assignment: null,
  readySince: null,
  claimedAt: null,
  nudge: null,
  handoff: null,
  block: null,
  result: null,
  data: null,
  verdict: null,
  isSettled: false,
  finishedAt: null,
} as const

/** `creator` differs from `by` for a revision, which belongs to whoever asked for the work. */
export async function addTask(
  change: Change,
  given: NewTask,
  { owner, by, creator = by }: { owner: Teammate | null; by: Teammate; creator?: Teammate },
) {
  const { tx, settings } = change
  const { title, text = title, after = [], reviews = null } = given
  checkSize("the request", text, null, settings.limits)
  await checkOrder(tx, null, reviews === null ? after : [...after, reviews])
  const task = await insertTask(tx, {
    ...BLANK,
    authors: writtenBy({}, by, ["title", "text", "intent"]),
    ...given,
    text,
    after: [...new Set(after)],
    creator: creator.id,
    createdAt: tx.now,
  })
  tx.emit(taskAdded, { actor: by }, { task: idOf(task) })
  if (owner) await assign(change, task, owner, by)
  await startWhatIsReady(change, by, ({ number }) => number === task.number)
  return task
}

export async function claimTask(call: Command, task: StoredTask): Promise<StoredTask> {
  const { tx, roster, speaker } = call
  const id = idOf(task)
  if (task.owner !== null && task.owner !== speaker.id) {
    const how = task.state === "open" ? "is assigned to" : "was claimed by"
    throw new EarshotError(
      "conflict",
      `${id} ${how} ${roster.get(task.owner).name}.`,
      "Claiming with no id takes the next free task.",
    )
  }
  if (task.state === "active") return task
  // Claiming accepts a handoff, also that of a blocked task, which then stays blocked.
  if (task.block && task.handoff?.isAccepted !== false)
    throw new EarshotError("conflict", `${id} is blocked: ${blockerOf(task).text}`, "Unblock it first.")
  const uncleared = await unclearedAmong(tx, task.after)
  if (uncleared.length > 0) {
    const which = uncleared.map((earlier) => `${idOf(earlier)} (${earlier.verdict ?? earlier.state})`)
    const [deadEnd] = await deadEndsAmong(tx, uncleared)
    const promise = task.owner === null ? undefined : "You will be woken when it can."
    throw new EarshotError(
      "conflict",
      `${id} can't start yet: it comes after ${listed(which)}.`,
      deadEnd ? describeDeadEnd(deadEnd, [task]) : promise,
    )
  }

  await quietenAssignment(call, task)
  const claimed = await changeTask(tx, task, {
    ...(task.block ? { block: { ...task.block, formerState: "active" } } : { state: "active" }),
    owner: speaker.id,
    claimedAt: tx.now,
    nudge: null,
  })
  tx.emit(taskClaimed, { actor: speaker }, { task: id })
  if (task.owner === null) await announceOwner(call, claimed, speaker, speaker)
  if (task.owner === null && task.nudge?.member !== speaker.id)
    tx.emit(tookInitiative, {}, { memberId: speaker.id, ...worded`claimed ${titleOf(task)}` })
  return acceptHandoff(call, claimed)
}

export function mostPressingFirst(a: StoredTask, b: StoredTask): number {
  return rankOf(a.priority) - rankOf(b.priority) || a.number - b.number
}

/** Nobody is offered the review of their own work. */
export async function couldTake({ tx }: Context, member: Teammate, task: StoredTask): Promise<boolean> {
  if (task.state !== "open" || task.readySince === null) return false
  if (task.owner !== null) return task.owner === member.id
  return task.reviews === null || (await requireTask(tx, task.reviews)).owner !== member.id
}

export async function nextTaskFor(call: Command): Promise<StoredTask> {
  const ownFirst = (a: StoredTask, b: StoredTask) =>
    Number(a.owner === null) - Number(b.owner === null) || mostPressingFirst(a, b)
  for (const task of (await unfinishedTasks(call.tx)).sort(ownFirst))
    if (await couldTake(call, call.speaker, task)) return task
  throw new EarshotError(
    "not_found",
    `there is no task that ${call.speaker.name} could start now.`,
    "An assignment wakes its owner, so there is no need to ask again.",
  )
}

/** Ends everything that tied the task to its owner. */
export async function release(change: Change, task: StoredTask, actor: Teammate | null, news: Wording): Promise<void> {
  await takeFromOwner(change, task, actor, news)
  await endReservationsOf(change, task)
}
