import { memberTookInitiative } from "../../contract/events/character.js"
import { taskAdded, taskClaimed } from "../../contract/events/work.js"
import { priorityRank } from "../../contract/kinds.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { quoting } from "../mail/quotes.js"
import type { Call, Context, SendContext, WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { activeFields, assign, updateReadiness } from "./assignment.js"
import { quoteBlockReason, quoteTitle, withAuthor } from "./authorship.js"
import { deadEndsAmong, describeDeadEnd } from "./dead-ends.js"
import { checkDependencies, dependenciesOf, unmetDependencies } from "./dependencies.js"
import { acceptHandoff } from "./handoff.js"
import { muteAssignment } from "./owner-mail.js"
import { formatTaskId, insertTask, requireTask, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
import { announceOwner } from "./triggers.js"

// Adding tasks to the board, and claiming them.

export type Editable = Partial<Pick<StoredTask, "title" | "text" | "after" | "priority" | "complexity" | "intent">>
type NewTask = Editable &
  Pick<StoredTask, "title"> &
  Partial<Pick<StoredTask, "reviews" | "revises" | "follows" | "authors">>

const DEFAULTS = {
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

/** The `creator` of a revision is not the caller, but whoever asked for the work. */
export async function addTask(call: SendContext, given: NewTask, owner: Teammate | null, creator = call.speaker) {
  const { tx, settings, speaker } = call
  const { title, text = title, after = [], reviews = null } = given
  checkSize("the request", text, null, settings.limits)
  await checkDependencies(tx, null, dependenciesOf({ after, reviews }))
  const task = await insertTask(tx, {
    ...DEFAULTS,
    authors: withAuthor({}, speaker, ["title", "text", "intent"]),
    ...given,
    text,
    after: [...new Set(after)],
    creator: creator.id,
    createdAt: tx.now,
  })
  tx.emit(taskAdded, { actor: speaker }, { task: formatTaskId(task) })
  if (owner) await assign(call, task, owner, speaker)
  await updateReadiness(call, speaker, task)
  return task
}

export function requireOwnOrFree({ roster, speaker }: Call, task: StoredTask): void {
  if (task.owner === null || task.owner === speaker.id) return
  const who = `${task.state === "open" ? "is assigned to" : "was claimed by"} ${roster.get(task.owner).name}`
  throw new EarshotError("conflict", `${formatTaskId(task)} ${who}.`, "Claiming with no id takes the next free task.")
}

export async function claimTask(call: WriteCall, task: StoredTask): Promise<StoredTask> {
  const { tx, speaker } = call
  const id = formatTaskId(task)
  requireOwnOrFree(call, task)
  if (task.state === "active") return task
  if (task.state === "checking")
    throw new EarshotError("conflict", `${id} is being checked.`, "To change it, commit and finish it again.")
  // Claiming accepts a handoff even if the task is blocked. The task then stays blocked.
  if (task.block && task.handoff?.isAccepted !== false)
    throw new EarshotError("conflict", `${id} is blocked: ${quoteBlockReason(task).text}`, "Unblock it first.")
  const unmet = await unmetDependencies(tx, task.after)
  if (unmet.length > 0) {
    const which = unmet.map((earlier) => `${formatTaskId(earlier)} (${earlier.verdict ?? earlier.state})`)
    const [deadEnd] = await deadEndsAmong(tx, unmet)
    const promise = task.owner === null ? undefined : "You will be woken when it can."
    const hint = deadEnd ? describeDeadEnd(deadEnd, [task]) : promise
    throw new EarshotError("conflict", `${id} can't start yet: it comes after ${listed(which)}.`, hint)
  }

  await muteAssignment(call, task)
  const claimed = await updateTask(tx, task, {
    ...activeFields(task),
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

/** Tasks that have an owner come before free ones. */
export function ownedFirst(a: StoredTask, b: StoredTask): number {
  return Number(a.owner === null) - Number(b.owner === null) || byPriority(a, b)
}

/** Nobody is offered the review of their own work. */
export async function canClaim({ tx }: Context, member: Teammate, task: StoredTask): Promise<boolean> {
  if (task.state !== "open" || task.readySince === null) return false
  if (task.owner !== null) return task.owner === member.id
  return task.reviews === null || (await requireTask(tx, task.reviews)).owner !== member.id
}

export async function nextTaskFor(call: Call): Promise<StoredTask> {
  for (const task of (await unfinishedTasks(call.tx)).sort(ownedFirst))
    if (await canClaim(call, call.speaker, task)) return task
  throw new EarshotError(
    "not_found",
    `there is no task that ${call.speaker.name} could start now.`,
    "An assignment wakes its owner, so there is no need to ask again.",
  )
}
