import type { Context } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import { isDown } from "../team/launch-state.js"
import { type Presence, presenceOf, whyNoWake } from "../team/presence.js"
import type { Session } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"
import { tasksAwaitedBy } from "../work/await-tasks.js"
import type { StoredTask } from "../work/tasks.js"
import { loadWorkloads, type Workload, whoMustFinish, workSince } from "./workloads.js"

/** All that a check for stalls knows of one agent. */
export interface Agent {
  member: Teammate
  presence: Presence
  work: Workload
  /** When it got the oldest of its work. */
  workSince: number
  /** Who runs its turns: a coding client, the turn engine, or a program of which the hub sees only the calls. */
  runner: "client" | "engine" | "caller"
  /** It is paused, resting or down. */
  isExcused: boolean
  /** Why mail doesn't start a turn of its client's. */
  whyNoWake: string | null
  /** The members whose answer it is blocked on, in `ask`, or whose tasks, in `task wait`. */
  blockedOn: number[]
  /** Those tasks. Waiting for one of its own is no waiting for anybody. */
  blockingTasks: StoredTask[]
}

export async function loadAgents(context: Context): Promise<Map<number, Agent>> {
  const workloadOf = await loadWorkloads(context)
  const agents = new Map<number, Agent>()
  for (const member of context.roster.agents)
    agents.set(member.id, await loadAgent(context, member, workloadOf(member.id)))
  return agents
}

async function loadAgent(context: Context, member: Teammate, work: Workload): Promise<Agent> {
  const presence = presenceOf(context, member)
  const asked = context.waits.reasonsOf(member.id).flatMap((reason) => (reason.for === "answer" ? reason.from : []))
  const blockingTasks = (await tasksAwaitedBy(context, member.id)).filter((task) => whoMustFinish(task) !== member.id)
  return {
    member,
    presence,
    work,
    workSince: workSince(work, context.tx.now),
    runner: runnerOf(member, presence),
    isExcused: member.paused || member.rest !== null || isDown(member),
    whyNoWake: presence.session ? whyUnwakeable(context, member, presence.session) : null,
    blockedOn: [...asked, ...blockingTasks.map(whoMustFinish)],
    blockingTasks,
  }
}

function runnerOf(member: Teammate, { session, state }: Presence): Agent["runner"] {
  if (session) return "client"
  const { open, retry, latest } = member.turns
  // Between turns, a gateway is known only by its last turn and by its waiting for the next.
  const isGateway = open || retry || (latest?.id && state === "idle")
  return isHosted(member) || isGateway ? "engine" : "caller"
}

function whyUnwakeable(context: Context, member: Teammate, session: Session): string | null {
  return whyNoWake(context, member, session) ?? (session.wake?.report ? "it didn't react to its wakes" : null)
}
