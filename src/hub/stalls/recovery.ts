import { sendNotice } from "../mail/notices.js"
import { hasWakeMail } from "../mail/take.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import type { ClientFailure } from "../team/turn-state.js"
import { isModelDriven } from "../turns/answers.js"
import { updateTurns } from "../turns/record.js"
import { activeTasksOf, listTasks, type StoredTask } from "../work/tasks.js"
import { hasBackgroundJob, isAttended, isMoving } from "./activity.js"
import type { Agent } from "./agents.js"
import type { Check } from "./context.js"
import { hasWork, isWaiting, loadWorkloads } from "./workloads.js"

// What earshot tries before it tells anyone. It wakes an agent as a teammate would, with mail, so that recovery works
// for every client and is as durable as any message.

/** Returns whether it sent anything. */
export async function recover(check: Check): Promise<boolean> {
  let hasSent = false
  for (const agent of check.agents.values()) {
    const { member, presence, runner, whyNoWake } = agent
    if (presence.state !== "idle" || runner === "caller" || whyNoWake || member.paused) continue
    const { failure } = member.turns
    if (await (failure ? tryAgain(check, agent, failure) : remind(check, agent))) hasSent = true
  }
  return hasSent
}

async function tryAgain(check: Check, { member, work }: Agent, failure: ClientFailure): Promise<boolean> {
  const isDue = failure.retryAt !== null && failure.retryAt <= check.tx.now && failure.notice === null
  // Any wake mail starts the try as well as a notice would.
  if (!isDue || !hasWork(work) || (await hasWakeMail(check, member))) return false
  const reason = failure.kind === "rate_limit" ? "a rate limit" : "an API error"
  const notice = await askToGoOn(check, member, `Your last turn was cut short by ${reason}.`)
  await updateTurns(check, member.id, { failure: { ...failure, notice } })
  return true
}

/** A client is usually reminded by its stop hook. This is for the turn that had no need of it then, or no room. */
async function remind(check: Check, agent: Agent): Promise<boolean> {
  const { member, work, isExcused } = agent
  const { latest, hasReminder } = member.turns
  const hasStopped = work.active.length > 0 && !isWaiting(work) && !hasBackgroundJob(agent)
  const isOwed = latest?.ending?.outcome === "finished" && !latest.wasReminded && !hasReminder
  const mayRemind = !isExcused && !isAttended(agent) && isModelDriven(member)
  if (!hasStopped || !isOwed || !mayRemind || (await isMoving(check, agent))) return false
  await sendNotice(check, { to: [member], kind: "message", text: reminderOf(work.active) })
  await updateTurns(check, member.id, { hasReminder: true })
  return true
}

/** Wakes the member to carry on after `why`, which is a sentence. Returns the message's number. */
export async function askToGoOn(change: WriteContext, member: Teammate, why: string): Promise<number> {
  const tasks = await activeTasksOf(change.tx, member.id)
  const text = `${why} Go on ${tasks.length > 0 ? `with ${listTasks(tasks, 4)}` : "where you left off"}.`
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
