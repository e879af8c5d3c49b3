import { tookInitiative } from "../character/events.schema.js"
import { EarshotError } from "../core/errors.js"
import { checkSize } from "../core/limits.js"
import { listed } from "../core/text.js"
import { rankOf } from "../mail/kinds.schema.js"
import type { Change, Command, Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { assign, quietenAssignment, startWhatIsReady, takeFromOwner } from "./assignment.js"
import { clearBlock } from "./blocking.js"
import { checkOrder, unclearedAmong } from "./dependencies.js"
import { taskAdded, taskCancelled, taskClaimed, taskEdited } from "./events.schema.js"
import { acceptHandoff } from "./handoff.js"
import { requireSayOverTask } from "./permissions.js"
import { endReservationsOf } from "./reservations.js"
import { changeTask, idOf, insertTask, requireTask, type StoredTask, unfinishedTasks } from "./tasks.js"
import { nameOf } from "./telling.js"
import { announceOwner } from "./triggers.js"

// Putting tasks on the board, and taking them up.

type Editable = Partial<Pick<StoredTask, "title" | "text" | "after" | "priority" | "complexity" | "intent">>
type NewTask = Editable & Pick<StoredTask, "title"> & Partial<Pick<StoredTask, "reviews" | "revises">>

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

/** `owner` is null to take the owner away, and undefined to leave it. */
export async function editTask(
  call: Command,
  task: StoredTask,
  edits: Editable,
  owner: Teammate | null | undefined,
): Promise<void> {
  const { tx, speaker, settings } = call
  requireSayOverTask(call, task, "change")
  if (edits.text) checkSize("the request", edits.text, null, settings.limits)
  if (edits.after) await checkOrder(tx, task.number, edits.after)
  const text = edits.text ?? (task.text === task.title ? (edits.title ?? task.text) : task.text)
  const edited = await changeTask(tx, task, { ...edits, text, after: [...new Set(edits.after ?? task.after)] })
  tx.emit(taskEdited, { actor: speaker }, { task: idOf(task) })

  if (owner !== undefined && (owner?.id ?? null) !== task.owner) {
    await release(
      call,
      edited,
      speaker,
      `${speaker.name} has ${owner ? `given ${nameOf(task)} to ${owner.name}` : `taken ${nameOf(task)} back`}.`,
    )
    await assign(call, await changeTask(tx, task, { handoff: null }), owner, speaker)
  }
  await startWhatIsReady(call, speaker, ({ number }) => number === task.number)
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
  if (task.block) throw new EarshotError("conflict", `${id} is blocked.`, "Unblock it first.")
  const uncleared = await unclearedAmong(tx, task.after)
  if (uncleared.length > 0) {
    const which = uncleared.map((earlier) => `${idOf(earlier)} (${earlier.verdict ?? earlier.state})`)
    throw new EarshotError(
      "conflict",
      `${id} can't start yet: it comes after ${listed(which)}.`,
      task.owner === null ? undefined : "You will be woken when it can.",
    )
  }

  await quietenAssignment(call, task)
  const claimed = await changeTask(tx, task, { state: "active", owner: speaker.id, claimedAt: tx.now, nudge: null })
  tx.emit(taskClaimed, { actor: speaker }, { task: id })
  if (task.owner === null) await announceOwner(call, claimed, speaker, speaker)
  if (task.owner === null && task.nudge?.member !== speaker.id)
    tx.cue(tookInitiative, { memberId: speaker.id, text: `claimed ${nameOf(task)}` })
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

export async function cancelTask(call: Command, task: StoredTask): Promise<StoredTask> {
  const { tx, speaker } = call
  requireSayOverTask(call, task, "cancel")
  await release(call, task, speaker, `${speaker.name} has cancelled ${nameOf(task)}.`)
  tx.emit(taskCancelled, { actor: speaker }, { task: idOf(task) })
  return changeTask(tx, task, { state: "cancelled", block: null, handoff: null, finishedAt: tx.now })
}

/** Ends everything that tied the task to its owner. */
export async function release(change: Change, task: StoredTask, actor: Teammate | null, news: string): Promise<void> {
  await takeFromOwner(change, task, actor, news)
  await clearBlock(change, task, actor)
  await endReservationsOf(change, task)
}
