import { EarshotError } from "../../core/errors.js"
import type { ReadTransaction } from "../store/transaction.js"
import { formatTaskId, loadTasks, requireTask, type StoredTask, unfinishedTasks } from "./tasks.js"

/** A review comes after what it reviews, though its reviewer may choose to start early. */
export function dependenciesOf({ after, reviews }: Pick<StoredTask, "after" | "reviews">): number[] {
  return [...new Set([...after, ...(reviews === null ? [] : [reviews])])]
}

/** A failed task satisfies no dependency. Nor does a review that asked for more, until a later review approves. */
function isSatisfied({ state, verdict, isSettled }: StoredTask): boolean {
  return state === "cancelled" || (state === "done" && (verdict !== "needs_iteration" || isSettled))
}

/** A task that was cancelled or finished early passes its own dependencies on, so that the order still holds. */
function inheritedDependencies(task: StoredTask): number[] {
  const skipped = task.state === "cancelled" || task.isFinishedEarly ? dependenciesOf(task) : []
  return task.settledBy === undefined ? skipped : [...skipped, task.settledBy]
}

/** The given tasks, and any dependencies that they pass on, that are not satisfied yet. */
export async function unmetDependencies(tx: ReadTransaction, numbers: readonly number[]): Promise<StoredTask[]> {
  const unmet: StoredTask[] = []
  const seen = new Set(numbers)
  for (let next = numbers; next.length > 0; ) {
    const tasks = await loadTasks(tx, next)
    unmet.push(...tasks.filter((task) => !isSatisfied(task)))
    next = [...new Set(tasks.filter(isSatisfied).flatMap(inheritedDependencies))].filter((number) => !seen.has(number))
    for (const number of next) seen.add(number)
  }
  return unmet.sort((a, b) => a.number - b.number)
}

/** The tasks that keep `task` from starting. */
export function waitingFor(tx: ReadTransaction, task: StoredTask): Promise<StoredTask[]> {
  return unmetDependencies(tx, dependenciesOf(task))
}

export async function tasksWaitingFor(tx: ReadTransaction, { number }: StoredTask): Promise<StoredTask[]> {
  const waiting: StoredTask[] = []
  for (const task of await unfinishedTasks(tx))
    if ((await waitingFor(tx, task)).some((earlier) => earlier.number === number)) waiting.push(task)
  return waiting
}

/** The first task in a series of revisions. */
export async function originalOf(tx: ReadTransaction, number: number): Promise<StoredTask> {
  const task = await requireTask(tx, number)
  return task.revises === null ? task : originalOf(tx, task.revises)
}

/** Refuses unknown tasks and cycles. `number` is null for a new task, which can be in no cycle. */
export async function checkDependencies(
  tx: ReadTransaction,
  number: number | null,
  after: readonly number[],
): Promise<void> {
  const paths = new Map(after.map((first) => [first, [first]]))
  for (const [current, path] of paths) {
    if (current === number) {
      const cycle = [number, ...path].map(formatTaskId).join(" after ")
      throw new EarshotError("conflict", `that would make a cycle, in which none could start: ${cycle}.`)
    }
    const task = await requireTask(tx, current)
    for (const next of number === null ? [] : dependenciesOf(task))
      if (!paths.has(next)) paths.set(next, [...path, next])
  }
}
