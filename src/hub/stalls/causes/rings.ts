import { SECOND } from "../../../core/duration.js"
import type { Context } from "../../team/context.js"
import { formatTaskId } from "../../work/tasks.js"
import { isAttended, isMoving, leftAloneAt, quietSince, standingFailure } from "../activity.js"
import type { Agent } from "../agents.js"
import { agentOf, type Check } from "../context.js"
import { type Diagnosis, GATHER_FOR, showFirstOf } from "../diagnosis.js"
import { waitsFor } from "../workloads.js"

// A ring is a cycle of agents that wait for each other. Any one answer would wake an agent, so a ring is a deadlock
// only if nobody that its members wait for, however indirectly, is moving.

/** For each agent, the members that it waits for. */
type Graph = Map<number, number[]>

/** How often to look at a ring that lacks only a caller's going idle, which no event announces. */
const POLL_EVERY = 3 * SECOND

export async function findRings(check: Check): Promise<Map<number, Diagnosis>> {
  const candidates = withoutWayOut(waitGraph(check))
  const atRest: Graph = new Map()
  for (const [id, awaited] of candidates) if (await isOnlyWaiting(check, agentOf(check, id))) atRest.set(id, awaited)
  const stuck = withoutWayOut(atRest)
  if ([...candidates.keys()].some((id) => agentOf(check, id).runner === "caller" && !stuck.has(id)))
    check.schedule.checkAt(check.tx.now + POLL_EVERY)

  const rings = new Map<number, Diagnosis>()
  for (const id of stuck.keys()) {
    const ring = cycleThrough(stuck, id)?.map((member) => agentOf(check, member))
    if (ring) rings.set(id, describeRing(check, ring))
  }
  return rings
}

function waitGraph({ agents }: Check): Graph {
  const graph: Graph = new Map()
  for (const [id, { work, blockedOn, isExcused }] of agents) {
    const awaited = (blockedOn.length > 0 ? blockedOn : waitsFor(work)).filter((other) => other !== id)
    if (awaited.length > 0 && !isExcused) graph.set(id, awaited)
  }
  return graph
}

/** An agent that has ended or failed has a stall of its own, which says more. */
async function isOnlyWaiting(check: Check, agent: Agent): Promise<boolean> {
  const { member, presence, work, runner } = agent
  if ((presence.state === "offline" && runner !== "caller") || standingFailure(agent)) return false
  // A turn that leaves the ring as it is must not have it taken back and told again.
  const isKnown = member.stall?.cause === "deadlock" && work.asked.length > 0
  return isKnown || isQuietCaller(check, agent) || !(await isMoving(check, agent))
}

/** A caller seems to be working for minutes after any call, so in a ring it gets only as long as a person does. */
function isQuietCaller({ tx, settings, awakeSince }: Check, agent: Agent): boolean {
  const { nudge, silent } = settings.timing
  return agent.runner === "caller" && tx.now - Math.max(quietSince(agent), awakeSince) >= Math.min(nudge, silent)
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

function describeRing(context: Context, ring: Agent[]): Diagnosis {
  const [{ member }] = ring as [Agent]
  const links = ring.map((agent, index) => linkBetween(agent, ring[(index + 1) % ring.length] as Agent))
  const since = member.stall?.cause === "deadlock" ? member.stall.since : context.tx.now
  const attendedUntil = ring.filter(isAttended).map((agent) => leftAloneAt(context, agent))
  return {
    cause: "deadlock",
    since,
    detail: `is in a deadlock: ${links.map(({ text }) => text).join(", and ")}`,
    command: links[0]?.command ?? "",
    reportAt: Math.max(since + GATHER_FOR, ...attendedUntil),
  }
}

function linkBetween({ member, work, blockingTasks }: Agent, { member: next }: Agent) {
  const waitsTo = `${member.name} waits for ${next.name} to`
  const question = work.asked.find(({ recipient }) => recipient === next.id)
  if (question) return { text: `${waitsTo} answer ${question.id}`, command: `earshot show ${question.id}` }
  const task = [...blockingTasks, ...work.delegated, ...work.awaited].find(({ owner }) => owner === next.id)
  if (task) return { text: `${waitsTo} finish ${formatTaskId(task)}`, command: showFirstOf([task]) }
  return { text: `${waitsTo} answer`, command: "earshot status" }
}
