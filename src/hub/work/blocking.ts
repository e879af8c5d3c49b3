import { taskBlocked, taskUnblocked } from "../../contract/events/work.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed } from "../../core/text.js"
import { loadMessage } from "../mail/messages.js"
import { joined, worded } from "../mail/quotes.js"
import { tellReaders, withdrawMessage } from "../mail/withdraw.js"
import type { Change, Command } from "../team/context.js"
import { type Teammate, THE_HUB } from "../team/teammate.js"
import { blockerOf, titleOf, whoBlocked, writtenBy } from "./authorship.js"
import { tasksWaitingFor } from "./dependencies.js"
import { decidersOf, except, mayDecide, tell } from "./notify.js"
import { hasHeardOf } from "./owner-mail.js"
import { requireSayOverTask } from "./permissions.js"
import { changeTask, idOf, type StoredTask } from "./tasks.js"
import { alertAffected } from "./triggers.js"

/** Returns the notes for the speaker. Blocking it again replaces the reason and the alert. */
export async function blockTask(
  call: Command,
  task: StoredTask,
  why: string,
  named: readonly string[] | undefined,
): Promise<string[]> {
  const { tx, roster, speaker, settings } = call
  if (task.owner !== null) requireSayOverTask(call, task, "block")
  checkSize("the reason", why, null, settings.limits)
  const later = await tasksWaitingFor(tx, task)
  const owners = later.flatMap(({ owner }) => (owner === null ? [] : [roster.get(owner)]))
  const chosen = named?.flatMap((name) => roster.requireMembers(name)) ?? []
  const affected = except([...chosen, ...owners], speaker)

  await clearBlock(call, task, speaker)
  tx.emit(taskBlocked, { actor: speaker }, { task: idOf(task), affects: affected.map(({ name }) => name) })
  const block = { why, at: tx.now, alert: null, formerState: task.block?.formerState ?? task.state }
  const blocked = await changeTask(tx, task, { state: "blocked", block, authors: writtenBy(task, speaker, ["block"]) })
  const alert = await alertAffected(call, blocked, speaker, affected)
  await changeTask(tx, task, { block: { ...block, alert: alert.message } })

  const alerted = alert.refusal === null ? alert.to : []
  const owner = task.owner !== null && hasHeardOf(task) ? [roster.get(task.owner)] : []
  const others = except([...decidersOf(call, task, speaker), ...owner], speaker, ...alerted)
  const missed = except(alert.to, ...alerted, ...others).map(({ name }) => name)
  const refused = missed.length > 0 ? [`The alert to ${listed(missed)} was not sent, since ${alert.refusal}`] : []
  const text = worded`${titleOf(task)} is blocked, says ${speaker.name}: ${blockerOf(blocked)}`
  await tell(call, others, task, joined([text, ...refused], " "))
  const told = [...alerted, ...others].map(({ name }) => name)
  return [told.length > 0 ? `Told ${listed(told)}.` : "Nobody else was told.", ...refused]
}

/** Anyone may have removed the obstacle. */
export async function unblockTask(call: Command, task: StoredTask): Promise<void> {
  const { tx, roster, speaker } = call
  if (!task.block) throw new EarshotError("conflict", `${idOf(task)} is not blocked: it is ${task.state}.`)
  await clearBlock(call, task, speaker)
  await changeTask(tx, task, { state: task.block.formerState, block: null, readySince: null, nudge: null })
  tx.emit(taskUnblocked, { actor: speaker }, { task: idOf(task) })
  const owner = task.owner !== null && hasHeardOf(task) ? [roster.get(task.owner)] : []
  const to = except([...owner, ...deciderWhoBlocked(call, task)], speaker)
  await tell(call, to, task, worded`${speaker.name} has unblocked ${titleOf(task)}.`)
}

/** Someone who decides about a task, and has blocked it, relies on the block and must hear when another ends it. */
export function deciderWhoBlocked({ roster }: Change, task: StoredTask): Teammate[] {
  const id = whoBlocked(task)
  return id !== undefined && mayDecide(roster.get(id), task) ? [roster.get(id)] : []
}

/** Withdraws the alert. That it is over is worth no turn to those who read it: a task of theirs wakes them when it can start. */
export async function clearBlock(change: Change, { block }: StoredTask, actor: Teammate | null): Promise<void> {
  if (!block || block.alert === null) return
  const alert = await loadMessage(change.tx, block.alert)
  const readers = (await withdrawMessage(change, alert, actor ?? THE_HUB)).filter(
    ({ recipient }) => recipient !== actor?.id,
  )
  await tellReaders(
    change,
    alert,
    readers.map((reader) => ({ ...reader, mode: reader.mode === "wake" ? "quiet" : reader.mode })),
  )
}
