import { EarshotError } from "../core/errors.js"
import { checkSize } from "../core/limits.js"
import { loadMessage } from "../mail/messages.js"
import { tellReaders, withdrawMessage } from "../mail/withdraw.js"
import type { Change, Command } from "../team/context.js"
import { type Teammate, THE_HUB } from "../team/teammate.js"
import { comesAfter } from "./dependencies.js"
import { taskBlocked, taskUnblocked } from "./events.schema.js"
import { requireSayOverTask } from "./permissions.js"
import { changeTask, idOf, type StoredTask, unfinishedTasks } from "./tasks.js"
import { decidersOf, except, excerpt, nameOf, tell } from "./telling.js"
import { alertAffected } from "./triggers.js"

/** Returns who was told. Blocking it again replaces the reason and the alert. */
export async function blockTask(
  call: Command,
  task: StoredTask,
  why: string,
  named: readonly string[] | undefined,
): Promise<Teammate[]> {
  const { tx, roster, speaker, settings } = call
  if (task.owner !== null) requireSayOverTask(call, task, "block")
  checkSize("the reason", why, null, settings.limits)
  const later = (await unfinishedTasks(tx)).filter((other) => comesAfter(other).includes(task.number))
  const owners = later.flatMap(({ owner }) => (owner === null ? [] : [roster.get(owner)]))
  const chosen = named?.flatMap((name) => roster.requireMembers(name)) ?? []
  const affected = except([...chosen, ...owners], speaker)

  await clearBlock(call, task, speaker)
  tx.emit(taskBlocked, { actor: speaker }, { task: idOf(task), affects: affected.map(({ name }) => name) })
  const alert = await alertAffected(call, task, speaker, why, affected)
  await changeTask(tx, task, {
    state: "blocked",
    block: { why, at: tx.now, alert: alert.message, formerState: task.block?.formerState ?? task.state },
  })

  const owner = task.owner === null || task.state === "open" ? [] : [roster.get(task.owner)]
  const others = except([...decidersOf(call, task, speaker), ...owner], speaker, ...alert.to)
  await tell(call, others, task, `${nameOf(task)} is blocked, says ${speaker.name}: ${excerpt(why, 400)}`)
  return [...alert.to, ...others]
}

/** Anyone may have removed the obstacle. */
export async function unblockTask(call: Command, task: StoredTask): Promise<void> {
  const { tx, roster, speaker } = call
  if (!task.block) throw new EarshotError("conflict", `${idOf(task)} is not blocked: it is ${task.state}.`)
  await clearBlock(call, task, speaker)
  await changeTask(tx, task, { state: task.block.formerState, block: null, readySince: null, nudge: null })
  tx.emit(taskUnblocked, { actor: speaker }, { task: idOf(task) })
  const knowsOfIt = task.owner !== null && (task.claimedAt !== null || task.assignment?.isTold)
  if (knowsOfIt)
    await tell(call, except([roster.get(task.owner)], speaker), task, `${speaker.name} has unblocked ${nameOf(task)}.`)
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
