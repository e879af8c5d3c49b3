import { hasWakeMail } from "../mail/take.js"
import type { Context } from "../team/context.js"
import { blockedReason, isHosted } from "../team/hosting.js"
import { type Presence, presenceOf, whyNoWake } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { tasksAwaitedBy } from "../work/await-tasks.js"
import type { StoredTask } from "../work/tasks.js"
import { ANYONE, loadWorkloads, type Workload } from "./workloads.js"

/** All that a check for stalls knows of one agent. */
export interface Agent {
  member: Teammate
  presence: Presence
  work: Workload
  /** Who runs its turns: a coding client, the turn engine, or a program of which the hub sees only the calls. */
  runner: "client" | "engine" | "caller"
  /** It is paused or resting. */
  isExcused: boolean
  /** Why mail doesn't start a turn of its client's. */
  whyNoWake: string | null
  /** The members whose answer it is blocked on, in `ask`, or whose tasks, in `task wait`. */
  blockedOn: number[]
  /** Those tasks. Waiting for one of its own is no waiting for anybody. */
  blockingTasks: StoredTask[]
}

export async function loadAgents(context: Context): Promise<Map<number, Agent>> {
  const { roster, waits } = context
  const workloads = await loadWorkloads(context)
  const agents = roster.agents.map(async (member): Promise<Agent> => {
    const presence = presenceOf(context, member)
    const { session } = presence
    const { open, retry, latest } = member.turns
    // Between turns, a gateway is only a caller that waits for mail.
    const isEngineRun = isHosted(member) || open || retry || (latest?.id && presence.state === "idle")
    const asked = waits.reasonsOf(member.id).flatMap((reason) => (reason.for === "answer" ? reason.from : []))
    const blockingTasks = (await tasksAwaitedBy(context, member.id)).filter(({ owner }) => owner !== member.id)
    return {
      member,
      presence,
      work: workloads(member.id),
      runner: session ? "client" : isEngineRun ? "engine" : "caller",
      isExcused: member.paused || member.rest !== null,
      whyNoWake: session
        ? (whyNoWake(context, member, session) ?? (session.wake?.report ? "it didn't react to its wakes" : null))
        : null,
      blockedOn: [...asked, ...blockingTasks.map(({ owner }) => owner ?? ANYONE)],
      blockingTasks,
    }
  })
  return new Map((await Promise.all(agents)).map((agent) => [agent.member.id, agent]))
}

/** Whether the agent is in a turn, or mail is about to start one. */
export async function isMoving(context: Context, agent: Agent): Promise<boolean> {
  const { member, presence, blockedOn, whyNoWake } = agent
  if (blockedOn.length > 0) return false
  if (presence.state === "working" || presence.state === "waiting") return true
  const mayBeWoken = presence.state === "idle" && !whyNoWake && !blockedReason(member, context.tx.now)
  return mayBeWoken && hasWakeMail(context, member)
}

/** Whether the agent would see a notice soon. */
export function isReachable({ presence, isExcused, whyNoWake }: Agent): boolean {
  return !isExcused && presence.state !== "offline" && !(presence.state === "idle" && whyNoWake)
}

/** Whether a person may still be at the agent's window: they began or broke off its last turn, or it has had none since it was opened or cleared. */
export function isAttended({ member, presence: { session } }: Agent): boolean {
  const { latest } = member.turns
  if (!session) return false
  if (!session.hasHadTurn || !latest?.ending || latest.ending.at < session.openedAt) return true
  return latest.trigger === "person" || latest.ending.outcome === "interrupted" || latest.ending.outcome === "gone"
}
