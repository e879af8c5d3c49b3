import { listed } from "../../core/text.js"
import { sendNotice } from "../mail/notices.js"
import { hasWakeMail } from "../mail/take.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { isModelDriven } from "../turns/answers.js"
import { updateTurns } from "../turns/record.js"
import { activeTasksOf, formatTaskId, listTasks, type StoredTask } from "../work/tasks.js"
import { type Agent, isAttended, isMoving } from "./agents.js"
import { hasWork, isWaiting, loadWorkloads } from "./workloads.js"

// What earshot tries before it tells anyone. It wakes an agent as a teammate would, with mail, so that recovery works
// for every client and is as durable as any message.

/** Returns whether it sent the agent anything. */
export async function recover(change: WriteContext, agent: Agent): Promise<boolean> {
  const { member, presence, work, runner, whyNoWake } = agent
  const { failure, latest, hasReminder } = member.turns
  if (presence.state !== "idle" || runner === "caller" || whyNoWake || member.paused) return false

  if (failure) {
    const isDue = failure.retryAt !== null && failure.retryAt <= change.tx.now && failure.notice === null
    if (!isDue || !hasWork(work) || (await hasWakeMail(change, member))) return false
    const reason = failure.kind === "rate_limit" ? "a rate limit" : "an API error"
    const notice = await askToGoOn(change, member, `Your last turn was cut short by ${reason}.`)
    await updateTurns(change, member.id, { failure: { ...failure, notice } })
    return true
  }

  // A client is usually reminded by its stop hook. This is for the turn that had no need of it then, or no room.
  const mayRemind = latest?.ending?.outcome === "finished" && !latest.wasReminded && !hasReminder && !isAttended(agent)
  const hasStopped = work.active.length > 0 && !isWaiting(work) && !latest?.ending?.hasBackgroundJob
  if (!mayRemind || !hasStopped || agent.isExcused || !isModelDriven(member) || (await isMoving(change, agent)))
    return false
  await sendNotice(change, { to: [member], kind: "message", text: reminderOf(work.active) })
  await updateTurns(change, member.id, { hasReminder: true })
  return true
}

/** Wakes the member to carry on after `why`, which is a sentence. Returns the message's number. */
export async function askToGoOn(change: WriteContext, member: Teammate, why: string): Promise<number> {
  const tasks = (await activeTasksOf(change.tx, member.id)).map(formatTaskId)
  const text = `${why} Go on ${tasks.length > 0 ? `with ${listed(tasks, "and", 4)}` : "where you left off"}.`
  return (await sendNotice(change, { to: [member], kind: "message", text })).seq
}

/** The text with which a client's stop hook continues the turn, if the agent is about to leave a task lying. */
export async function reminderAtStop(context: Context, member: Teammate): Promise<string | null> {
  const { latest } = member.turns
  if (latest?.trigger === "person" || latest?.wasReminded || member.rest) return null
  if ((await activeTasksOf(context.tx, member.id)).length === 0) return null
  const work = (await loadWorkloads(context))(member.id)
  return isWaiting(work) ? null : reminderOf(work.active)
}

function reminderOf(tasks: readonly StoredTask[]): string {
  return `${listTasks(tasks, 4)} ${tasks.length > 1 ? "are" : "is"} still active, and your plain text reaches no teammate. Go on, or call task with done or block, or ask with msg_send as a request.`
}
