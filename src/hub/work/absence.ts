import { taskOfferedAgain } from "../../contract/events/work.js"
import { formatDuration, MINUTE } from "../../core/duration.js"
import { quoting } from "../mail/quotes.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import { isDown } from "../team/launch-state.js"
import { presenceOf } from "../team/presence.js"
import { unclaimedFields, updateReadiness } from "./assignment.js"
import { describeBlock, quoteTitle } from "./authorship.js"
import { decidersOrHumans, notify, ownerOf } from "./notify.js"
import { releaseTask } from "./owner-mail.js"
import { findUnfinished, formatTaskId, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

// A task whose owner has been gone for `timing.gone` is offered again. Time in which the hub was down doesn't count.

export const ABSENCE_TIMER = "absence"
/** Set when the hub was down for an unknown part of an absence, and counts the absence again from the start. */
export const RESTARTED_ABSENCE_TIMER = "rewatched_absence"

/** Whether the task's owner is an agent that should be working on it now. */
function isOwnerExpected({ roster }: WriteContext, { owner, state, readySince }: StoredTask): boolean {
  return owner !== null && !roster.get(owner).human && (state === "active" || (state === "open" && readySince !== null))
}

/** Runs on every change to the task, since a change is a sign of life or a fresh start. */
export async function resetAbsenceTimer(context: WriteContext, task: StoredTask): Promise<void> {
  const { tx, settings } = context
  const timer = { kind: ABSENCE_TIMER, subject: task.number }
  await cancelTimer(tx, { ...timer, kind: RESTARTED_ABSENCE_TIMER })
  await (isOwnerExpected(context, task)
    ? setTimer(tx, timer, tx.now + settings.timing.gone, { wakingTime: true })
    : cancelTimer(tx, timer))
}

export async function checkOwnerAbsence(context: WriteContext, number: number, isRestarted = false): Promise<void> {
  const { tx, settings } = context
  const task = await findUnfinished(tx, number)
  const owner = task && ownerOf(context, task)
  if (!owner || !isOwnerExpected(context, task)) return
  const checkAgain = (kind: string, due: number) => setTimer(tx, { kind, subject: number }, due, { wakingTime: true })
  const { state, lastSeen } = presenceOf(context, owner)
  const goneAt =
    (state === "offline" && !owner.paused && !isDown(owner) ? (lastSeen ?? 0) : tx.now) + settings.timing.gone
  if (goneAt > tx.now) return checkAgain(ABSENCE_TIMER, goneAt)
  // If the owner was seen at work, the timer can only be late because the hub has been down since.
  const wasSeenAtWork = lastSeen !== null && lastSeen > (task.claimedAt ?? task.readySince ?? 0)
  if (wasSeenAtWork && tx.now - goneAt > MINUTE && !isRestarted)
    return checkAgain(RESTARTED_ABSENCE_TIMER, tx.now + settings.timing.gone)
  const why = lastSeen === null ? "has not been seen" : `has been gone for ${formatDuration(tx.now - lastSeen)}`
  await offerAgain(context, task, why)
}

/** `why` completes "since NAME …". A task that is being checked needs its owner only if the check fails. */
export async function reopenTasksOf(context: WriteContext, owner: number, why = "has retired"): Promise<void> {
  for (const task of await unfinishedTasks(context.tx))
    if (task.owner === owner && task.state !== "checking") await offerAgain(context, task, why)
}

export async function offerAgain(context: WriteContext, task: StoredTask, why: string): Promise<void> {
  const { tx, roster } = context
  const owner = roster.get(task.owner ?? 0)
  const text = quoting`${quoteTitle(task)} has no owner now, since ${owner.name} ${why}.`
  await releaseTask(context, task, null, text)
  await updateTask(tx, task, { ...unclaimedFields(task), owner: null, assignment: null, handoff: null })
  tx.emit(taskOfferedAgain, {}, { task: formatTaskId(task), formerOwner: owner.name })
  await updateReadiness(context, null, task)
  const news = task.block ? quoting`${text} ${describeBlock(task)}` : text
  await notify(context, decidersOrHumans(context, task, owner), task, news)
}
