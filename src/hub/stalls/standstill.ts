import type { Context } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import { hasRole } from "../team/teammate.js"
import { whoBlocked } from "../work/authorship.js"
import { decidersOf } from "../work/notify.js"
import { listTasks, type StoredTask, unfinishedTasks } from "../work/tasks.js"
import { type Agent, isAttended, isMoving } from "./agents.js"
import { type Diagnosis, GATHER_FOR } from "./diagnosis.js"

// A standstill is the deadlock in which every agent is idle and tasks are left. It is the last net: it catches a task
// whose decider was told of it, such as a blocked one, and then did nothing.

/**
 * When the task has been left for long enough, or null if it needs nobody's decision: it is active, or comes after
 * another, or is a human's. The Nudge Rule gets its turn first, which begins once agents are idle.
 */
function leftAt(context: Context, task: StoredTask, idleSince = 0): number | null {
  const { roster, settings } = context
  const owner = task.owner === null ? null : roster.get(task.owner)
  if (task.state === "active" || owner?.human || owner?.paused || owner?.rest) return null
  // A blocked task that no agent can decide about is on the humans' list already.
  if (task.block) return decidersOf(context, task, owner).some(({ human }) => !human) ? task.block.at : null
  if (task.readySince === null) return task.deadEnds?.length ? 0 : null
  const { nudge } = settings.timing
  return task.nudge ? task.nudge.at + nudge : Math.max(task.readySince, task.assignment?.at ?? 0, idleSince) + 2 * nudge
}

/** The tasks that have no owner while no agent is there to take them, and when the next would join them. */
export async function unattendedTasks(context: Context) {
  const { tx, roster } = context
  const free = (await unfinishedTasks(tx)).filter(({ owner }) => owner === null)
  const isAnyoneThere = () => roster.agents.some((member) => presenceOf(context, member).state !== "offline")
  const left = (free.length === 0 || tx.team.paused || isAnyoneThere() ? [] : free).flatMap((task) => {
    const since = leftAt(context, task)
    return since === null ? [] : { task, since: Math.max(since, task.createdAt) }
  })
  return { due: left.filter(({ since }) => since <= tx.now), nextAt: left.find(({ since }) => since > tx.now)?.since }
}

/** `others` are the stalls that have another cause. While there is one, somebody is told of that instead. */
export async function findStandstill(context: Context, agents: Map<number, Agent>, others: Map<number, Diagnosis>) {
  const { tx, roster, settings } = context
  const all = [...agents.values()]
  const awaitsHuman = (member: number | null) =>
    agents.get(member ?? 0)?.work.asked.some(({ recipient }) => roster.get(recipient).human)
  const idle = all.filter(({ presence, isExcused }) => presence.state === "idle" && !isExcused)
  const idleSince = Math.max(0, ...idle.map(({ presence }) => presence.idleSince ?? 0))
  const left = new Map(
    (await unfinishedTasks(tx)).flatMap((task) => {
      const at = leftAt(context, task, idleSince)
      const involved = at === null ? [] : [task.owner, ...decidersOf(context, task, null).map(({ id }) => id)]
      return at === null || involved.some(awaitsHuman) ? [] : [[task.number, { task, at }] as const]
    }),
  )
  const found = new Map<number, Diagnosis>()
  if (left.size === 0 || tx.team.paused) return found

  const moving = new Set<Agent>()
  for (const agent of all) if (await isMoving(context, agent)) moving.add(agent)
  // The notice wakes the decider, which must not end the standstill before anything has been decided.
  for (const agent of all.filter((one) => !moving.has(one) && !others.has(one.member.id))) {
    const { stall } = agent.member
    const tasks = stall?.idleTasks?.flatMap((number) => left.get(number)?.task ?? []) ?? []
    if (stall && tasks.length > 0) found.set(agent.member.id, describeStandstill(context, tasks, stall.since))
  }
  const hasOtherStall = [...others.values()].some(({ startsAt = 0, cause }) => startsAt <= tx.now || cause !== "silent")
  if (found.size > 0 || moving.size > 0 || hasOtherStall) return found

  const quietSince = (agent: Agent) => (agent.presence.idleSince ?? 0) + (isAttended(agent) ? settings.timing.nudge : 0)
  const since = Math.max(
    ...idle.map(quietSince),
    [...left.values()].reduce((earliest, { at }) => Math.min(earliest, at), Number.POSITIVE_INFINITY),
  )
  const due = [...left.values()].filter(({ at }) => at <= Math.max(since, tx.now)).map(({ task }) => task)
  const workers = idle.filter(({ member }) => !hasRole(member, ["lead"]))
  for (const agent of all) {
    const takesFreeTasks = (workers.length > 0 ? workers : idle).includes(agent)
    const tasks = due.filter(({ owner }) => (owner === null ? takesFreeTasks : owner === agent.member.id))
    if (tasks.length > 0) found.set(agent.member.id, describeStandstill(context, tasks, since))
  }
  return found
}

function describeStandstill(context: Context, tasks: readonly StoredTask[], since: number): Diagnosis {
  const describe = (state: string, matches: (task: StoredTask) => boolean) => {
    const some = tasks.filter(matches)
    return some.length > 0 ? `${listTasks(some, 4)} ${state.replace("is", some.length > 1 ? "are" : "is")}` : []
  }
  const facts = [
    describe("is blocked", ({ block }) => block !== null),
    describe("is unclaimed", ({ block, readySince }) => !block && readySince !== null),
    describe("can't start", ({ block, readySince }) => !block && readySince === null),
  ].flat()
  const startsAt = since + GATHER_FOR
  return {
    cause: "deadlock",
    since,
    startsAt,
    detail: `is idle like the rest of the team, while ${facts.join(", and ")}`,
    command: `earshot task show ${listTasks(tasks.slice(0, 1))}`,
    reportAt: startsAt,
    informed: whoKnowsOfAll(context, tasks),
    idleTasks: tasks.map(({ number }) => number),
  }
}

/** The members that need no notice, since they blocked these tasks themselves or the Nudge Rule has told them. */
function whoKnowsOfAll(context: Context, tasks: readonly StoredTask[]): number[] {
  const knowing = (task: StoredTask) =>
    task.nudge?.isReported && !task.block
      ? decidersOf(context, task, null).map(({ id }) => id)
      : [whoBlocked(task) ?? 0]
  return tasks.map(knowing).reduce((common, ids) => common.filter((id) => ids.includes(id)))
}
