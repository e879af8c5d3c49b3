import { mkdtempSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { check, type Violation } from "./checker/check.js"
import { type Evidence, groupBy } from "./checker/evidence.js"
import { Rig, type RigOptions } from "./cluster/cluster.js"
import { type Deck, deckFor, inflict, type Struck } from "./faults.js"
import type { TeamPlan } from "./history.js"
import { type Figures, figuresOf, sum } from "./report.js"
import { until } from "./waiting.js"
import { Team } from "./workload/connection.js"
import { LEAVER, PLANNER, WORKERS } from "./workload/scenario-clients.js"
import { type Action, MIX, OWN_ROOM, ROOMS_AND_RULES, SLEEPER } from "./workload/sending.js"
import { RULE_WORDS } from "./workload/texts.js"
import { Workload } from "./workload/workload.js"

export interface RunOptions extends Pick<RigOptions, "database" | "dist" | "underTest"> {
  seed: number
  /** It goes on until it has had at least this many of each. */
  messages: number
  faults: number
  /** By default, every fault that the database can have. */
  deck?: Deck
  /** How long the hubs get for each thing that they owe once the faults are over. */
  patience?: number
  pace?: Pace
}

interface Pace {
  /** The lease and the default deadline, in milliseconds. */
  lease: number
  reply: number
  /** The most that all senders together do in a second. */
  rate: number
  /** The cards for plain direct messages in the senders' deck. With fewer, everything else comes up more often. */
  direct: number
}

const FULL_FLOOD: Pace = { lease: 3000, reply: 4000, rate: Number.POSITIVE_INFINITY, direct: MIX.direct }

/** For a run that is over in seconds, and leaves the processor to the faults and to other tests. */
export const BRIEF: Record<RunOptions["database"], Pace> = {
  sqlite: { lease: 1200, reply: 1200, rate: 300, direct: 300 },
  postgres: { lease: 2000, reply: 1200, rate: 40, direct: 200 },
}

const RULES = [
  { word: RULE_WORDS.copy, copy: WORKERS[0] },
  { word: RULE_WORDS.raise, priority: "high" },
  { word: RULE_WORDS.deny, deny: "Not from here" },
]

export interface Outcome {
  violations: Violation[]
  figures: Figures
  evidence: Evidence[]
  struck: Struck[]
}

/** Every team has the same names, so that a query which forgets its team finds something. */
export function planFor(name: string, agents: number, groupSize: number): Pick<TeamPlan, "name" | "agents"> {
  const members = Array.from({ length: agents - 1 }, (_, index) => [`a${index}`, [`g${Math.floor(index / groupSize)}`]])
  return { name, agents: { ...Object.fromEntries(members), [SLEEPER]: [] } }
}

/** Floods real hubs through the SDK while faults strike, lets things settle, and checks every promise. */
export async function faultRun(options: RunOptions): Promise<Outcome> {
  const { database, seed, messages, faults, deck = deckFor(database), patience = 120_000, pace = FULL_FLOOD } = options
  const { lease, reply, rate, direct } = pace
  const isShared = database === "postgres"
  // The chain limit would rightly stop agents that do nothing but wake each other, and character would send them to rest.
  const settings = { limits: { chain: 0 }, character: false }
  const plans = (isShared ? ["red", "blue"] : ["red"]).map((name) => {
    const agents = { ...planFor(name, isShared ? 5 : 7, isShared ? 2 : 3).agents, [LEAVER]: [] }
    const rooms = { [OWN_ROOM]: [PLANNER, ...WORKERS.slice(0, 2), LEAVER] }
    return { name, agents, rooms, rules: RULES, lease, reply, settings }
  })
  // A read splits a list of calls between two commits, and on PostgreSQL the first may fail while the second stands.
  const mix = { ...MIX, ...ROOMS_AND_RULES, direct, ...(isShared && { peek: 100, direct: direct + MIX.peek - 100 }) }
  const rig = new Rig({ ...options, hubs: isShared ? 3 : 1, hasProxies: true, hasSmallDisk: "disk full" in deck })
  const teams = plans.map((plan) => new Team(plan, rig))
  const workload = new Workload(rig, teams, seed)
  try {
    await rig.start(plans)
    await workload.connectRivals()
    await workload.startScenarios()
    workload.flood(mix, isShared ? 16 : 64, rate)
    const struck = await inflict({ rig, teams, seed, deck, count: faults }, () => workload.accepted / messages)
    while (workload.accepted < messages) {
      const before = workload.accepted
      if (await until(() => workload.accepted > before, patience)) continue
      rig.incidents.push("the hubs took no more messages after the faults")
      break
    }
    workload.doEach(Object.keys(mix) as Action[])
    await workload.finish(patience)
    return await judge(rig, teams, struck)
  } finally {
    await workload.stop(0)
    rig.destroy()
  }
}

export async function judge(rig: Rig, teams: Team[], struck: Struck[]): Promise<Outcome> {
  await rig.stopHubs()
  const records = await rig.recordsOf(teams.map(({ plan }) => plan.name))
  const evidence = teams.map(({ plan, calls }, index) => ({ plan, calls, records: records[index] }))
  const incidents = rig.incidents.map((what) => ({ promise: "Keeps working" as const, what }))
  const kinds = [...groupBy(struck, ({ fault }) => fault)].map(([fault, all]) => [`  ${fault}`, all.length])
  return {
    violations: [...evidence.flatMap(check), ...incidents],
    figures: { ...sum(evidence.map(figuresOf)), faults: struck.length, ...Object.fromEntries(kinds.sort()) },
    evidence,
    struck,
  }
}

/** Writes a run down for whoever must find the cause, as files with one JSON value on each line. Returns their folder. */
export function keep({ violations, struck, evidence }: Outcome): string {
  const folder = mkdtempSync(join(tmpdir(), "earshot-evidence-"))
  const write = (name: string, rows: object[]) =>
    writeFileSync(join(folder, `${name}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(""))
  write("violations", violations)
  write("faults", struck)
  for (const { plan, calls, records } of evidence) {
    write(`${plan.name}-calls`, calls)
    for (const table of ["events", "messages", "requests", "tasks", "notes", "traces"])
      write(`${plan.name}-${table}`, records[table])
  }
  return folder
}
