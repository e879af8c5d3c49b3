import type { Context } from "../../team/context.js"
import { hasRole } from "../../team/teammate.js"
import { whoBlocked } from "../../work/authorship.js"
import { decidersOf } from "../../work/notify.js"
import { listTasks, type StoredTask, unfinishedTasks } from "../../work/tasks.js"
import { hasAskedHuman, isMoving, leftAloneAt } from "../activity.js"
import type { Agent } from "../agents.js"
import type { Check } from "../context.js"
import { type Diagnosis, GATHER_FOR, showFirstOf } from "../diagnosis.js"
import { type LeftTask, leftTasks } from "../left-tasks.js"
import { earliest } from "../workloads.js"

// A standstill is the deadlock in which every agent is idle and tasks are left. It is the last net: it catches a task
// whose decider was told of it, such as a blocked one, and then did nothing.

type Diagnoses = Map<number, Diagnosis>

/** `stalled` are the agents with a stall of another cause. While there is one, somebody is told of that instead. */
export async function findStandstill(check: Check, stalled: ReadonlySet<number>): Promise<Diagnoses> {
  const all = [...check.agents.values()]
  const idle = all.filter(({ presence, isExcused }) => presence.state === "idle" && !isExcused)
  const idleSince = Math.max(0, ...idle.map(({ presence }) => presence.idleSince ?? 0))
  const left = (await leftTasks(check, idleSince)).filter(({ task }) => !awaitsHuman(check, task))
  if (left.length === 0) return new Map()

  const still: Agent[] = []
  for (const agent of all) if (!stalled.has(agent.member.id) && !(await isMoving(check, agent))) still.push(agent)
  const known = knownStandstill(check, still, left)
  // The end of a check may well wake somebody.
  const isChecking = (await unfinishedTasks(check.tx)).some(
    (task) => task.state === "checking" && !task.check?.pending?.obstacle,
  )
  return known.size > 0 || still.length < all.length || isChecking ? known : newStandstill(check, idle, left)
}

/** Whether the task's owner, or one of its deciders, has a question before a human. */
function awaitsHuman(check: Check, task: StoredTask): boolean {
  const involved = [task.owner, ...decidersOf(check, task, null).map(({ id }) => id)]
  return involved.flatMap((id) => check.agents.get(id ?? 0) ?? []).some((agent) => hasAskedHuman(check, agent))
}

/** The notice wakes the decider, which must not end the standstill before anything has been decided. */
function knownStandstill(context: Context, still: Agent[], left: LeftTask[]): Diagnoses {
  const byNumber = new Map(left.map(({ task }) => [task.number, task]))
  const found: Diagnoses = new Map()
  for (const { id, stall } of still.map(({ member }) => member)) {
    const tasks = stall?.idleTasks?.flatMap((number) => byNumber.get(number) ?? []) ?? []
    if (stall && tasks.length > 0) found.set(id, describeStandstill(context, tasks, stall.since))
  }
  return found
}

/** Each task's stall is its owner's, or is shared by those who could have taken it. */
function newStandstill(check: Check, idle: Agent[], left: LeftTask[]): Diagnoses {
  const since = Math.max(earliest(left.map(({ leftAt }) => leftAt)), ...idle.map((agent) => leftAloneAt(check, agent)))
  const due = left.filter(({ leftAt }) => leftAt <= since || check.schedule.hasCome(leftAt)).map(({ task }) => task)
  const takers = takersOfFreeTasks(check, idle)
  const found: Diagnoses = new Map()
  for (const [id, agent] of check.agents) {
    const tasks = due.filter(({ owner }) => (owner === null ? takers.includes(agent) : owner === id))
    if (tasks.length > 0) found.set(id, describeStandstill(check, tasks, since))
  }
  return found
}

/** The idle workers, or else the idle leads, or else those that hang in a turn with no work of their own. */
function takersOfFreeTasks({ agents }: Check, idle: Agent[]): Agent[] {
  const workers = idle.filter(({ member }) => !hasRole(member, ["lead"]))
  const hanging = [...agents.values()].filter(
    ({ presence, isExcused, blockedOn }) => presence.state === "working" && !isExcused && blockedOn.length === 0,
  )
  return [workers, idle].find((some) => some.length > 0) ?? hanging
}

function describeStandstill(context: Context, tasks: readonly StoredTask[], since: number): Diagnosis {
  const startsAt = since + GATHER_FOR
  return {
    cause: "deadlock",
    since,
    startsAt,
    detail: `is idle like the rest of the team, while ${describeTasks(tasks)}`,
    command: showFirstOf(tasks),
    reportAt: startsAt,
    informed: whoKnowsOfAll(context, tasks),
    idleTasks: tasks.map(({ number }) => number),
  }
}

/** Such as "t1 is blocked, and t2 and t3 are unclaimed". */
function describeTasks(tasks: readonly StoredTask[]): string {
  const blocked = tasks.filter(({ block }) => block)
  const unclaimed = tasks.filter(({ block, readySince }) => !block && readySince !== null)
  const unready = tasks.filter(({ block, readySince }) => !block && readySince === null)
  const are = (some: StoredTask[]) => `${listTasks(some, 4)} ${some.length > 1 ? "are" : "is"}`
  const facts = [
    blocked.length > 0 && `${are(blocked)} blocked`,
    unclaimed.length > 0 && `${are(unclaimed)} unclaimed`,
    unready.length > 0 && `${listTasks(unready, 4)} can't start`,
  ]
  return facts.filter(Boolean).join(", and ")
}

/** The members that need no notice, since they blocked these tasks themselves or the Nudge Rule has told them. */
function whoKnowsOfAll(context: Context, tasks: readonly StoredTask[]): number[] {
  const knowing = (task: StoredTask) =>
    task.nudge?.isReported && !task.block
      ? decidersOf(context, task, null).map(({ id }) => id)
      : [whoBlocked(task) ?? 0]
  return tasks.map(knowing).reduce((common, ids) => common.filter((id) => ids.includes(id)))
}
