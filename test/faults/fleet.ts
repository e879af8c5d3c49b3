import { setTimeout as delay } from "node:timers/promises"
import type { Evidence } from "./checker/evidence.js"
import { Cluster } from "./cluster/cluster.js"
import { now } from "./history.js"
import type { Stats } from "./report.js"
import { checkRun, planFor, type RunResult } from "./run.js"
import { TeamClients } from "./workload/recording-client.js"
import { Workload } from "./workload/workload.js"

export interface FleetOptions {
  dist: string
  seed: number
  teams: number
  /** The number of agents in each team. */
  agents: number
  /** The time between an agent's actions, in milliseconds. */
  interval: number
  /** The length of each phase, in milliseconds: before the kill, without the hub, and after its restart. */
  phase: number
}

interface Phase {
  from: number
  to: number
  /** Taken at the end of the phase. */
  counts: Stats
}

const TIMEOUT = 180_000

/** Runs many agents that each loop over their inbox, on three hubs. One hub is killed and later restarted. */
export async function fleetRun(options: FleetOptions): Promise<RunResult & { phases: Record<string, Stats> }> {
  const plans = Array.from({ length: options.teams }, (_, index) => ({
    ...planFor(`team${index}`, options.agents, 5),
    lease: 15_000,
    reply: 20_000,
    settings: { limits: { chain: 0 } },
  }))
  const cluster = new Cluster({ database: "postgres", dist: options.dist, hubs: 3, hasProxies: false })
  const teams = plans.map((plan) => new TeamClients(plan, cluster))
  const workload = new Workload(cluster, teams, options.seed)
  try {
    await cluster.start(plans)
    await workload.connectInboxLoops()
    workload.sendSteadily(options.interval)

    const { hub } = cluster.nodes[0]
    const phase = async (onStart: () => Promise<void>): Promise<Phase> => {
      const from = now()
      await Promise.all([onStart(), delay(options.phase)])
      return { from, to: now(), counts: { "agents in their loops": countListening(teams) } }
    }
    const phases = {
      before: await phase(async () => {}),
      "hub down": await phase(() => hub.stop("SIGKILL")),
      "hub back": await phase(() => hub.start()),
    }
    await workload.finish(TIMEOUT)

    const { from: began, to: ended } = phases["hub down"]
    const result = await checkRun(cluster, teams, [{ fault: "hub killed", began, ended }])
    const timed = Object.entries(phases).map(([name, one]) => [
      name,
      { ...one.counts, ...latencies(result.evidence, one) },
    ])
    return { ...result, phases: Object.fromEntries(timed) }
  } finally {
    await workload.stop(0)
    cluster.destroy()
  }
}

function countListening(teams: TeamClients[]): number {
  const waiting = ({ calls }: TeamClients) =>
    calls.filter(({ op, member, ended }) => op === "take" && member !== "human" && ended === undefined).length
  return teams.reduce((sum, team) => sum + waiting(team), 0)
}

/** For the messages sent in a phase: the time to the receipt and, for plain ones, to the first recipient. */
function latencies(evidence: Evidence[], { from, to }: Phase): Stats {
  const [receipts, arrivals]: number[][] = [[], []]
  let failed = 0
  for (const { calls } of evidence) {
    const arrivedAt = new Map<string, number>()
    for (const call of calls) {
      if (call.op !== "take") continue
      for (const { id } of call.got ?? []) arrivedAt.set(id, Math.min(call.ended, arrivedAt.get(id) ?? call.ended))
    }
    for (const call of calls) {
      if (call.op !== "send" || call.began < from || call.began >= to) continue
      if (call.error && !["forbidden", "key_reused"].includes(call.error.code)) failed++
      if (!call.receipt) continue
      receipts.push(call.ended - call.began)
      if (call.kind === "message" && !call.key && arrivedAt.has(call.receipt.id))
        arrivals.push(arrivedAt.get(call.receipt.id) - call.began)
    }
  }
  return {
    sends: receipts.length,
    "sends that failed": failed,
    ...percentiles("ms to the receipt", receipts),
    ...percentiles("ms to the reader", arrivals),
  }
}

function percentiles(name: string, times: number[]): Stats {
  const sorted = times.toSorted((a, b) => a - b)
  const at = (share: number) => Math.round(sorted[Math.ceil(share * sorted.length) - 1])
  return { [`${name}, median`]: at(0.5), [`${name}, 99th percentile`]: at(0.99), [`${name}, longest`]: at(1) }
}
