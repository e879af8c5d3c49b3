import { sql } from "kysely"
import { messageId } from "../mail/queue.js"
import { query } from "../store/query.js"
import type { Context } from "../team/context.js"
import { hasRole, SYSTEM_MEMBER } from "../team/teammate.js"
import { dependenciesOf } from "../work/dependencies.js"
import { type StoredTask, unfinishedTasks } from "../work/tasks.js"
import { stillWanted } from "./lost-mail.js"

// Who has which work, and who waits for whom.

/** Stands for whoever will claim a task that has no owner yet. */
export const ANYONE = SYSTEM_MEMBER.id

/** An open request, as put to one member that hasn't answered it. */
export interface Question {
  message: number
  id: string
  asker: number
  recipient: number
  sentAt: number
  isRead: boolean
  /** It was given to the member, and is back in the queue. */
  isReturned: boolean
}

export interface Workload {
  active: StoredTask[]
  /** Tasks that it was given and could claim now. */
  assigned: StoredTask[]
  /** The requests that it has to answer. */
  owed: Question[]
  /** The wake mail that it had taken when its turn died, and that is still wanted. */
  lostMail: { sender: number }[]
  /** Its own requests. */
  asked: Question[]
  /** Tasks that it made for others, after it got work of its own. They may be parts of that work. */
  delegated: StoredTask[]
  /** The tasks that keep its own from starting. */
  awaited: StoredTask[]
}

const selectQuestions = query((builder) =>
  builder
    .selectFrom("deliveries")
    .select(["message", "sender as asker", "recipient", "outcome", "attempts", "lease_until", messageId(builder)])
    // Format 10 didn't copy the time to a delivery that had ended.
    .select(
      sql<number>`(select sent_at from messages where team = ${builder.team} and seq = deliveries.message)`.as(
        "sentAt",
      ),
    )
    .where(
      builder.isOneOf("message", sql`(select message from requests where team = ${builder.team} and state = 'open')`),
    )
    .where("copied", "=", 0)
    .where((eb) => eb("outcome", "is", null).or("outcome", "=", "read"))
    .orderBy("message"),
)

export type Workloads = (member: number) => Workload

export async function loadWorkloads(context: Context): Promise<Workloads> {
  const byMember = new Map<number, Workload>()
  const of: Workloads = (member) => {
    if (!byMember.has(member))
      byMember.set(member, { active: [], assigned: [], owed: [], lostMail: [], asked: [], delegated: [], awaited: [] })
    return byMember.get(member) as Workload
  }
  await addQuestions(context, of)
  await addLostMail(context, of)
  const tasks = await unfinishedTasks(context.tx)
  addOwnTasks(tasks, of)
  for (const task of tasks) if (isDelegated(context, task, of(task.creator))) of(task.creator).delegated.push(task)
  return of
}

async function addQuestions({ tx, roster }: Context, of: Workloads): Promise<void> {
  for (const { outcome, attempts, lease_until, ...row } of await tx.all(selectQuestions)) {
    if (roster.get(row.recipient).retired || roster.get(row.asker).retired) continue
    const question = {
      ...row,
      isRead: outcome === "read",
      isReturned: !outcome && attempts > 0 && lease_until === null,
    }
    of(row.recipient).owed.push(question)
    of(row.asker).asked.push(question)
  }
}

async function addLostMail({ tx, roster }: Context, of: Workloads): Promise<void> {
  for (const { id: member, turns } of roster.agents)
    if (turns.lostMail?.length) of(member).lostMail = await stillWanted(tx, member, turns.lostMail)
}

function addOwnTasks(tasks: readonly StoredTask[], of: Workloads): void {
  const byNumber = new Map(tasks.map((task) => [task.number, task]))
  for (const task of tasks) {
    if (task.owner === null || task.state === "blocked" || task.state === "checking") continue
    const { active, assigned, awaited } = of(task.owner)
    if (task.state === "active") active.push(task)
    else if (task.readySince !== null) assigned.push(task)
    else awaited.push(...dependenciesOf(task).flatMap((number) => byNumber.get(number) ?? []))
  }
}

/** The workload is that of the task's creator. */
function isDelegated({ tx, roster }: Context, task: StoredTask, { active, owed }: Workload): boolean {
  const hasStarted = task.state !== "open" || task.readySince !== null
  // A task that a worker leaves with no owner is a note for later, not something that it waits for.
  const isHandedOut = task.owner === null ? hasRole(roster.get(task.creator), ["lead"]) : task.owner !== task.creator
  const isEarlier = (time: number | null) => pastTime(time, tx.now) <= task.createdAt
  const isAfterOwnWork =
    active.some(({ claimedAt }) => isEarlier(claimedAt)) || owed.some(({ sentAt }) => isEarlier(sentAt))
  return hasStarted && isHandedOut && isAfterOwnWork
}

/** A task's or message's time that lies ahead is from before the clock was set back, and counts as long ago. */
export function pastTime(time: number | null, now: number): number {
  return time !== null && time <= now ? time : 0
}

export function hasWork({ active, assigned, owed, lostMail }: Workload): boolean {
  return active.length + assigned.length + owed.length + lostMail.length > 0
}

/** When the member got the oldest of its work. */
export function workSince({ active, assigned, owed }: Workload, now: number): number {
  const times = [
    ...active.map(({ claimedAt }) => claimedAt ?? 0),
    ...assigned.map(({ assignment, readySince }) => Math.max(assignment?.at ?? 0, readySince ?? 0)),
    ...owed.map(({ sentAt }) => sentAt),
  ]
  return times.length > 0 ? earliest(times.map((time) => pastTime(time, now))) : 0
}

/** Unlike `Math.min(...times)`, this takes any number of them. */
export function earliest(times: readonly number[]): number {
  return times.reduce((first, time) => Math.min(first, time), Number.POSITIVE_INFINITY)
}

/** Whether an answer or a finished task will wake the member, so that it may end its turn with work in hand. */
export function isWaiting({ asked, delegated }: Workload): boolean {
  return asked.length + delegated.length > 0
}

/**
 * The members that this one waits for. Its requests come first: a reviewer always waits for some task too, and the turn
 * that such a task starts does nothing for a request. A later task keeps nobody from one that it could do now.
 */
export function waitsFor({ active, assigned, asked, delegated, awaited }: Workload): number[] {
  if (asked.length > 0) return [...new Set(asked.map(({ recipient }) => recipient))]
  if (delegated.length === 0 && active.length + assigned.length > 0) return []
  return [...new Set([...delegated, ...awaited].map(whoMustFinish))]
}

/** A task that is being checked waits for no agent. */
export function whoMustFinish({ owner, state }: StoredTask): number {
  return owner === null || state === "checking" ? ANYONE : owner
}
