import { taskFinished } from "../../contract/events/work.js"
import type { Task } from "../../contract/task.js"
import { listNames } from "../../contract/wording/names.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { resetChainCount } from "../mail/chains.js"
import { quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { describeNewlyReady, updateReadiness } from "./assignment.js"
import { quoteBlockReason, quoteResult, quoteTitle, withAuthor } from "./authorship.js"
import { clearBlock, deciderWhoBlocked } from "./blocking.js"
import { claimTask } from "./board.js"
import { reportDeadEnds } from "./dead-ends.js"
import { tasksWaitingFor, waitingFor } from "./dependencies.js"
import { activeExcept, decidersOf, notify } from "./notify.js"
import { isUnseen, releaseTask } from "./owner-mail.js"
import { endReservationsOf } from "./reservations.js"
import { reviewAgain } from "./review-rounds.js"
import { concludeReview, describeVerdict } from "./reviews.js"
import { formatTaskId, latestFinishedTasks, listTasks, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
import { askToVerify, thankForHandoff } from "./triggers.js"

// The Reporting Rule: a result goes on the task, and the lead is woken only when there is something to decide.

interface TaskOutcome {
  result?: string
  data?: unknown
  failed?: boolean
  verdict?: Task["verdict"]
}

/** Returns notes for the caller on what followed. */
export async function finishTask(call: WriteCall, given: StoredTask, outcome: TaskOutcome): Promise<string[]> {
  const { tx, speaker } = call
  const { result = "", data = null, failed = false, verdict = null } = outcome
  checkOutcome(call, given, outcome)
  // A human may close anyone's task. An agent may finish only its own task, or a free one.
  const isAnothersTask = speaker.human && given.owner !== null && given.owner !== speaker.id
  const state = failed ? "failed" : "done"
  if (isAnothersTask)
    await releaseTask(call, given, speaker, quoting`${speaker.name} has closed ${quoteTitle(given)} as ${state}.`)
  // The owner needn't unblock the task first.
  else if (given.block && given.owner === speaker.id)
    await claimTask(call, { ...given, state: given.block.formerState, block: null })
  else await claimTask(call, given)

  await clearBlock(call, given)
  await endReservationsOf(call, given)
  const earlier = await waitingFor(tx, given)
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

  const notes = isAnothersTask ? [] : await reportMissedChange(call, task)
  if (earlier.length > 0 && !failed)
    notes.push(`Whatever comes after ${formatTaskId(task)} still waits for ${listTasks(earlier)}.`)
  const deciders = await requestDecision(call, task, notes)
  const overruled = failed ? [] : await reportOverruledBlock(call, given)
  const woken = [...deciders, ...overruled, ...(await askToVerify(call, task))]
  await thankForHandoff(call, task)
  notes.push(...describeNewlyReady(call, await updateReadiness(call, speaker)))
  notes.push(...(await reportDeadEnds(call, { told: deciders, toldOf: task })))
  if (!woken.some(({ id }) => id === task.creator)) woken.push(...(await reportIfAllDone(call, task)))

  const told = activeExcept(woken)
  const who = told.length > 0 ? `, and ${listNames(told)} ${told.length > 1 ? "have" : "has"} been told` : ""
  return [...notes, `Reporting Rule: the result is on the task${who}. It needs no message.`]
}

function checkOutcome({ settings }: WriteCall, task: StoredTask, outcome: TaskOutcome): void {
  const { result = "", data = null, failed, verdict } = outcome
  const id = formatTaskId(task)
  const invalid = (message: string, hint?: string) => new EarshotError("invalid_input", message, hint)
  if (!result.trim())
    throw invalid(`${id} can't be finished without a result.`, "Say what came of it, with --result or `result`.")
  checkSize("the result", result, data, settings.limits)
  if (task.reviews !== null && !verdict && !failed)
    throw invalid(`${id} is a review, so it ends with a verdict.`, "Give the verdict approved or needs_iteration.")
  if (verdict && task.reviews === null) throw invalid(`${id} is not a review, so it takes no verdict.`)
  if (verdict && failed)
    throw invalid("a review that failed has no verdict.", "Work that isn't good enough gets needs_iteration.")
}

/** If the owner finished before reading an edit, the result answers the old request, and both must know. */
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

/** `task` is the state from before it was finished. Returns who was woken. */
async function reportOverruledBlock(call: WriteCall, task: StoredTask): Promise<Teammate[]> {
  const { speaker } = call
  const text = quoting`${speaker.name} has done ${quoteTitle(task)}, though you had blocked it: ${quoteBlockReason(task)}`
  return notify(call, activeExcept([deciderWhoBlocked(call, task)], speaker), task, text)
}

/** A verdict, a failure and a revision may each need a decision. Returns who was woken. */
async function requestDecision(call: WriteCall, task: StoredTask, notes: string[]): Promise<Teammate[]> {
  const { tx, speaker } = call
  if (task.verdict) return concludeReview(call, task, notes)
  if (task.state !== "failed") return task.revises === null ? [] : reviewAgain(call, task, notes)

  const waiting = await tasksWaitingFor(tx, task)
  const stuck = waiting.length > 0 ? ` ${listTasks(waiting)} can't start.` : ""
  const text = quoting`${quoteTitle(task)} failed, says ${speaker.name}: ${quoteResult(task)}${stuck}`
  return notify(call, decidersOf(call, task, speaker), task, text)
}

/** Wakes a task's creator once none of its tasks is left. Returns who was woken. */
export async function reportIfAllDone(call: WriteCall, last: StoredTask): Promise<Teammate[]> {
  const { tx, roster, speaker } = call
  const to = activeExcept([roster.get(last.creator)], speaker)
  if (to.length === 0 || (await unfinishedTasks(tx)).some(({ creator }) => creator === last.creator)) return []
  const batch = lastBatchOf(await latestFinishedTasks(tx, 200), last)
  const count = (state: StoredTask["state"]) => batch.filter((task) => task.state === state).length
  const tally = (["done", "failed", "cancelled"] as const).filter(count).map((state) => `${count(state)} ${state}`)
  const ending =
    last.state === "cancelled"
      ? quoting`${quoteTitle(last)} was cancelled by ${speaker.name}.`
      : last.verdict
        ? await describeVerdict(call, last)
        : quoting`${speaker.name} has ${last.state === "failed" ? "given up" : "done"} ${quoteTitle(last)}: ${quoteResult(last, 400)}`
  const text = batch.length > 1 ? quoting`All your tasks are finished (${listed(tally)}). Last, ${ending}` : ending
  return notify(call, to, last, text, { kind: "message" })
}

/** The creator's tasks since the last time that it had none unfinished. */
function lastBatchOf(finished: readonly StoredTask[], last: StoredTask): StoredTask[] {
  let since = last.createdAt
  const batch = new Map([[last.number, last]])
  const theirs = finished.filter(({ creator }) => creator === last.creator)
  for (const task of theirs.sort((a, b) => (b.finishedAt ?? 0) - (a.finishedAt ?? 0))) {
    if ((task.finishedAt ?? 0) < since) break
    batch.set(task.number, task)
    since = Math.min(since, task.createdAt)
  }
  return [...batch.values()]
}
