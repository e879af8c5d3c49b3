import { taskBlocked, taskUnblocked } from "../../contract/events/work.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { loadMessage } from "../mail/messages.js"
import { joinTexts, quoting } from "../mail/quotes.js"
import { notifyReaders, withdrawMessage } from "../mail/withdraw.js"
import type { WriteCall, WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { quoteBlockReason, quoteTitle, whoBlocked, withAuthor } from "./authorship.js"
import { tasksWaitingFor } from "./dependencies.js"
import { activeExcept, decidersOf, mayDecide, notify } from "./notify.js"
import { ownerKnowsOf } from "./owner-mail.js"
import { requireCanManageTask } from "./permissions.js"
import { formatTaskId, type StoredTask, updateTask } from "./tasks.js"
import { alertAffected } from "./triggers.js"

/** Returns the notes for the speaker. Blocking it again replaces the reason and the alert. */
export async function blockTask(
  call: WriteCall,
  task: StoredTask,
  why: string,
  named: readonly string[] | undefined,
): Promise<string[]> {
  const { tx, roster, speaker, settings } = call
  if (task.owner !== null) requireCanManageTask(call, task, "block")
  checkSize("the reason", why, null, settings.limits)
  const later = await tasksWaitingFor(tx, task)
  const owners = later.flatMap(({ owner }) => (owner === null ? [] : [roster.get(owner)]))
  const chosen = named?.flatMap((name) => roster.requireMembers(name)) ?? []
  const affected = activeExcept([...chosen, ...owners], speaker)

  await clearBlock(call, task, speaker)
  tx.emit(taskBlocked, { actor: speaker }, { task: formatTaskId(task), affects: affected.map(({ name }) => name) })
  const block = { why, at: tx.now, alert: null, formerState: task.block?.formerState ?? task.state }
  const blocked = await updateTask(tx, task, { state: "blocked", block, authors: withAuthor(task, speaker, ["block"]) })
  const alert = await alertAffected(call, blocked, speaker, affected)
  await updateTask(tx, task, { block: { ...block, alert: alert.message } })

  const alerted = alert.refusal === null ? alert.to : []
  const owner = task.owner !== null && ownerKnowsOf(task) ? [roster.get(task.owner)] : []
  const others = activeExcept([...decidersOf(call, task, speaker), ...owner], speaker, ...alerted)
  const missed = activeExcept(alert.to, ...alerted, ...others).map(({ name }) => name)
  const refused = missed.length > 0 ? [`The alert to ${listed(missed)} was not sent, since ${alert.refusal}`] : []
  const text = quoting`${quoteTitle(task)} is blocked, says ${speaker.name}: ${quoteBlockReason(blocked)}`
  await notify(call, others, task, joinTexts([text, ...refused], " "))
  const told = [...alerted, ...others].map(({ name }) => name)
  return [told.length > 0 ? `Told ${listed(told)}.` : "Nobody else was told.", ...refused]
}

/** Anyone may have removed the obstacle. */
export async function unblockTask(call: WriteCall, task: StoredTask): Promise<void> {
  const { tx, roster, speaker } = call
  if (!task.block) throw new EarshotError("conflict", `${formatTaskId(task)} is not blocked: it is ${task.state}.`)
  await clearBlock(call, task, speaker)
  await updateTask(tx, task, { state: task.block.formerState, block: null, readySince: null, nudge: null })
  tx.emit(taskUnblocked, { actor: speaker }, { task: formatTaskId(task) })
  const owner = task.owner !== null && ownerKnowsOf(task) ? [roster.get(task.owner)] : []
  const to = activeExcept([...owner, ...deciderWhoBlocked(call, task)], speaker)
  await notify(call, to, task, quoting`${speaker.name} has unblocked ${quoteTitle(task)}.`)
}

/** Someone who decides about a task, and has blocked it, relies on the block and must hear when another ends it. */
export function deciderWhoBlocked({ roster }: WriteContext, task: StoredTask): Teammate[] {
  const id = whoBlocked(task)
  return id !== undefined && mayDecide(roster.get(id), task) ? [roster.get(id)] : []
}

/** Withdraws the alert. That it is over is worth no turn to those who read it: a task of theirs wakes them when it can start. */
export async function clearBlock(context: WriteContext, { block }: StoredTask, actor: Teammate | null): Promise<void> {
  if (!block || block.alert === null) return
  const alert = await loadMessage(context.tx, block.alert)
  const readers = (await withdrawMessage(context, alert, actor ?? SYSTEM_MEMBER)).filter(
    ({ recipient }) => recipient !== actor?.id,
  )
  await notifyReaders(
    context,
    alert,
    readers.map((reader) => ({ ...reader, mode: reader.mode === "wake" ? "quiet" : reader.mode })),
  )
}
