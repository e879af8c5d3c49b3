import { EarshotError } from "../../core/errors.js"
import type { ReadTransaction } from "../store/transaction.js"
import { formatTaskId, loadTasks, requireTask, type StoredTask, unfinishedTasks } from "./tasks.js"

/** A review comes after what it reviews, though its reviewer may choose to start early. */
export function dependenciesOf({ after, reviews }: Pick<StoredTask, "after" | "reviews">): number[] {
  return [...new Set([...after, ...(reviews === null ? [] : [reviews])])]
}

/** A task that failed clears nothing, and neither does a review that asked for more until a later one approves. */
function isCleared({ state, verdict, isSettled }: StoredTask): boolean {
  return state === "cancelled" || (state === "done" && (verdict !== "needs_iteration" || isSettled))
}

/** A task that was cancelled, or finished while it still waited, passes on what it waited for, so the order holds. */
function passedOnBy(task: StoredTask): number[] {
  const skipped = task.state === "cancelled" || task.isFinishedEarly ? dependenciesOf(task) : []
  return task.settledBy === undefined ? skipped : [...skipped, task.settledBy]
}

export async function unmetDependencies(tx: ReadTransaction, numbers: readonly number[]): Promise<StoredTask[]> {
  const uncleared: StoredTask[] = []
  const seen = new Set(numbers)
  for (let next = numbers; next.length > 0; ) {
    const tasks = await loadTasks(tx, next)
    uncleared.push(...tasks.filter((task) => !isCleared(task)))
    next = [...new Set(tasks.filter(isCleared).flatMap(passedOnBy))].filter((number) => !seen.has(number))
    for (const number of next) seen.add(number)
  }
  return uncleared.sort((a, b) => a.number - b.number)
}

export async function tasksWaitingFor(tx: ReadTransaction, { number }: StoredTask): Promise<StoredTask[]> {
  const waiting: StoredTask[] = []
  for (const task of await unfinishedTasks(tx))
    if ((await unmetDependencies(tx, dependenciesOf(task))).some((earlier) => earlier.number === number))
      waiting.push(task)
  return waiting
}

/** The task that a line of reviews and revisions began with. */
export async function originalOf(tx: ReadTransaction, number: number): Promise<StoredTask> {
  const task = await requireTask(tx, number)
  return task.revises === null ? task : originalOf(tx, task.revises)
}

/** Refuses unknown tasks, and any that come after this one themselves. */
export async function checkDependencies(
  tx: ReadTransaction,
  number: number | null,
  after: readonly number[],
): Promise<void> {
  const paths = new Map(after.map((first) => [first, [first]]))
  for (const [current, path] of paths) {
    if (current === number) {
      throw new EarshotError(
        "conflict",
        `that would make a cycle, in which none could start: ${[number, ...path].map(formatTaskId).join(" after ")}.`,
      )
    }
    const task = await requireTask(tx, current)
    for (const next of number === null ? [] : dependenciesOf(task))
      if (!paths.has(next)) paths.set(next, [...path, next])
  }
}
