import { setTimeout as delay } from "node:timers/promises"
import type { Evidence } from "./checker/evidence.js"
import { Rig } from "./cluster/cluster.js"
import { now } from "./history.js"
import type { Figures } from "./report.js"
import { judge, type Outcome, planFor } from "./run.js"
import { Team } from "./workload/connection.js"
import { Workload } from "./workload/workload.js"

export interface FleetOptions {
  dist: string
  seed: number
  teams: number
  /** In each team. */
  agents: number
  /** Between two things that one agent does, in milliseconds. */
  interval: number
  /** How long the time before the kill, without the hub, and after its return each last. */
  phase: number
}

interface Phase {
  from: number
  to: number
  /** Counted at its end. */
  counts: Figures
}

const PATIENCE = 180_000

/** Many agents, each a program that loops over its inbox, on three hubs of which one is killed and comes back. */
export async function fleetRun(options: FleetOptions): Promise<Outcome & { phases: Record<string, Figures> }> {
  const plans = Array.from({ length: options.teams }, (_, index) => ({
    ...planFor(`team${index}`, options.agents, 5),
    lease: 15_000,
    reply: 20_000,
    settings: { limits: { chain: 0 } },
  }))
  const rig = new Rig({ database: "postgres", dist: options.dist, hubs: 3, hasProxies: false })
  const teams = plans.map((plan) => new Team(plan, rig))
  const workload = new Workload(rig, teams, options.seed)
  try {
    await rig.start(plans)
    await workload.connectPrograms()
    workload.chat(options.interval)

    const { hub } = rig.nodes[0]
    const phase = async (beginning: () => Promise<void>): Promise<Phase> => {
      const from = now()
      await Promise.all([beginning(), delay(options.phase)])
      return { from, to: now(), counts: { "agents in their loops": countListening(teams) } }
    }
    const phases = {
      before: await phase(async () => {}),
      "hub down": await phase(() => hub.stop("SIGKILL")),
      "hub back": await phase(() => hub.start()),
    }
    await workload.finish(PATIENCE)

    const { from: began, to: ended } = phases["hub down"]
    const outcome = await judge(rig, teams, [{ fault: "hub killed", began, ended }])
    const timed = Object.entries(phases).map(([name, one]) => [
      name,
      { ...one.counts, ...timings(outcome.evidence, one) },
    ])
    return { ...outcome, phases: Object.fromEntries(timed) }
  } finally {
    await workload.stop(0)
    rig.destroy()
  }
}

function countListening(teams: Team[]): number {
  const waiting = ({ calls }: Team) =>
    calls.filter(({ op, member, ended }) => op === "take" && member !== "human" && ended === undefined).length
  return teams.reduce((sum, team) => sum + waiting(team), 0)
}

/** Of the plain messages that were sent in a phase: the time until the receipt, and until the first recipient had it. */
function timings(evidence: Evidence[], { from, to }: Phase): Figures {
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
    ...spread("ms to the receipt", receipts),
    ...spread("ms to the reader", arrivals),
  }
}

function spread(name: string, times: number[]): Figures {
  const sorted = times.toSorted((a, b) => a - b)
  const at = (share: number) => Math.round(sorted[Math.ceil(share * sorted.length) - 1])
  return { [`${name}, median`]: at(0.5), [`${name}, 99th percentile`]: at(0.99), [`${name}, longest`]: at(1) }
}
