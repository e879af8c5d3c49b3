import { quoting } from "../mail/quotes.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { SendContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { originalOf, waitingFor } from "./dependencies.js"
import { activeExcept, decidersOf, mayDecide, notify } from "./notify.js"
import { formatTaskId, listTasks, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

// A dead end is a finished task that blocks others for good: it failed, or it is a review that asked for more and
// nothing on the board can satisfy it. Whoever decides about a waiting task is told of each dead end once.

export async function deadEndsAmong(tx: ReadTransaction, unmet: readonly StoredTask[]): Promise<StoredTask[]> {
  const found: StoredTask[] = []
  for (const task of unmet)
    if (task.state === "failed" || (task.state === "done" && !(await isBeingRevised(tx, task)))) found.push(task)
  return found
}

/** Whether a revision or another review of the same work is still to come, and doesn't itself wait for `review`. */
async function isBeingRevised(tx: ReadTransaction, review: StoredTask): Promise<boolean> {
  const original = await originalOf(tx, review.reviews ?? review.number)
  for (const task of await unfinishedTasks(tx)) {
    const work = task.revises ?? task.reviews
    const isAboutIt = work !== null && (await originalOf(tx, work)).number === original.number
    if (isAboutIt && !(await isHeldUpBy(tx, task, review))) return true
  }
  return false
}

/** Whether `task` waits for the other task, directly or indirectly. */
async function isHeldUpBy(tx: ReadTransaction, task: StoredTask, { number }: StoredTask): Promise<boolean> {
  const reached = new Map([[task.number, task]])
  for (const one of reached.values())
    for (const earlier of await waitingFor(tx, one)) reached.set(earlier.number, earlier)
  return reached.has(number)
}

export function describeDeadEnd(end: StoredTask, waiting: readonly StoredTask[]): string {
  const [ids, it] = [listTasks(waiting), waiting.length > 1 ? "them" : "it"]
  return end.state === "failed" || end.reviews === null
    ? `${ids} can't start, since ${formatTaskId(end)} failed. Edit ${ids} to come after something else, or cancel ${it}.`
    : `${ids} can't start, since ${formatTaskId(end)} asked for more, and no revision or review of ${formatTaskId(end.reviews)} is left that could start. Add a review, edit ${ids} to come after something else, or cancel ${it}.`
}

interface ReportOptions {
  /** The one task to check. By default, the whole board. */
  only?: number
  /** Members who have just been told how the task `toldOf` ended. */
  told?: readonly Teammate[]
  toldOf?: StoredTask
  /** A caller who decides also gets the news as quiet mail, since it is about tasks that the call didn't name. */
  remindsSpeaker?: boolean
}

/** Returns notes for the caller. */
export async function reportDeadEnds(
  call: SendContext,
  { only, told = [], toldOf, remindsSpeaker }: ReportOptions = {},
): Promise<string[]> {
  const { tx, speaker } = call
  const fresh = new Map<number, { end: StoredTask; waiting: StoredTask[] }>()
  for (const task of await unfinishedTasks(tx)) {
    if (task.state === "active" || task.state === "checking" || (only ?? task.number) !== task.number) continue
    const ends = await deadEndsAmong(tx, await waitingFor(tx, task))
    const [known, deadEnds] = [task.deadEnds ?? [], ends.map(({ number }) => number)]
    if (String(known) === String(deadEnds)) continue
    await updateTask(tx, task, { deadEnds })
    for (const end of ends.filter(({ number }) => !known.includes(number)))
      fresh.set(end.number, { end, waiting: [...(fresh.get(end.number)?.waiting ?? []), task] })
  }

  const notes: string[] = []
  for (const { end, waiting } of fresh.values()) {
    const [first = end] = waiting
    const text = describeDeadEnd(end, waiting)
    const deciders = waiting.flatMap((task) => decidersOf(call, task, speaker))
    // A failure notice names only the tasks that wait for the failed task itself.
    const informed = toldOf?.state === "failed" && toldOf.number !== end.number ? [] : told
    await notify(call, activeExcept(deciders, speaker, ...informed), first, quoting`${text}`)
    if (!waiting.some((task) => mayDecide(speaker, task))) continue
    notes.push(text)
    if (remindsSpeaker) await notify(call, [speaker], first, quoting`${text}`, { mode: "quiet" })
  }
  return notes
}
