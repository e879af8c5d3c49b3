import { taskBlocked, taskUnblocked } from "../../contract/events/work.js"
import { listNames } from "../../contract/wording/names.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { loadMessage } from "../mail/messages.js"
import { joinTexts, type QuotingText, quoting } from "../mail/quotes.js"
import { notifyReaders, withdrawMessage } from "../mail/withdraw.js"
import type { WriteCall, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { quoteBlockReason, quoteTitle, whoBlocked, withAuthor } from "./authorship.js"
import { tasksWaitingFor } from "./dependencies.js"
import { activeExcept, decidersOf, mayDecide, notify, ownerOf } from "./notify.js"
import { ownerKnowsOf } from "./owner-mail.js"
import { requireCanManageTask } from "./permissions.js"
import { formatTaskId, type StoredTask, updateTask } from "./tasks.js"
import { alertAffected } from "./triggers.js"

/** Returns notes for the caller. Blocking a blocked task replaces the reason and the alert. */
export async function blockTask(
  call: WriteCall,
  task: StoredTask,
  why: string,
  named: string[] = [],
): Promise<string[]> {
  const { tx, roster, speaker, settings } = call
  if (task.owner !== null) requireCanManageTask(call, task, "block")
  checkSize("the reason", why, null, settings.limits)
  const owners = (await tasksWaitingFor(tx, task)).map((later) => ownerOf(call, later))
  const chosen = named.flatMap((name) => roster.requireMembers(name))
  const affected = activeExcept([...chosen, ...owners], speaker)

  await clearBlock(call, task)
  tx.emit(taskBlocked, { actor: speaker }, { task: formatTaskId(task), affects: affected.map(({ name }) => name) })
  const block = { why, at: tx.now, alert: null, formerState: task.block?.formerState ?? task.state }
  const blocked = await updateTask(tx, task, { state: "blocked", block, authors: withAuthor(task, speaker, ["block"]) })
  const alert = await alertAffected(call, blocked, affected)
  await updateTask(tx, task, { block: { ...block, alert: alert.message } })

  const alerted = alert.refusal === null ? alert.to : []
  const owner = ownerKnowsOf(task) ? ownerOf(call, task) : null
  const deciders = decidersOf(call, task, speaker)
  const others = activeExcept([...deciders, owner], speaker, ...alerted)
  const missed = listNames(activeExcept(alert.to, ...alerted, ...others))
  const refused = missed ? [`The alert to ${missed} was not sent, since ${alert.refusal}`] : []
  const text = quoting`${quoteTitle(task)} is blocked, says ${speaker.name}: ${quoteBlockReason(blocked)}`
  await notifyOfBlock(call, others, task, joinTexts([text, ...refused], " "), deciders)
  const told = listNames([...alerted, ...others])
  return [told ? `Told ${told}.` : "Nobody else was told.", ...refused]
}

/** Any member may unblock a task, since anyone may have removed the obstacle. */
export async function unblockTask(call: WriteCall, task: StoredTask): Promise<void> {
  const { tx, speaker } = call
  if (!task.block) throw new EarshotError("conflict", `${formatTaskId(task)} is not blocked: it is ${task.state}.`)
  await clearBlock(call, task)
  await updateTask(tx, task, { state: task.block.formerState, block: null, readySince: null, nudge: null })
  tx.emit(taskUnblocked, { actor: speaker }, { task: formatTaskId(task) })
  const decider = deciderWhoBlocked(call, task)
  const to = activeExcept([ownerKnowsOf(task) ? ownerOf(call, task) : null, decider], speaker)
  await notifyOfBlock(call, to, task, quoting`${speaker.name} has unblocked ${quoteTitle(task)}.`, [decider])
}

/** The owner of a task that is being checked has nothing to stop or to take up, so only those who decide are woken. */
async function notifyOfBlock(
  call: WriteCall,
  to: Teammate[],
  task: StoredTask,
  text: QuotingText,
  deciders: readonly (Teammate | null)[],
): Promise<void> {
  const asleep = (task.block?.formerState ?? task.state) === "checking" ? activeExcept(to, ...deciders) : []
  await notify(call, activeExcept(to, ...asleep), task, text)
  await notify(call, asleep, task, text, { mode: "quiet" })
}

/** A decider who blocked the task relies on the block, and must be told when someone else ends it. */
export function deciderWhoBlocked({ roster }: WriteContext, task: StoredTask): Teammate | null {
  const id = whoBlocked(task)
  return id !== undefined && mayDecide(roster.get(id), task) ? roster.get(id) : null
}

/** Withdraws the alert. Its readers are told quietly, since their own tasks wake them when those can start. */
export async function clearBlock(call: WriteCall, { block }: StoredTask): Promise<void> {
  if (!block || block.alert === null) return
  const alert = await loadMessage(call.tx, block.alert)
  const readers = (await withdrawMessage(call, alert, call.speaker))
    .filter(({ recipient }) => recipient !== call.speaker.id)
    .map((reader) => ({ ...reader, mode: reader.mode === "wake" ? "quiet" : reader.mode }))
  await notifyReaders(call, alert, readers)
}
