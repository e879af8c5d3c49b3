import { setMaxListeners } from "node:events"
import { Cluster } from "./cluster/cluster.js"
import { type Deck, deckFor, injectFaults } from "./faults.js"
import { graceOf, now } from "./history.js"
import { Random } from "./random.js"
import { checkRun, type RunOptions, type RunResult } from "./run.js"
import { finishesWithin } from "./waiting.js"
import { readPages } from "./workload/reading.js"
import { TeamClients } from "./workload/recording-client.js"
import { Refused, ScenarioClients } from "./workload/scenario-clients.js"
import { LEAD, Stage } from "./workload/stage.js"
import { STALLING_AGENTS, STALLS } from "./workload/stalls.js"
import { emptyInboxes, verifyLog } from "./workload/workload.js"

// A fault run whose workers stall. It is apart from the flood of run.ts, in which no member is ever quiet for long.

export interface StallRunOptions extends Omit<RunOptions, "messages" | "pace"> {
  /** The faults are spread over this many milliseconds, in which each scenario is played again and again. */
  duration: number
}

export const SHORT_STALL_DECKS: Record<RunOptions["database"], Deck> = {
  sqlite: { "hub killed": 2, "reply cut": 1 },
  postgres: { "hub killed": 1, "PostgreSQL crashed": 1, "reply to COMMIT cut": 1 },
}

/** No request reaches its deadline, which would put it in front of the human whatever else the hub does. */
const TIMING = { lease: 4000, reply: 3_600_000, nudge: 2000, silent: 4000 }

export async function stallRun(options: StallRunOptions): Promise<RunResult> {
  // So little is written that a full disk would go unnoticed.
  const { "disk full": _, ...usualDeck } = deckFor(options.database)
  const { database, seed, duration, faults, deck = usualDeck, timeoutMs = 120_000 } = options
  const agents = Object.fromEntries([LEAD, ...STALLING_AGENTS].map((name) => [name, []]))
  const plan = { name: "red", agents, ...TIMING, settings: { limits: { chain: 0 }, character: false } }
  const cluster = new Cluster({ ...options, hubs: database === "postgres" ? 2 : 1, hasProxies: true })
  const team = new TeamClients(plan, cluster)
  const over = new AbortController()
  setMaxListeners(0, over.signal)
  const reading: Promise<void>[] = []
  const hangUp = () => {
    over.abort()
    return finishesWithin(Promise.all([...team.connections.map(({ client }) => client.close()), ...reading]), timeoutMs)
  }
  try {
    await cluster.start([plan])
    const clients = await ScenarioClients.connect(team, over.signal, ["human", ...Object.keys(agents)])
    const control = { isUnreliable: false, nextBehaviour: () => "confirm" as const, stop: over.signal }
    for (const name of ["human", LEAD])
      reading.push(readPages(await team.connect(name), "wait", control, new Random(seed, name)))

    let calmSince = Number.POSITIVE_INFINITY
    const began = now()
    const stage = new Stage(clients, over.signal, () => calmSince)
    const playing = Object.entries(STALLS).map(async ([member, scenario]) => {
      try {
        do await scenario(stage, member)
        while (now() < calmSince)
      } catch (cause) {
        if (!(cause instanceof Refused)) throw cause
      }
    })
    const progress = () => (now() - began) / duration
    const injected = await injectFaults({ cluster, teams: [team], seed, deck, count: faults }, progress)
    calmSince = now()
    if (!(await finishesWithin(Promise.all(playing), 2 * graceOf(plan) + timeoutMs)))
      cluster.incidents.push("the scenarios did not end in time")
    if (!(await emptyInboxes(team, timeoutMs))) cluster.incidents.push("the inboxes did not empty in time")
    await verifyLog(team)
    await hangUp()
    return await checkRun(cluster, [team], injected)
  } finally {
    await hangUp()
    cluster.destroy()
  }
}
