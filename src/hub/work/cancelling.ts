import { taskCancelled } from "../../contract/events/work.js"
import { quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import { describeNewlyReady, updateReadiness } from "./assignment.js"
import { quoteTitle } from "./authorship.js"
import { clearBlock } from "./blocking.js"
import { reportIfAllDone } from "./conclusion.js"
import { reportDeadEnds } from "./dead-ends.js"
import { tasksWaitingFor, unmetDependencies } from "./dependencies.js"
import { activeExcept, decidersOf, mayDecide, notify, ownerOf } from "./notify.js"
import { releaseTask } from "./owner-mail.js"
import { requireCanManageTask } from "./permissions.js"
import { formatTaskId, listTasks, type StoredTask, updateTask } from "./tasks.js"

/** Returns notes for the caller. */
export async function cancelTask(call: WriteCall, task: StoredTask): Promise<string[]> {
  const { tx, speaker } = call
  requireCanManageTask(call, task, "cancel")
  const later = await tasksWaitingFor(tx, task)
  const news = quoting`${speaker.name} has cancelled ${quoteTitle(task)}.`
  await releaseTask(call, task, speaker, news)
  await clearBlock(call, task)
  tx.emit(taskCancelled, { actor: speaker }, { task: formatTaskId(task) })
  const cancelled = await updateTask(tx, task, { state: "cancelled", block: null, handoff: null, finishedAt: tx.now })

  // Whoever decides about this task, or about one that depends on it, must know that it won't be done.
  const affected = [task, ...later].filter((one) => !mayDecide(speaker, one))
  const deciders = activeExcept(affected.flatMap((one) => decidersOf(call, one, speaker)))
  const others = listTasks(affected.filter((one) => one !== task))
  await notify(call, deciders, task, others ? quoting`${news} ${others} will start without it.` : news)
  if (!deciders.some(({ id }) => id === task.creator)) await reportIfAllDone(call, cancelled)

  for (const review of later) {
    if (review.reviews !== task.number) continue
    const text = quoting`${news} Your review of it, ${formatTaskId(review)}, may no longer be needed.`
    // A reviewer that hasn't claimed the review will be woken anyway, now that the review can start.
    const mode = review.claimedAt === null ? "quiet" : "wake"
    await notify(call, activeExcept([ownerOf(call, review)], speaker), review, text, { mode })
  }

  const earlier = later.length > 0 ? await unmetDependencies(tx, [task.number]) : []
  return [
    ...describeNewlyReady(call, await updateReadiness(call, speaker)),
    ...(earlier.length > 0 ? [`${listTasks(later)} must still wait for ${listTasks(earlier)}.`] : []),
    ...(await reportDeadEnds(call, { remindsSpeaker: true })),
  ]
}
