import { EarshotError } from "../core/errors.js"
import type { ReadTransaction } from "../store/transaction.js"
import { idOf, loadTasks, requireTask, type StoredTask } from "./tasks.js"

/** A review comes after what it reviews, though its reviewer may choose to start early. */
export function comesAfter({ after, reviews }: Pick<StoredTask, "after" | "reviews">): number[] {
  return [...new Set([...after, ...(reviews === null ? [] : [reviews])])]
}

/** A task that failed clears nothing, and neither does a review that asked for more until a later one approves. */
function isCleared({ state, verdict, isSettled }: StoredTask): boolean {
  return state === "cancelled" || (state === "done" && (verdict !== "needs_iteration" || isSettled))
}

export async function unclearedAmong(tx: ReadTransaction, numbers: readonly number[]): Promise<StoredTask[]> {
  return (await loadTasks(tx, numbers)).filter((task) => !isCleared(task))
}

/** Refuses unknown tasks, and any that come after this one themselves. */
export async function checkOrder(tx: ReadTransaction, number: number | null, after: readonly number[]): Promise<void> {
  const paths = new Map(after.map((first) => [first, [first]]))
  for (const [current, path] of paths) {
    if (current === number) {
      throw new EarshotError(
        "conflict",
        `that would make a cycle, in which none could start: ${[number, ...path].map(idOf).join(" after ")}.`,
      )
    }
    const task = await requireTask(tx, current)
    for (const next of number === null ? [] : comesAfter(task)) if (!paths.has(next)) paths.set(next, [...path, next])
  }
}
