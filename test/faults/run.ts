import { mkdtempSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { check, type Violation } from "./checker/check.js"
import { type Evidence, groupBy } from "./checker/evidence.js"
import { Cluster, type ClusterOptions } from "./cluster/cluster.js"
import { type Deck, deckFor, type InjectedFault, injectFaults } from "./faults.js"
import type { TeamPlan } from "./history.js"
import { type Stats, statsOf, sumStats } from "./report.js"
import { pollUntil } from "./waiting.js"
import { TeamClients } from "./workload/recording-client.js"
import { LEAVER, PLANNER, WORKERS } from "./workload/scenario-clients.js"
import { ACTION_WEIGHTS, type Action, PRIVATE_ROOM, ROOM_AND_RULE_WEIGHTS, SLEEPER } from "./workload/sending.js"
import { RULE_WORDS } from "./workload/texts.js"
import { Workload } from "./workload/workload.js"

// A fault run tests the promises end to end, in the manner of Jepsen:
//
// 1. cluster/ starts real hub processes on a real database, with proxies in between that can cut connections.
// 2. workload/ drives the hubs through the SDK, and records every call and its result in a history (history.ts).
// 3. Meanwhile faults.ts kills and freezes hubs, cuts replies, fills the disk and crashes PostgreSQL.
// 4. The faults stop, and the workload waits for deadlines to pass and inboxes to drain.
// 5. checker/ tests each invariant against the history and the hub's tables (records.ts).
//
// Nothing is asserted during the run. A call that a fault interrupts may or may not have taken effect, and only the
// final tables can tell which. A seed fixes every random choice, but not the timing of processes.

export interface RunOptions extends Pick<ClusterOptions, "database" | "dist" | "underTest"> {
  seed: number
  /** The run continues until it has had at least this many messages and this many faults. */
  messages: number
  faults: number
  /** Which faults to inject. The default is every fault that applies to the database. */
  deck?: Deck
  /** How long each step of the final drain may take. */
  timeoutMs?: number
  pace?: Pace
}

interface Pace {
  /** The lease and the default reply deadline, in milliseconds. */
  lease: number
  reply: number
  /** The limit on actions per second, for all senders together. */
  rate: number
  /** The weight of plain direct messages. A lower weight makes every other action more frequent. */
  direct: number
}

const FULL_SPEED: Pace = { lease: 3000, reply: 4000, rate: Number.POSITIVE_INFINITY, direct: ACTION_WEIGHTS.direct }

/** For a run that ends within seconds, and leaves processor time to the faults and to other tests. */
export const SHORT_RUN_PACE: Record<RunOptions["database"], Pace> = {
  sqlite: { lease: 1200, reply: 1200, rate: 300, direct: 300 },
  postgres: { lease: 2000, reply: 1200, rate: 40, direct: 200 },
}

const RULES = [
  { word: RULE_WORDS.copy, copy: WORKERS[0] },
  { word: RULE_WORDS.raise, priority: "high" },
  { word: RULE_WORDS.deny, deny: "Not from here" },
]

export interface RunResult {
  violations: Violation[]
  stats: Stats
  evidence: Evidence[]
  injected: InjectedFault[]
}

/** Every team has the same member names, so that a query that fails to filter by team returns wrong rows. */
export function planFor(name: string, agents: number, groupSize: number): Pick<TeamPlan, "name" | "agents"> {
  const members = Array.from({ length: agents - 1 }, (_, index) => [`a${index}`, [`g${Math.floor(index / groupSize)}`]])
  return { name, agents: { ...Object.fromEntries(members), [SLEEPER]: [] } }
}

/** Runs the workload while injecting faults, and checks every invariant. */
export async function faultRun(options: RunOptions): Promise<RunResult> {
  const { database, seed, messages, faults, deck = deckFor(database), timeoutMs = 120_000, pace = FULL_SPEED } = options
  const { lease, reply, rate, direct } = pace
  const isShared = database === "postgres"
  // The chain limit would stop agents that only wake each other, and character would send them to rest.
  const settings = { limits: { chain: 0 }, character: false }
  const plans = (isShared ? ["red", "blue"] : ["red"]).map((name) => {
    const agents = { ...planFor(name, isShared ? 5 : 7, isShared ? 2 : 3).agents, [LEAVER]: [] }
    const rooms = { [PRIVATE_ROOM]: [PLANNER, ...WORKERS.slice(0, 2), LEAVER] }
    return { name, agents, rooms, rules: RULES, lease, reply, settings }
  })
  // More reads on PostgreSQL: a read splits a list of calls between two commits, of which only the first may fail.
  const mix = {
    ...ACTION_WEIGHTS,
    ...ROOM_AND_RULE_WEIGHTS,
    direct,
    ...(isShared && { peek: 100, direct: direct + ACTION_WEIGHTS.peek - 100 }),
  }
  const cluster = new Cluster({
    ...options,
    hubs: isShared ? 3 : 1,
    hasProxies: true,
    hasSmallDisk: "disk full" in deck,
  })
  const teams = plans.map((plan) => new TeamClients(plan, cluster))
  const workload = new Workload(cluster, teams, seed)
  try {
    await cluster.start(plans)
    await workload.connectCompetingReaders()
    await workload.startScenarios()
    workload.flood(mix, isShared ? 16 : 64, rate)
    const injected = await injectFaults(
      { cluster, teams, seed, deck, count: faults },
      () => workload.accepted / messages,
    )
    while (workload.accepted < messages) {
      const before = workload.accepted
      if (await pollUntil(() => workload.accepted > before, timeoutMs)) continue
      cluster.incidents.push("the hubs took no more messages after the faults")
      break
    }
    workload.runEachOnce(Object.keys(mix) as Action[])
    await workload.finish(timeoutMs)
    return await checkRun(cluster, teams, injected)
  } finally {
    await workload.stop(0)
    cluster.destroy()
  }
}

/** Stops the hubs, reads their tables, and runs the checker on each team. */
export async function checkRun(cluster: Cluster, teams: TeamClients[], injected: InjectedFault[]): Promise<RunResult> {
  await cluster.stopHubs()
  const records = await cluster.recordsOf(teams.map(({ plan }) => plan.name))
  const evidence = teams.map(({ plan, calls }, index) => ({ plan, calls, records: records[index], outages: injected }))
  const incidents = cluster.incidents.map((what) => ({ promise: "Keeps working" as const, what }))
  const kinds = [...groupBy(injected, ({ fault }) => fault)].map(([fault, all]) => [`  ${fault}`, all.length])
  return {
    violations: [...evidence.flatMap(check), ...incidents],
    stats: { ...sumStats(evidence.map(statsOf)), faults: injected.length, ...Object.fromEntries(kinds.sort()) },
    evidence,
    injected,
  }
}

/** Writes the history and the tables of a run as JSON Lines files, for debugging. Returns their folder. */
export function saveEvidence({ violations, injected, evidence }: RunResult): string {
  const folder = mkdtempSync(join(tmpdir(), "earshot-evidence-"))
  const write = (name: string, rows: object[]) =>
    writeFileSync(join(folder, `${name}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(""))
  write("violations", violations)
  write("faults", injected)
  for (const { plan, calls, records } of evidence) {
    write(`${plan.name}-calls`, calls)
    for (const table of ["events", "messages", "requests", "tasks", "notes", "traces"])
      write(`${plan.name}-${table}`, records[table])
  }
  return folder
}
