import { isUnfinished, type StoredTask } from "../work/tasks.js"

/**
 * The human who finished a task in its owner's place. A task is the work of whoever wrote its result, so one that a
 * human only accepted is still its owner's.
 */
export function closedByAnother(task: StoredTask): number | undefined {
  const author = task.authors?.result?.[0]?.member
  return isUnfinished(task) || task.state === "cancelled" || author === task.owner ? undefined : author
}
