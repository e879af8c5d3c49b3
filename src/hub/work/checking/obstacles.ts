import { loadMessages } from "../../mail/messages.js"
import { sendNotice } from "../../mail/notices.js"
import { type QuotingText, quoting } from "../../mail/quotes.js"
import { clearNotice } from "../../mail/withdraw.js"
import type { WriteContext } from "../../team/context.js"
import { quoteTitle } from "../authorship.js"
import { formatTaskId, type StoredTask, updateTask } from "../tasks.js"
import type { Obstacle, PendingCheck } from "./stored-check.js"

// A check that can't run is the humans' to mend. The task stays `checking`, and its owner is told nothing.

export async function updatePending(change: WriteContext, task: StoredTask, changes: Partial<PendingCheck>) {
  const { check } = task
  if (!check?.pending) return task
  return updateTask(change.tx, task, { check: { ...check, pending: { ...check.pending, ...changes } } })
}

/** Tells the humans, once for each obstacle. `details` follows the advice. */
export async function reportObstacle(
  change: WriteContext,
  task: StoredTask,
  obstacle: Obstacle,
  details: QuotingText | string = "",
): Promise<void> {
  if (task.check?.pending?.obstacle?.why === obstacle.why) return
  await withdrawObstacle(change, task)
  const id = formatTaskId(task)
  const { seq } = await sendNotice(change, {
    to: change.roster.humans,
    kind: "escalation",
    text: quoting`${quoteTitle(task)} can't be checked, since ${obstacle.why}. ${ADVICE[obstacle.cause]} Or accept it unchecked, with earshot task done ${id}.${details}`,
    ref: { type: "task", value: id },
    parties: [task.owner ?? task.creator, task.creator],
  })
  await updatePending(change, task, { obstacle: { ...obstacle, notice: seq } })
}

const ADVICE: Record<Obstacle["cause"], string> = {
  untrusted: "Run earshot trust, and it goes on.",
  untrusted_recipe: "Run earshot trust, and it goes on.",
  checkout: "Mend that: the hub keeps trying.",
  no_hub: "Start that hub, and it goes on.",
}

/** Takes the obstacle's notice off the humans' list. */
export async function withdrawObstacle(change: WriteContext, { check }: StoredTask): Promise<void> {
  const notice = check?.pending?.obstacle?.notice
  // A notice that has been answered may have been pruned since.
  if (notice !== undefined && (await loadMessages(change.tx, [notice])).length > 0) await clearNotice(change, notice)
}

export async function clearObstacle(change: WriteContext, task: StoredTask): Promise<StoredTask> {
  if (!task.check?.pending?.obstacle) return task
  await withdrawObstacle(change, task)
  return updatePending(change, task, { obstacle: null })
}
