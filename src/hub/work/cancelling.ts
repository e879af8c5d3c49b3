import { taskCancelled } from "../../contract/events/work.js"
import { listed } from "../../core/text.js"
import { worded } from "../mail/quotes.js"
import type { Command } from "../team/context.js"
import { describeStarted, startWhatIsReady } from "./assignment.js"
import { titleOf } from "./authorship.js"
import { clearBlock } from "./blocking.js"
import { release } from "./board.js"
import { reportDeadEnds } from "./dead-ends.js"
import { tasksWaitingFor, unclearedAmong } from "./dependencies.js"
import { reportIfAllDone } from "./finishing.js"
import { decidersOf, except, mayDecide, tell } from "./notify.js"
import { requireSayOverTask } from "./permissions.js"
import { changeTask, idOf, type StoredTask } from "./tasks.js"

/** Returns the notes for the speaker. */
export async function cancelTask(call: Command, task: StoredTask): Promise<string[]> {
  const { tx, speaker } = call
  requireSayOverTask(call, task, "cancel")
  const later = await tasksWaitingFor(tx, task)
  const news = worded`${speaker.name} has cancelled ${titleOf(task)}.`
  await release(call, task, speaker, news)
  await clearBlock(call, task, speaker)
  tx.emit(taskCancelled, { actor: speaker }, { task: idOf(task) })
  const cancelled = await changeTask(tx, task, { state: "cancelled", block: null, handoff: null, finishedAt: tx.now })

  // Those who asked for this task, or for one that relies on it, must know that it won't be done.
  const affected = [task, ...later].filter((one) => !mayDecide(speaker, one))
  const deciders = except(affected.flatMap((one) => decidersOf(call, one, speaker)))
  const others = listed(affected.filter((one) => one !== task).map(idOf))
  await tell(call, deciders, task, others ? worded`${news} ${others} will start without it.` : news)
  if (!deciders.some(({ id }) => id === task.creator)) await reportIfAllDone(call, cancelled, speaker)

  for (const review of later) {
    if (review.reviews !== task.number || review.owner === null) continue
    const text = worded`${news} Your review of it, ${idOf(review)}, may no longer be needed.`
    // One that hasn't claimed the review is woken when it can start.
    const mode = review.claimedAt === null ? "quiet" : "wake"
    await tell(call, except([call.roster.get(review.owner)], speaker), review, text, { mode })
  }

  const earlier = later.length > 0 ? await unclearedAmong(tx, [task.number]) : []
  return [
    ...describeStarted(call, await startWhatIsReady(call, speaker)),
    ...(earlier.length > 0 ? [`${listed(later.map(idOf))} must still wait for ${listed(earlier.map(idOf))}.`] : []),
    ...(await reportDeadEnds(call, { remindsSpeaker: true })),
  ]
}
