import { loadMessages } from "../mail/messages.js"
import type { Context } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { activeExcept, membersWithRole } from "../work/notify.js"
import { findUnfinished } from "../work/tasks.js"
import { type Agent, isReachable } from "./agents.js"
import type { Diagnosis } from "./diagnosis.js"

/**
 * Whoever gave the work, else the leads, else the humans. One that is stalled itself is passed over. One that is away
 * is told, for when it is back, but doesn't end the search.
 */
export async function decidersFor(
  context: Context,
  agents: Map<number, Agent>,
  agent: Agent,
  diagnosis: Diagnosis,
): Promise<Teammate[]> {
  const { roster } = context
  if (diagnosis.needsHuman) return roster.humans
  const deciders: Teammate[] = []
  for (const level of [await giversOf(context, agent, diagnosis), membersWithRole(context, ["lead"]), roster.humans]) {
    const able = activeExcept(level, agent.member, SYSTEM_MEMBER).filter(({ stall }) => !stall)
    deciders.push(...able)
    if (able.some(({ id, human }) => human || isReachable(agents.get(id) as Agent))) break
  }
  return activeExcept(deciders)
}

async function giversOf({ tx, roster }: Context, { member, work }: Agent, diagnosis: Diagnosis): Promise<Teammate[]> {
  const tasks = [...work.active, ...work.assigned]
  for (const number of diagnosis.idleTasks ?? []) {
    const task = await findUnfinished(tx, number)
    if (task) tasks.push(task)
  }
  const ofTasks = tasks.map(({ assignment, creator }) =>
    assignment && assignment.by !== member.id ? assignment.by : creator,
  )
  const givers = [...ofTasks, ...work.owed.map(({ asker }) => asker)]
  if (givers.length > 0) return givers.map((id) => roster.get(id))
  // With no task and no request, its work is the mail that woke it.
  const woken = member.cause?.isCurrent ? await loadMessages(tx, [member.cause.message]) : []
  return [...work.lostMail, ...woken].map(({ sender }) => roster.get(sender))
}
