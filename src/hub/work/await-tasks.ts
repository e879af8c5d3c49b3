import { stallCheckDue } from "../../contract/events/stalls.js"
import { taskChanged } from "../../contract/events/work.js"
import type { workOperations } from "../../contract/operations/work.js"
import type { Task } from "../../contract/task.js"
import { type Context, type Handler, reaction } from "../team/context.js"
import { isFailure } from "./checking/stored-check.js"
import { viewTask } from "./task-view.js"
import { findUnfinished, isUnfinished, loadTasks, noSuchTask, type StoredTask } from "./tasks.js"

const CHECK_FAILED = "Its check has failed. Your mail has the output."

/** Blocks until all the tasks are done, or one of them never will be. */
export const awaitTasksHandler: Handler<typeof workOperations.awaitTasks> = {
  async run(call, { ids }) {
    const { tx, speaker, wait } = call
    const found = new Map((await loadTasks(tx, ids)).map((task) => [task.number, task]))
    const stored = [...new Set(ids)].map((id) => {
      const task = found.get(id)
      if (!task) throw noSuchTask(id)
      return task
    })
    const left = stored.filter(isUnfinished).map(({ number }) => number)
    // The caller would be waiting for itself, and would never read of the failure.
    const isBack = (task: StoredTask) => task.owner === speaker.id && hasFailedCheck(task)
    const isHopeless = stored.some((task) => task.state === "failed" || task.state === "cancelled" || isBack(task))
    if (left.length > 0 && !isHopeless && !wait.isOver) {
      // This wait may close a ring.
      if (!speaker.human && !wait.reason) tx.emit(stallCheckDue, {}, {})
      return wait.park(speaker.id, { for: "tasks", tasks: left })
    }
    const tasks: Task[] = []
    for (const task of stored)
      tasks.push({ ...(await viewTask(call, task, 1)), ...(isBack(task) && { notes: [CHECK_FAILED] }) })
    return { tasks }
  },
  // No result is kept for a repeated key, since asking again is harmless.
  repeat: { keep: () => undefined },
}

function hasFailedCheck({ state, check }: StoredTask): boolean {
  const last = check?.attempts.at(-1)
  return (state === "active" || state === "blocked") && last !== undefined && isFailure(last)
}

function awaitedNumbers({ waits }: Context, member: number): number[] {
  return waits.reasonsOf(member).flatMap((reason) => (reason.for === "tasks" ? reason.tasks : []))
}

/** The unfinished tasks that a member is blocked on, in `task wait`. */
export async function tasksAwaitedBy(context: Context, member: number): Promise<StoredTask[]> {
  const tasks = await Promise.all(awaitedNumbers(context, member).map((number) => findUnfinished(context.tx, number)))
  return tasks.filter((task) => task !== undefined)
}

export const notifyTaskWaiters = reaction(taskChanged, async (change, { number }) => {
  const task = await findUnfinished(change.tx, number)
  if (task && !hasFailedCheck(task)) return
  for (const { id } of change.roster.all) if (awaitedNumbers(change, id).includes(number)) change.tx.toNotify.add(id)
})
