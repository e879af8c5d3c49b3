import { oneLine } from "../../../core/text.js"
import type { Session } from "../../team/sessions.js"
import { listTasks } from "../../work/tasks.js"
import { hasBackgroundJob, isMoving, quietSince, silentAt } from "../activity.js"
import type { Agent } from "../agents.js"
import type { Check } from "../context.js"
import { type Diagnosis, listWork, peekAt } from "../diagnosis.js"
import { hasWork, isWaiting } from "../workloads.js"

/** The agent should be at work. This stall always lies ahead of one that is, and each sign of life puts it off. */
export async function silent(check: Check, agent: Agent): Promise<Diagnosis | null> {
  const { member, presence, runner, blockedOn } = agent
  const { session } = presence
  // The engine limits the length of a turn itself.
  if (runner === "engine" || presence.state === "waiting" || blockedOn.length > 0) return null
  const detail = await describeSilence(check, agent)
  if (!detail) return null

  const since = Math.max(quietSince(agent), agent.workSince)
  // A hub that starts doesn't count a silence again that is on record.
  const isKnown = member.stall?.cause === "silent" && since <= member.stall.since
  const startsAt = isKnown ? 0 : silentAt(check, since)
  const quote = session?.state === "working" ? session.runningTool?.text : null
  return { cause: "silent", since, startsAt, detail, quote, command: peekAt(agent), reportAt: startsAt }
}

/** Null if no sign of life is expected. */
async function describeSilence(check: Check, agent: Agent): Promise<string | null> {
  const { session } = agent.presence
  if (!session) return ofCaller(agent)
  return session.state === "idle" ? ofBackgroundJob(check, agent) : ofTurn(agent, session)
}

function ofTurn({ member, work }: Agent, { runningTool }: Session): string | null {
  if (!hasWork(work) && member.turns.latest?.trigger !== "mail") return null
  return runningTool
    ? `is in a long call of ${oneLine(runningTool.name, 60)}, while it works on ${listWork(work)}`
    : `has shown no sign of life while it works on ${listWork(work)}`
}

async function ofBackgroundJob(check: Check, agent: Agent): Promise<string | null> {
  const { work } = agent
  if (!hasBackgroundJob(agent) || !hasWork(work) || isWaiting(work)) return null
  if (await isMoving(check, agent)) return null
  return `is still waiting for a background job, with ${listWork(work)} unfinished`
}

/** A caller's requests are left to their deadlines, since it has no turn that could be seen to stop. */
function ofCaller({ presence, work }: Agent): string | null {
  const tasks = [...work.active, ...work.assigned]
  if (tasks.length === 0 || presence.state === "idle" || isWaiting(work)) return null
  const silence = presence.lastSeen === null ? "never been seen" : "shown no sign of life"
  return `has ${silence}, with ${listTasks(tasks, 4)} unfinished`
}
