import { loadMessages } from "../mail/messages.js"
import type { Context } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { activeExcept, membersWithRole } from "../work/notify.js"
import { findUnfinished } from "../work/tasks.js"
import { isReachable } from "./activity.js"
import { agentOf, type Check } from "./context.js"
import type { Case } from "./diagnosis.js"

/**
 * Whoever gave the work, else the leads, else the humans. One that is stalled itself is passed over. One that is away
 * is told, for when it is back, but doesn't end the search.
 */
export async function decidersFor(check: Check, stalled: Case): Promise<Teammate[]> {
  const { roster } = check
  if (stalled.diagnosis.needsHuman) return roster.humans
  const deciders: Teammate[] = []
  for (const level of [await giversOf(check, stalled), membersWithRole(check, ["lead"]), roster.humans]) {
    const able = activeExcept(level, stalled.agent.member, SYSTEM_MEMBER).filter(({ stall }) => !stall)
    deciders.push(...able)
    if (able.some(({ id, human }) => human || isReachable(agentOf(check, id)))) break
  }
  return activeExcept(deciders)
}

async function giversOf({ tx, roster }: Context, { agent, diagnosis }: Case): Promise<Teammate[]> {
  const { member, work } = agent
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
