import { taskCancelled } from "../../contract/events/work.js"
import { listed } from "../../core/text.js"
import { quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import { describeNewlyReady, updateReadiness } from "./assignment.js"
import { quoteTitle } from "./authorship.js"
import { clearBlock } from "./blocking.js"
import { releaseTask } from "./board.js"
import { reportDeadEnds } from "./dead-ends.js"
import { tasksWaitingFor, unmetDependencies } from "./dependencies.js"
import { reportIfAllDone } from "./finishing.js"
import { activeExcept, decidersOf, mayDecide, notify } from "./notify.js"
import { requireCanManageTask } from "./permissions.js"
import { formatTaskId, type StoredTask, updateTask } from "./tasks.js"

/** Returns the notes for the speaker. */
export async function cancelTask(call: WriteCall, task: StoredTask): Promise<string[]> {
  const { tx, speaker } = call
  requireCanManageTask(call, task, "cancel")
  const later = await tasksWaitingFor(tx, task)
  const news = quoting`${speaker.name} has cancelled ${quoteTitle(task)}.`
  await releaseTask(call, task, speaker, news)
  await clearBlock(call, task, speaker)
  tx.emit(taskCancelled, { actor: speaker }, { task: formatTaskId(task) })
  const cancelled = await updateTask(tx, task, { state: "cancelled", block: null, handoff: null, finishedAt: tx.now })

  // Those who asked for this task, or for one that relies on it, must know that it won't be done.
  const affected = [task, ...later].filter((one) => !mayDecide(speaker, one))
  const deciders = activeExcept(affected.flatMap((one) => decidersOf(call, one, speaker)))
  const others = listed(affected.filter((one) => one !== task).map(formatTaskId))
  await notify(call, deciders, task, others ? quoting`${news} ${others} will start without it.` : news)
  if (!deciders.some(({ id }) => id === task.creator)) await reportIfAllDone(call, cancelled, speaker)

  for (const review of later) {
    if (review.reviews !== task.number || review.owner === null) continue
    const text = quoting`${news} Your review of it, ${formatTaskId(review)}, may no longer be needed.`
    // One that hasn't claimed the review is woken when it can start.
    const mode = review.claimedAt === null ? "quiet" : "wake"
    await notify(call, activeExcept([call.roster.get(review.owner)], speaker), review, text, { mode })
  }

  const earlier = later.length > 0 ? await unmetDependencies(tx, [task.number]) : []
  return [
    ...describeNewlyReady(call, await updateReadiness(call, speaker)),
    ...(earlier.length > 0
      ? [`${listed(later.map(formatTaskId))} must still wait for ${listed(earlier.map(formatTaskId))}.`]
      : []),
    ...(await reportDeadEnds(call, { remindsSpeaker: true })),
  ]
}
