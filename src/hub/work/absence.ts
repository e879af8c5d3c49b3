import { taskOfferedAgain } from "../../contract/events/work.js"
import { formatDuration, MINUTE } from "../../core/duration.js"
import { quoting } from "../mail/quotes.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import { unclaimedFields, updateReadiness } from "./assignment.js"
import { quoteTitle } from "./authorship.js"
import { releaseTask } from "./board.js"
import { decidersOrHumans, notify } from "./notify.js"
import { describeBlock } from "./request-message.js"
import { formatTaskId, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

// A task whose owner has been gone for long is offered again. Time in which the hub was down doesn't count.

export const ABSENCE_TIMER = "absence"
/** For an absence of which the hub has slept through an unknown part, and that it now watches from the start. */
export const RESTARTED_ABSENCE_TIMER = "rewatched_absence"

/** Whether someone is waiting for an agent to do it now. */
function isExpected({ roster }: WriteContext, { owner, state, readySince }: StoredTask): boolean {
  return owner !== null && !roster.get(owner).human && (state === "active" || (state === "open" && readySince !== null))
}

/** Called whenever the task has changed, which is a sign of life or a fresh start. */
export async function resetAbsenceTimer(context: WriteContext, task: StoredTask): Promise<void> {
  const { tx, settings } = context
  const timer = { kind: ABSENCE_TIMER, subject: task.number }
  await cancelTimer(tx, { ...timer, kind: RESTARTED_ABSENCE_TIMER })
  await (isExpected(context, task)
    ? setTimer(tx, timer, tx.now + settings.timing.gone, { wakingTime: true })
    : cancelTimer(tx, timer))
}

export async function checkOwnerAbsence(
  context: WriteContext,
  number: number,
  { isRewatched = false } = {},
): Promise<void> {
  const { tx, roster, settings } = context
  const task = (await unfinishedTasks(tx)).find((one) => one.number === number)
  if (!task || !isExpected(context, task)) return
  const owner = roster.get(task.owner ?? 0)
  const { state, lastSeen } = presenceOf(context, owner)
  const goneAt = (state === "offline" && !owner.paused ? (lastSeen ?? 0) : tx.now) + settings.timing.gone
  if (goneAt > tx.now) return setTimer(tx, { kind: ABSENCE_TIMER, subject: number }, goneAt, { wakingTime: true })
  // The timer is late for one that was seen at work only if the hub has been down since.
  const wasSeenAtWork = lastSeen !== null && lastSeen > (task.claimedAt ?? task.readySince ?? 0)
  if (wasSeenAtWork && tx.now - goneAt > MINUTE && !isRewatched) {
    const timer = { kind: RESTARTED_ABSENCE_TIMER, subject: number }
    return setTimer(tx, timer, tx.now + settings.timing.gone, { wakingTime: true })
  }
  await offerAgain(
    context,
    task,
    lastSeen === null ? "has not been seen" : `has been gone for ${formatDuration(tx.now - lastSeen)}`,
  )
}

/** `why` completes "since NAME …". */
export async function reopenTasksOf(context: WriteContext, owner: number, why = "has retired"): Promise<void> {
  for (const task of await unfinishedTasks(context.tx)) if (task.owner === owner) await offerAgain(context, task, why)
}

async function offerAgain(context: WriteContext, task: StoredTask, why: string): Promise<void> {
  const { tx, roster } = context
  const owner = roster.get(task.owner ?? 0)
  const text = quoting`${quoteTitle(task)} has no owner now, since ${owner.name} ${why}.`
  await releaseTask(context, task, null, text)
  await updateTask(tx, task, { ...unclaimedFields(task), owner: null, assignment: null, handoff: null })
  tx.emit(taskOfferedAgain, {}, { task: formatTaskId(task), formerOwner: owner.name })
  await updateReadiness(context, null, ({ number }) => number === task.number)
  await notify(
    context,
    decidersOrHumans(context, task, owner),
    task,
    task.block ? quoting`${text} ${describeBlock(task)}` : text,
  )
}
