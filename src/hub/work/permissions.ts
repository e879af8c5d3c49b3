import { EarshotError } from "../../core/errors.js"
import type { Call } from "../team/context.js"
import { mayDecide } from "./notify.js"
import { formatTaskId, isUnfinished, requireTask, type StoredTask } from "./tasks.js"

export async function requireUnfinished({ tx, roster }: Call, number: number): Promise<StoredTask> {
  const task = await requireTask(tx, number)
  if (isUnfinished(task)) return task
  const by = task.owner === null || task.state === "cancelled" ? "" : `, by ${roster.get(task.owner).name}`
  const hint = "Add a new task for what is left."
  throw new EarshotError("conflict", `${formatTaskId(task)} is finished already (${task.state}${by}).`, hint)
}

/** Only the task's owner, its creator, a lead or a human may change it. */
export function requireCanManageTask({ speaker, roster }: Call, task: StoredTask, action: string): void {
  if (mayDecide(speaker, task) || task.owner === speaker.id) return
  const [id, whose] = [formatTaskId(task), roster.get(task.owner ?? task.creator).name]
  throw new EarshotError("forbidden", `${id} is ${whose}'s, so ${speaker.name} can't ${action} it.`, `Ask ${whose}.`)
}
