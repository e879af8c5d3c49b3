import { memberTookInitiative } from "../../contract/events/character.js"
import { taskAdded, taskClaimed } from "../../contract/events/work.js"
import { priorityRank } from "../../contract/kinds.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { type QuotingText, quoting } from "../mail/quotes.js"
import type { Context, WriteCall, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { assign, updateReadiness } from "./assignment.js"
import { quoteBlockReason, quoteTitle, withAuthor } from "./authorship.js"
import { deadEndsAmong, describeDeadEnd } from "./dead-ends.js"
import { checkDependencies, unmetDependencies } from "./dependencies.js"
import { acceptHandoff } from "./handoff.js"
import { quietenAssignment, takeFromOwner } from "./owner-mail.js"
import { endReservationsOf } from "./reservations.js"
import { formatTaskId, insertTask, requireTask, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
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
  context: WriteContext,
  given: NewTask,
  { owner, by, creator = by }: { owner: Teammate | null; by: Teammate; creator?: Teammate },
) {
  const { tx, settings } = context
  const { title, text = title, after = [], reviews = null } = given
  checkSize("the request", text, null, settings.limits)
  await checkDependencies(tx, null, reviews === null ? after : [...after, reviews])
  const task = await insertTask(tx, {
    ...BLANK,
    authors: withAuthor({}, by, ["title", "text", "intent"]),
    ...given,
    text,
    after: [...new Set(after)],
    creator: creator.id,
    createdAt: tx.now,
  })
  tx.emit(taskAdded, { actor: by }, { task: formatTaskId(task) })
  if (owner) await assign(context, task, owner, by)
  await updateReadiness(context, by, ({ number }) => number === task.number)
  return task
}

export async function claimTask(call: WriteCall, task: StoredTask): Promise<StoredTask> {
  const { tx, roster, speaker } = call
  const id = formatTaskId(task)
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
    throw new EarshotError("conflict", `${id} is blocked: ${quoteBlockReason(task).text}`, "Unblock it first.")
  const uncleared = await unmetDependencies(tx, task.after)
  if (uncleared.length > 0) {
    const which = uncleared.map((earlier) => `${formatTaskId(earlier)} (${earlier.verdict ?? earlier.state})`)
    const [deadEnd] = await deadEndsAmong(tx, uncleared)
    const promise = task.owner === null ? undefined : "You will be woken when it can."
    throw new EarshotError(
      "conflict",
      `${id} can't start yet: it comes after ${listed(which)}.`,
      deadEnd ? describeDeadEnd(deadEnd, [task]) : promise,
    )
  }

  await quietenAssignment(call, task)
  const claimed = await updateTask(tx, task, {
    ...(task.block ? { block: { ...task.block, formerState: "active" } } : { state: "active" }),
    owner: speaker.id,
    claimedAt: tx.now,
    nudge: null,
  })
  tx.emit(taskClaimed, { actor: speaker }, { task: id })
  if (task.owner === null) await announceOwner(call, claimed, speaker, speaker)
  if (task.owner === null && task.nudge?.member !== speaker.id)
    tx.emit(memberTookInitiative, {}, { memberId: speaker.id, ...quoting`claimed ${quoteTitle(task)}` })
  return acceptHandoff(call, claimed)
}

export function byPriority(a: StoredTask, b: StoredTask): number {
  return priorityRank(a.priority) - priorityRank(b.priority) || a.number - b.number
}

/** Nobody is offered the review of their own work. */
export async function canClaim({ tx }: Context, member: Teammate, task: StoredTask): Promise<boolean> {
  if (task.state !== "open" || task.readySince === null) return false
  if (task.owner !== null) return task.owner === member.id
  return task.reviews === null || (await requireTask(tx, task.reviews)).owner !== member.id
}

export async function nextTaskFor(call: WriteCall): Promise<StoredTask> {
  const ownFirst = (a: StoredTask, b: StoredTask) =>
    Number(a.owner === null) - Number(b.owner === null) || byPriority(a, b)
  for (const task of (await unfinishedTasks(call.tx)).sort(ownFirst))
    if (await canClaim(call, call.speaker, task)) return task
  throw new EarshotError(
    "not_found",
    `there is no task that ${call.speaker.name} could start now.`,
    "An assignment wakes its owner, so there is no need to ask again.",
  )
}

/** Ends everything that tied the task to its owner. */
export async function releaseTask(
  context: WriteContext,
  task: StoredTask,
  actor: Teammate | null,
  news: QuotingText,
): Promise<void> {
  await takeFromOwner(context, task, actor, news)
  await endReservationsOf(context, task)
}
