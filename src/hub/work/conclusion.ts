import { taskFinished } from "../../contract/events/work.js"
import { listNames } from "../../contract/wording/names.js"
import { listed } from "../../core/text.js"
import { resetChainCount } from "../mail/chains.js"
import { quoting } from "../mail/quotes.js"
import type { SendContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { describeNewlyReady, updateReadiness } from "./assignment.js"
import { quoteResult, quoteTitle } from "./authorship.js"
import { describeBranches } from "./code/telling.js"
import { reportDeadEnds } from "./dead-ends.js"
import { tasksWaitingFor, waitingFor } from "./dependencies.js"
import { activeExcept, decidersOf, notify } from "./notify.js"
import { endReservationsOf } from "./reservations.js"
import { reviewAgain } from "./review-rounds.js"
import { describeVerdict } from "./reviews.js"
import { formatTaskId, latestFinishedTasks, listTasks, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
import { askToVerify, thankForHandoff } from "./triggers.js"

// What follows from a finished task. By the Reporting Rule, the lead is woken only when there is something to decide.

interface Conclusion {
  state: "done" | "failed"
  /** The member that will read the notes. After a check it is null: the speaker is the owner, who is in no call. */
  actor: Teammate | null
  /** Members that have been woken about it already. */
  woken?: readonly Teammate[]
  /** Acts on a verdict. Returns who was woken to decide. */
  decide?(task: StoredTask, notes: string[]): Promise<Teammate[]>
}

/** The task has its result already. Returns notes for the caller on what followed. */
export async function concludeTask(call: SendContext, given: StoredTask, conclusion: Conclusion): Promise<string[]> {
  const { tx, speaker } = call
  const { state, actor, decide } = conclusion
  await endReservationsOf(call, given)
  const earlier = await waitingFor(tx, given)
  const task = await updateTask(tx, given, { state, finishedAt: tx.now, isFinishedEarly: earlier.length > 0 })
  tx.emit(taskFinished, { actor: speaker }, { task: formatTaskId(task), state, verdict: task.verdict })
  await resetChainCount(call, speaker.id)

  const notes: string[] = []
  if (earlier.length > 0 && state === "done")
    notes.push(`Whatever comes after ${formatTaskId(task)} still waits for ${listTasks(earlier)}.`)
  const deciders = await (decide ? decide(task, notes) : requestDecision(call, task, actor, notes))
  const woken = [...deciders, ...(conclusion.woken ?? []), ...(await askToVerify(call, task))]
  await thankForHandoff(call, task)
  notes.push(...describeNewlyReady(call, await updateReadiness(call, actor)))
  notes.push(...(await reportDeadEnds(call, { told: deciders, toldOf: task, remindsSpeaker: actor === null })))
  if (!woken.some(({ id }) => id === task.creator)) woken.push(...(await reportIfAllDone(call, task, actor)))

  const told = activeExcept(woken)
  const who = told.length > 0 ? `, and ${listNames(told)} ${told.length > 1 ? "have" : "has"} been told` : ""
  return [...notes, `Reporting Rule: the result is on the task${who}. It needs no message.`]
}

/** A failure and a revision may each need a decision. Returns who was woken. */
async function requestDecision(
  call: SendContext,
  task: StoredTask,
  actor: Teammate | null,
  notes: string[],
): Promise<Teammate[]> {
  const { tx, speaker } = call
  if (task.state !== "failed") return task.revises === null ? [] : reviewAgain(call, task, actor, notes)

  const waiting = await tasksWaitingFor(tx, task)
  const stuck = waiting.length > 0 ? ` ${listTasks(waiting)} can't start.` : ""
  const text = quoting`${quoteTitle(task)} failed, says ${speaker.name}: ${quoteResult(task)}${stuck}`
  return notify(call, decidersOf(call, task, speaker), task, text)
}

/** Wakes a task's creator once none of its tasks is left. Returns who was woken. */
export async function reportIfAllDone(
  call: SendContext,
  last: StoredTask,
  actor: Teammate | null = call.speaker,
): Promise<Teammate[]> {
  const { tx, roster, speaker } = call
  const to = activeExcept([roster.get(last.creator)], actor)
  if (to.length === 0 || (await unfinishedTasks(tx)).some(({ creator }) => creator === last.creator)) return []
  const batch = lastBatchOf(await latestFinishedTasks(tx, 200), last)
  // A passed check is no news to its owner, unless it also ends the work that the owner gave to others.
  if (last.creator === speaker.id && batch.every(({ owner }) => owner === speaker.id)) return []
  const count = (state: StoredTask["state"]) => batch.filter((task) => task.state === state).length
  const tally = (["done", "failed", "cancelled"] as const).filter(count).map((state) => `${count(state)} ${state}`)
  const ending =
    last.state === "cancelled"
      ? quoting`${quoteTitle(last)} was cancelled by ${speaker.name}.`
      : last.verdict
        ? await describeVerdict(call, last)
        : quoting`${speaker.name} has ${last.state === "failed" ? "given up" : "done"} ${quoteTitle(last)}: ${quoteResult(last, 400)}`
  const text = batch.length > 1 ? quoting`All your tasks are finished (${listed(tally)}). Last, ${ending}` : ending
  const unchecked = batch.filter(({ check }) => check?.attempts.at(-1)?.outcome === "skipped")
  const warning = unchecked.length > 0 ? ` The check of ${listTasks(unchecked)} was skipped.` : ""
  return notify(call, to, last, quoting`${text}${warning}${describeBranches(batch)}`, { kind: "message" })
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
