import type { Context } from "../team/context.js"
import { listTasks } from "../work/tasks.js"
import { type Agent, isAttended, isMoving } from "./agents.js"
import { type Diagnosis, GATHER_FOR } from "./diagnosis.js"
import { waitsFor } from "./workloads.js"

// A ring is a cycle of agents that wait for each other. Any one answer would wake an agent, so a ring is a deadlock
// only if nobody that its members wait for, however indirectly, is moving.

type Graph = Map<number, number[]>

/** `mayClose` means that a ring lacks only a caller's going idle, which no event announces. */
export async function findRings(context: Context, agents: Map<number, Agent>) {
  const waiting: Graph = new Map()
  for (const [id, { work, blockedOn, isExcused }] of agents) {
    const awaited = (blockedOn.length > 0 ? blockedOn : waitsFor(work)).filter((other) => other !== id)
    if (awaited.length > 0 && !isExcused) waiting.set(id, awaited)
  }
  const candidates = withoutWayOut(waiting)
  const atRest = new Map(candidates)
  for (const id of candidates.keys()) {
    const agent = agents.get(id) as Agent
    const isGone = agent.presence.state === "offline" && agent.runner !== "caller"
    // A turn that leaves the ring as it is must not have it taken back and told again.
    const isKnown = agent.member.stall?.cause === "deadlock" && agent.work.asked.length > 0
    if (isGone || agent.member.turns.failure || (!isKnown && (await isMoving(context, agent)))) atRest.delete(id)
  }

  const stuck = withoutWayOut(atRest)
  const rings = new Map<number, Diagnosis>()
  for (const id of stuck.keys()) {
    const ring = cycleThrough(stuck, id)?.map((member) => agents.get(member) as Agent)
    if (ring) rings.set(id, describeRing(context, ring))
  }
  const mayClose = [...candidates.keys()].some((id) => agents.get(id)?.runner === "caller" && !stuck.has(id))
  return { rings, mayClose }
}

/** Removes whoever waits for somebody outside the graph, until nobody is left that does. */
function withoutWayOut(graph: Graph): Graph {
  const left = new Map([...graph].filter(([, awaited]) => awaited.every((other) => graph.has(other))))
  return left.size === graph.size ? left : withoutWayOut(left)
}

/** The shortest cycle that starts at `start`. None for an agent that only waits for a ring. */
function cycleThrough(graph: Graph, start: number): number[] | undefined {
  const paths = new Map([[start, [start]]])
  for (const [member, path] of paths)
    for (const next of graph.get(member) ?? []) {
      if (next === start) return path
      if (!paths.has(next)) paths.set(next, [...path, next])
    }
  return undefined
}

function describeRing({ tx, settings }: Context, ring: Agent[]): Diagnosis {
  const [{ member }] = ring as [Agent]
  const links = ring.map((agent, index) => linkBetween(agent, ring[(index + 1) % ring.length] as Agent))
  const since = member.stall?.cause === "deadlock" ? member.stall.since : tx.now
  const attendedUntil = ring.filter(isAttended).map(({ presence }) => (presence.idleSince ?? 0) + settings.timing.nudge)
  return {
    cause: "deadlock",
    since,
    detail: `is in a deadlock: ${links.map(({ text }) => text).join(", and ")}`,
    command: links[0]?.command ?? "",
    reportAt: Math.max(since + GATHER_FOR, ...attendedUntil),
  }
}

function linkBetween({ member, work, blockingTasks }: Agent, { member: next }: Agent) {
  const question = work.asked.find(({ recipient }) => recipient === next.id)
  const awaited = [...blockingTasks, ...work.delegated, ...work.awaited]
  const task = listTasks(awaited.filter(({ owner }) => owner === next.id).slice(0, 1))
  return {
    text: `${member.name} waits for ${next.name} to ${question ? `answer ${question.id}` : task ? `finish ${task}` : "answer"}`,
    command: question ? `earshot show ${question.id}` : task ? `earshot task show ${task}` : "earshot status",
  }
}
