import { counted, listed, withCommas } from "../../core/text.js"
import type { Conflict } from "../overlap.js"
import type { MemberBrief, TaskCounts } from "../page-team.js"
import type { StallCause } from "../stall.js"

// Answers "is work moving?". Work counts as moving only where an agent is seen at work with a task active.

/** Why an agent's work isn't moving. */
export type Holdup = StallCause | "asking" | "down" | "paused" | "offline" | "resting"

export interface HeldUp {
  holdup: Holdup
  agents: MemberBrief[]
  /** With no full stop, as in "sam has stopped, and 2 tasks wait". */
  text: string
}

export interface WorkStatus {
  level: "stalled" | "held" | "moving" | "quiet"
  headline: string
  /** What else there is to know, the most pressing first. */
  remarks: string[]
  heldUp: HeldUp[]
  /** Of the work that isn't held up. */
  rest: string[]
}

/** For one agent and for several, the most pressing first. */
const PREDICATES: Record<Holdup, [string, string]> = {
  stopped: ["has stopped", "have stopped"],
  ended: ["has ended", "have ended"],
  api_error: ["has API errors", "have API errors"],
  silent: ["has gone silent", "have gone silent"],
  deadlock: ["is at a standstill", "are at a standstill"],
  rate_limit: ["is at its rate limit", "are at their rate limit"],
  dialog: ["waits at a dialog", "wait at dialogs"],
  asking: ["waits for an answer", "wait for answers"],
  down: ["is down", "are down"],
  paused: ["is paused", "are paused"],
  offline: ["is offline", "are offline"],
  resting: ["is resting", "are resting"],
}

export function describeWork(team: {
  members: readonly MemberBrief[]
  tasks: TaskCounts
  conflicts: readonly Conflict[]
}): WorkStatus {
  const agents = team.members.filter(({ human, state }) => !human && state !== "retired")
  const heldUp = findHeldUp(agents)
  const free = agents.filter((agent) => !holdupOf(agent))
  const workers = free.filter(({ state, active }) => state === "working" && active > 0)
  const progress = workers.length > 0 && describeProgress(workers)
  const conflicts = team.conflicts.length > 0 ? [counted(team.conflicts.length, "merge conflict")] : []
  const queue = describeQueue(team.tasks, free)
  const rest = progress ? [progress, ...queue] : queue

  const stalls = heldUp.filter(({ agents }) => agents.some(({ stall }) => stall && stall.cause !== "dialog"))
  const [first] = heldUp
  if (first) {
    const stalled = stalls.flatMap(({ agents }) => agents)
    const headline = stalls.length > 1 ? `${nameOrCount(stalled)} have stalled${andTasksWait(stalled)}` : first.text
    const others = heldUp.slice(Math.max(1, stalls.length)).map(describeBriefly)
    const remarks = [...conflicts, ...others, progress || "no other task is moving", ...queue]
    return { level: stalls.length > 0 ? "stalled" : "held", headline, remarks, heldUp, rest }
  }
  const headline = progress ? `Work is moving: ${progress}` : describeLull(agents, team.tasks)
  const level = conflicts.length > 0 ? "held" : progress ? "moving" : "quiet"
  return { level, headline, remarks: [...conflicts, ...queue], heldUp, rest }
}

export function tasksInHand({ active, assigned }: MemberBrief): number {
  return active + assigned
}

function holdupOf(agent: MemberBrief): Holdup | null {
  const { stall, state, down, paused } = agent
  if (stall) return stall.cause
  if (tasksInHand(agent) === 0) return null
  if (down && state === "offline") return "down"
  if (paused) return "paused"
  if (state === "waiting") return "asking"
  return state === "offline" || state === "resting" ? state : null
}

function findHeldUp(all: readonly MemberBrief[]): HeldUp[] {
  const holdups = all.map(holdupOf)
  return (Object.keys(PREDICATES) as Holdup[]).flatMap((holdup) => {
    const agents = all.filter((_, index) => holdups[index] === holdup)
    if (agents.length === 0) return []
    return { holdup, agents, text: describeBriefly({ holdup, agents }) + andTasksWait(agents) }
  })
}

function andTasksWait(agents: readonly MemberBrief[]): string {
  const waiting = sum(agents.map(tasksInHand))
  return waiting > 0 ? `, and ${tasksThat(waiting, "waits", "wait")}` : ""
}

function describeBriefly({ holdup, agents }: Omit<HeldUp, "text">): string {
  return `${nameOrCount(agents)} ${PREDICATES[holdup][agents.length > 1 ? 1 : 0]}`
}

function describeProgress(workers: readonly MemberBrief[]): string {
  const tasks = counted(sum(workers.map(({ active }) => active)), "task")
  const who = workers.length > 1 ? `${counted(workers.length, "agent")} are` : `${nameOrCount(workers)} is`
  return `${who} working on ${tasks}`
}

function describeLull(agents: readonly MemberBrief[], { unfinished }: TaskCounts): string {
  const busy = agents.filter(({ state, paused }) => state === "working" && !paused)
  if (agents.length === 0) return "The team has no agents yet"
  if (agents.every(({ paused }) => paused)) return "The team is paused"
  if (busy.length > 0) return `${nameOrCount(busy)} ${busy.length > 1 ? "are" : "is"} busy, with no task active`
  if (agents.every(({ state }) => state === "offline")) return "No agent is running"
  return unfinished > 0 ? "No agent is working on a task" : "No task is left to do"
}

/** The tasks that nobody is at, and that no holdup accounts for. */
function describeQueue({ blocked, checking, unowned }: TaskCounts, free: readonly MemberBrief[]): string[] {
  const lying = sum(free.map(({ state, active }) => (state === "idle" ? active : 0)))
  const unstarted = unowned + sum(free.map(({ assigned }) => assigned))
  return [
    blocked > 0 && tasksThat(blocked, "is blocked", "are blocked"),
    lying > 0 && tasksThat(lying, "has an idle owner", "have idle owners"),
    checking > 0 && tasksThat(checking, "waits for its check", "wait for their checks"),
    unstarted > 0 && tasksThat(unstarted, "is yet to start", "are yet to start"),
  ].filter((remark) => remark !== false)
}

/** Names that are too long for a headline are counted instead. */
function nameOrCount(agents: readonly MemberBrief[]): string {
  const names = listed(agents.map(({ name }) => name))
  return agents.length <= 2 && names.length <= 24 ? names : counted(agents.length, "agent")
}

function tasksThat(count: number, one: string, several: string): string {
  return count === 1 ? `1 task ${one}` : `${withCommas(count)} tasks ${several}`
}

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0)
}
