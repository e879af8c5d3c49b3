import { EarshotError } from "../../core/errors.js"
import type { ReadTransaction } from "../store/transaction.js"
import {
  findUnfinished,
  formatTaskId,
  isUnfinished,
  loadTasks,
  requireTask,
  type StoredTask,
  unfinishedTasks,
} from "./tasks.js"

/** Of the tasks in a cycle. */
const MAX_NAMED = 10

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
export function unmetDependencies(tx: ReadTransaction, numbers: readonly number[]): Promise<StoredTask[]> {
  return unmetAmong(numbers, (some) => loadTasks(tx, some))
}

async function unmetAmong(
  numbers: readonly number[],
  load: (numbers: readonly number[]) => Promise<StoredTask[]>,
): Promise<StoredTask[]> {
  const unmet: StoredTask[] = []
  const seen = new Set(numbers)
  for (let next = numbers; next.length > 0; ) {
    const tasks = await load(next)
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

/** What each of the tasks that may be waiting waits for, by its number. It takes a few queries, and not one for each. */
export async function waitingForEach(
  tx: ReadTransaction,
  tasks: readonly StoredTask[],
): Promise<Map<number, StoredTask[]>> {
  const known = new Map<number, StoredTask | undefined>()
  const load = async (numbers: readonly number[]) => {
    const unknown = [...new Set(numbers)].filter((number) => !known.has(number))
    for (const number of unknown) known.set(number, await findUnfinished(tx, number))
    const finished = await loadTasks(
      tx,
      unknown.filter((number) => !known.get(number)),
    )
    for (const task of finished) known.set(task.number, task)
    return numbers.flatMap((number) => known.get(number) ?? [])
  }
  const mayWait = tasks.filter((task) => isUnfinished(task) && task.state !== "active")
  await load(mayWait.flatMap(dependenciesOf))
  const waits = new Map<number, StoredTask[]>()
  for (const task of mayWait) waits.set(task.number, await unmetAmong(dependenciesOf(task), load))
  return waits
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
      const ids = [number, ...path].map(formatTaskId)
      const cycle = (ids.length > MAX_NAMED ? ids.toSpliced(MAX_NAMED - 2, ids.length - MAX_NAMED, "…") : ids).join(
        " after ",
      )
      const hint = `Leave out ${formatTaskId(path[0] ?? number)}, or first change what the others come after.`
      const message = `that would make a cycle, in which none could start: ${cycle}.`
      throw new EarshotError("conflict", message, path.length > 1 ? hint : "A task can't come after itself.")
    }
    const task = await requireTask(tx, current)
    for (const next of number === null ? [] : dependenciesOf(task))
      if (!paths.has(next)) paths.set(next, [...path, next])
  }
}
