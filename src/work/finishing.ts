import { EarshotError } from "../core/errors.js"
import { checkSize } from "../core/limits.js"
import { listed } from "../core/text.js"
import { restartCount } from "../mail/chains.js"
import type { Change, Command } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { startWhatIsReady, takeFromOwner } from "./assignment.js"
import { clearBlock } from "./blocking.js"
import { claimTask } from "./board.js"
import { comesAfter } from "./dependencies.js"
import { taskFinished } from "./events.schema.js"
import { endReservationsOf } from "./reservations.js"
import { concludeReview } from "./reviews.js"
import type { Task } from "./task.schema.js"
import { changeTask, idOf, latestFinishedTasks, type StoredTask, unfinishedTasks } from "./tasks.js"
import { decidersOf, except, excerpt, nameOf, tell } from "./telling.js"
import { askToVerify, thankForHandoff } from "./triggers.js"

// Dispatch is passive: a result goes on the task, and the lead is woken only when there is something to decide.

interface Ending {
  result?: string
  data?: unknown
  failed?: boolean
  verdict?: Task["verdict"]
}

/** Returns what followed from it, for the one who finished it. */
export async function finishTask(call: Command, given: StoredTask, ending: Ending): Promise<string[]> {
  const { tx, speaker } = call
  const { result = "", data = null, failed = false, verdict = null } = ending
  checkEnding(call, given, ending)
  // A human may close anyone's task. An agent's must be its own, or free.
  const isForAnother = speaker.human && given.owner !== null && given.owner !== speaker.id
  const state = failed ? "failed" : "done"
  if (isForAnother)
    await takeFromOwner(call, given, speaker, `${speaker.name} has closed ${nameOf(given)} as ${state}.`)
  // Its owner needn't unblock it first.
  else if (given.block && given.owner === speaker.id)
    await claimTask(call, { ...given, state: given.block.formerState, block: null })
  else await claimTask(call, given)

  await clearBlock(call, given, speaker)
  await endReservationsOf(call, given)
  const task = await changeTask(tx, given, { state, result, data, verdict, block: null, finishedAt: tx.now })
  tx.emit(taskFinished, { actor: speaker }, { task: idOf(task), state, verdict })
  await restartCount(call, speaker.id)

  const notes: string[] = []
  const woken = [...(await callForDecision(call, task, notes)), ...(await askToVerify(call, task, speaker))]
  await thankForHandoff(call, task, speaker)
  const started = await startWhatIsReady(call, speaker)
  if (started.length > 0) notes.push(`${listed(started.map(idOf))} can start now.`)
  if (!woken.some(({ id }) => id === task.creator)) woken.push(...(await reportIfAllDone(call, task, speaker)))

  const names = except(woken).map(({ name }) => name)
  return [
    ...notes,
    `Reporting Rule: the result is on the task${names.length > 0 ? `, and ${listed(names)} ${names.length > 1 ? "have" : "has"} been told` : ""}. It needs no message.`,
  ]
}

function checkEnding(
  { settings }: Command,
  task: StoredTask,
  { result = "", data = null, failed, verdict }: Ending,
): void {
  const id = idOf(task)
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

/** Returns who was woken. */
async function callForDecision(call: Command, task: StoredTask, notes: string[]): Promise<Teammate[]> {
  const { tx, speaker } = call
  if (task.verdict) return concludeReview(call, task, notes)
  const waiting = (await unfinishedTasks(tx)).filter((other) => comesAfter(other).includes(task.number))
  const isUnreviewedRevision = task.revises !== null && !waiting.some(({ reviews }) => reviews !== null)
  if (task.state !== "failed" && !isUnreviewedRevision) return []

  const deciders = decidersOf(call, task, speaker)
  const stuck = waiting.length > 0 ? ` ${listed(waiting.map(idOf))} can't start.` : ""
  const text =
    task.state === "failed"
      ? `${nameOf(task)} failed, says ${speaker.name}: ${excerpt(task.result)}${stuck}`
      : `${speaker.name} has done the revision ${nameOf(task)}, which has no review yet: ${excerpt(task.result)}`
  await tell(call, deciders, task, text)
  return deciders
}

/** Wakes a task's creator once none of its tasks is left. Returns who was woken. */
export async function reportIfAllDone(change: Change, last: StoredTask, actor: Teammate): Promise<Teammate[]> {
  const { tx, roster } = change
  const to = except([roster.get(last.creator)], actor)
  if (to.length === 0 || (await unfinishedTasks(tx)).some(({ creator }) => creator === last.creator)) return []
  const batch = lastBatchOf(
    (await latestFinishedTasks(tx, 200)).filter(({ creator }) => creator === last.creator),
    last,
  )
  const count = (state: StoredTask["state"]) => batch.filter((task) => task.state === state).length
  const tally = (["done", "failed", "cancelled"] as const).filter(count).map((state) => `${count(state)} ${state}`)
  const ending =
    last.state === "cancelled"
      ? `${nameOf(last)} was cancelled by ${actor.name}.`
      : `${actor.name} has ${last.state === "failed" ? "given up" : "done"} ${nameOf(last)}: ${excerpt(last.result, 400)}`
  await tell(
    change,
    to,
    last,
    batch.length > 1 ? `All your tasks are finished (${listed(tally)}). Last, ${ending}` : ending,
    "message",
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
