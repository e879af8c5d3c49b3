import { taskFinished } from "../../contract/events/work.js"
import type { Task } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { resetChainCount } from "../mail/chains.js"
import { quoting } from "../mail/quotes.js"
import type { WriteCall, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { describeNewlyReady, updateReadiness } from "./assignment.js"
import { quoteBlockReason, quoteResult, quoteTitle, withAuthor } from "./authorship.js"
import { clearBlock, deciderWhoBlocked } from "./blocking.js"
import { claimTask } from "./board.js"
import { reportDeadEnds } from "./dead-ends.js"
import { dependenciesOf, tasksWaitingFor, unmetDependencies } from "./dependencies.js"
import { activeExcept, decidersOf, notify } from "./notify.js"
import { isUnseen, takeFromOwner } from "./owner-mail.js"
import { endReservationsOf } from "./reservations.js"
import { concludeReview } from "./reviews.js"
import { formatTaskId, latestFinishedTasks, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
import { askToVerify, thankForHandoff } from "./triggers.js"

// Dispatch is passive: a result goes on the task, and the lead is woken only when there is something to decide.

interface Ending {
  result?: string
  data?: unknown
  failed?: boolean
  verdict?: Task["verdict"]
}

/** Returns what followed from it, for the one who finished it. */
export async function finishTask(call: WriteCall, given: StoredTask, ending: Ending): Promise<string[]> {
  const { tx, speaker } = call
  const { result = "", data = null, failed = false, verdict = null } = ending
  checkEnding(call, given, ending)
  // A human may close anyone's task. An agent's must be its own, or free.
  const isForAnother = speaker.human && given.owner !== null && given.owner !== speaker.id
  const state = failed ? "failed" : "done"
  if (isForAnother)
    await takeFromOwner(call, given, speaker, quoting`${speaker.name} has closed ${quoteTitle(given)} as ${state}.`)
  // Its owner needn't unblock it first.
  else if (given.block && given.owner === speaker.id)
    await claimTask(call, { ...given, state: given.block.formerState, block: null })
  else await claimTask(call, given)

  await clearBlock(call, given, speaker)
  await endReservationsOf(call, given)
  const earlier = await unmetDependencies(tx, dependenciesOf(given))
  const task = await updateTask(tx, given, {
    state,
    result,
    data,
    verdict,
    authors: withAuthor(given, speaker, ["result"]),
    block: null,
    finishedAt: tx.now,
    isFinishedEarly: earlier.length > 0,
  })
  tx.emit(taskFinished, { actor: speaker }, { task: formatTaskId(task), state, verdict })
  await resetChainCount(call, speaker.id)

  const notes = isForAnother ? [] : await reportMissedChange(call, task)
  if (earlier.length > 0 && !failed)
    notes.push(`Whatever comes after ${formatTaskId(task)} still waits for ${listed(earlier.map(formatTaskId))}.`)
  const deciders = await callForDecision(call, task, notes)
  const overruled = failed ? [] : await reportOverruledBlock(call, given)
  const woken = [...deciders, ...overruled, ...(await askToVerify(call, task, speaker))]
  await thankForHandoff(call, task, speaker)
  notes.push(...describeNewlyReady(call, await updateReadiness(call, speaker)))
  notes.push(...(await reportDeadEnds(call, { told: deciders, toldOf: task })))
  if (!woken.some(({ id }) => id === task.creator)) woken.push(...(await reportIfAllDone(call, task, speaker)))

  const names = activeExcept(woken).map(({ name }) => name)
  return [
    ...notes,
    `Reporting Rule: the result is on the task${names.length > 0 ? `, and ${listed(names)} ${names.length > 1 ? "have" : "has"} been told` : ""}. It needs no message.`,
  ]
}

function checkEnding(
  { settings }: WriteCall,
  task: StoredTask,
  { result = "", data = null, failed, verdict }: Ending,
): void {
  const id = formatTaskId(task)
  if (!result.trim())
    throw new EarshotError(
      "invalid_input",
      `${id} can't be finished without a result.`,
      "Say what came of it, with --result or `result`.",
    )
  checkSize("the result", result, data, settings.limits)
  if (task.reviews !== null && !verdict && !failed) {
    throw new EarshotError(
      "invalid_input",
      `${id} is a review, so it ends with a verdict.`,
      "Give the verdict approved or needs_iteration.",
    )
  }
  if (verdict && task.reviews === null)
    throw new EarshotError("invalid_input", `${id} is not a review, so it takes no verdict.`)
  if (verdict && failed)
    throw new EarshotError(
      "invalid_input",
      "a review that failed has no verdict.",
      "Work that isn't good enough gets needs_iteration.",
    )
}

/** An edit and a result may cross, and the result then answers the earlier request. */
async function reportMissedChange(call: WriteCall, task: StoredTask): Promise<string[]> {
  const { lastChange } = task
  if (!lastChange || !(await isUnseen(call, lastChange.message))) return []
  const editor = call.roster.get(lastChange.by)
  const text = quoting`${call.speaker.name} finished ${quoteTitle(task)} before reading of your change to it, so check the result.`
  await notify(call, activeExcept([editor], call.speaker), task, text)
  return [
    `${editor.name} changed ${formatTaskId(task)} in a message that you haven't read. Check your result against it.`,
  ]
}

/** `task` is as it was before it was finished. Returns who was woken. */
async function reportOverruledBlock(call: WriteCall, task: StoredTask): Promise<Teammate[]> {
  const { speaker } = call
  const to = activeExcept(deciderWhoBlocked(call, task), speaker)
  await notify(
    call,
    to,
    task,
    quoting`${speaker.name} has done ${quoteTitle(task)}, though you had blocked it: ${quoteBlockReason(task)}`,
  )
  return to
}

/** Returns who was woken. */
async function callForDecision(call: WriteCall, task: StoredTask, notes: string[]): Promise<Teammate[]> {
  const { tx, speaker } = call
  if (task.verdict) return concludeReview(call, task, notes)
  const hasReview = (await unfinishedTasks(tx)).some(
    (other) => other.reviews !== null && dependenciesOf(other).includes(task.number),
  )
  const isUnreviewedRevision = task.revises !== null && !hasReview
  if (task.state !== "failed" && !isUnreviewedRevision) return []

  const deciders = decidersOf(call, task, speaker)
  const waiting = await tasksWaitingFor(tx, task)
  const stuck = waiting.length > 0 ? ` ${listed(waiting.map(formatTaskId))} can't start.` : ""
  const text =
    task.state === "failed"
      ? quoting`${quoteTitle(task)} failed, says ${speaker.name}: ${quoteResult(task)}${stuck}`
      : quoting`${speaker.name} has done the revision ${quoteTitle(task)}, which has no review yet: ${quoteResult(task)}`
  await notify(call, deciders, task, text)
  return deciders
}

/** Wakes a task's creator once none of its tasks is left. Returns who was woken. */
export async function reportIfAllDone(context: WriteContext, last: StoredTask, actor: Teammate): Promise<Teammate[]> {
  const { tx, roster } = context
  const to = activeExcept([roster.get(last.creator)], actor)
  if (to.length === 0 || (await unfinishedTasks(tx)).some(({ creator }) => creator === last.creator)) return []
  const batch = lastBatchOf(
    (await latestFinishedTasks(tx, 200)).filter(({ creator }) => creator === last.creator),
    last,
  )
  const count = (state: StoredTask["state"]) => batch.filter((task) => task.state === state).length
  const tally = (["done", "failed", "cancelled"] as const).filter(count).map((state) => `${count(state)} ${state}`)
  const ending =
    last.state === "cancelled"
      ? quoting`${quoteTitle(last)} was cancelled by ${actor.name}.`
      : quoting`${actor.name} has ${last.state === "failed" ? "given up" : "done"} ${quoteTitle(last)}: ${quoteResult(last, 400)}`
  await notify(
    context,
    to,
    last,
    batch.length > 1 ? quoting`All your tasks are finished (${listed(tally)}). Last, ${ending}` : ending,
    { kind: "message" },
  )
  return to
}

/** The tasks since the creator last had none unfinished. */
function lastBatchOf(newestFirst: readonly StoredTask[], last: StoredTask): StoredTask[] {
  let since = last.createdAt
  const batch = new Map([[last.number, last]])
  for (const task of newestFirst.toSorted((a, b) => (b.finishedAt ?? 0) - (a.finishedAt ?? 0))) {
    if ((task.finishedAt ?? 0) < since) break
    batch.set(task.number, task)
    since = Math.min(since, task.createdAt)
  }
  return [...batch.values()]
}
