import { setTimeout as delay } from "node:timers/promises"
import type { Cluster, ClusterNode } from "./cluster/cluster.js"
import { now } from "./history.js"
import { Random } from "./random.js"
import { pollUntil } from "./waiting.js"
import type { TeamClients } from "./workload/recording-client.js"

interface FaultContext {
  cluster: Cluster
  /** The hub to target, with its proxies. */
  node: ClusterNode
  teams: TeamClients[]
  random: Random
}

interface Fault {
  /** Faults that share a lock run one at a time. All others may overlap. */
  locks: ("hub" | "database" | "replies" | "transactions" | "notifications")[]
  /** The fault's weight on each database. Without one, the fault doesn't apply there. */
  sqlite?: number
  postgres?: number
  /** Causes the fault and repairs it. Resolves with false if nothing was affected, so that the fault isn't counted. */
  inject(scene: FaultContext): Promise<boolean>
}

/** How long a fault waits for traffic to hit. */
const TRIGGER_TIMEOUT = 5000
const STALL_TIMEOUT = 20_000
const LOCK_LOSS_TIMEOUT = 60_000

export const FAULTS = {
  "hub killed": {
    locks: ["hub"],
    sqlite: 5,
    postgres: 3,
    async inject({ node: { hub } }) {
      await hub.stop("SIGKILL")
      await hub.start()
      return true
    },
  },
  "hub paused": {
    locks: ["hub"],
    sqlite: 4,
    postgres: 2,
    inject: ({ node, random }) => whileFrozen(node, () => delay(random.between(50, 800), true)),
  },
  "hub paused past its leases": {
    locks: ["hub"],
    sqlite: 1,
    inject: ({ node, teams }) => whileFrozen(node, () => delay(teams[0].plan.lease + 200, true)),
  },
  "hub frozen until it lost a lock": {
    // A restart of the database would release the lock too.
    locks: ["hub", "database"],
    postgres: 1,
    inject: ({ cluster }) => freezeWithLock(cluster),
  },
  "reply cut": {
    locks: ["replies"],
    sqlite: 8,
    postgres: 4,
    async inject({ cluster, random }) {
      const trigger = new OneShot()
      const share = random.pick([0, random.between(1, 99) / 100])
      for (const { clientProxy } of cluster.nodes)
        clientProxy.truncateReply = (reply) => (trigger.tryFire() ? Math.floor(reply.length * share) : null)
      return trigger.waitUntilFired()
    },
  },
  "disk full": {
    locks: ["database"],
    sqlite: 2,
    async inject({ cluster: { disk }, teams: [{ calls }], random }) {
      const since = calls.length
      await disk.fill()
      // SQLite keeps working while its write-ahead log has space to reuse.
      const wasNoticed = await pollUntil(
        () => calls.slice(since).some(({ error }) => error?.code === "disk_full"),
        TRIGGER_TIMEOUT,
        50,
      )
      await delay(random.between(0, 500))
      await disk.free()
      return wasNoticed
    },
  },
  "transaction cut before COMMIT": {
    locks: ["transactions"],
    postgres: 3,
    inject: ({ cluster }) => disconnectAt(cluster, "INSERT"),
  },
  "reply to COMMIT cut": {
    locks: ["transactions"],
    postgres: 3,
    inject: ({ cluster }) => disconnectAt(cluster, "COMMIT"),
  },
  "notifications dropped": {
    locks: ["notifications"],
    postgres: 2,
    async inject({ node: { databaseProxy }, random }) {
      let dropped = 0
      databaseProxy.shouldDropNotification = () => ++dropped > 0
      await pollUntil(() => dropped, TRIGGER_TIMEOUT)
      await delay(random.between(500, 3000))
      databaseProxy.shouldDropNotification = () => false
      return dropped > 0
    },
  },
  "PostgreSQL restarted": { locks: ["database"], postgres: 1, inject: ({ cluster }) => restart(cluster, "fast") },
  "PostgreSQL crashed": { locks: ["database"], postgres: 1, inject: ({ cluster }) => restart(cluster, "immediate") },
} satisfies Record<string, Fault>

export type FaultName = keyof typeof FAULTS

/** The weight of each fault, as its number of cards in `Random.deck`. */
export type Deck = Partial<Record<FaultName, number>>

export interface InjectedFault {
  fault: FaultName
  began: number
  ended: number
}

export function deckFor(database: "sqlite" | "postgres"): Deck {
  const cards = Object.entries<Fault>(FAULTS).map(([name, fault]) => [name, fault[database]])
  return Object.fromEntries(cards.filter(([, count]) => count))
}

/**
 * Spreads `count` faults evenly over a run, whose `progress` goes from 0 to 1. Continues until every fault in the deck
 * has been injected, and resolves once all are repaired.
 */
export async function injectFaults(
  {
    cluster,
    teams,
    seed,
    deck,
    count,
  }: { cluster: Cluster; teams: TeamClients[]; seed: number; deck: Deck; count: number },
  progress: () => number,
): Promise<InjectedFault[]> {
  const injected: InjectedFault[] = []
  const active = new Map<Promise<unknown>, Fault["locks"]>()
  const deal = new Random(seed, "faults").deck<FaultName>(deck, { eachFirst: true })
  const missing = () => (Object.keys(deck) as FaultName[]).find((name) => !injected.some(({ fault }) => fault === name))
  let failure: unknown

  for (let dealt = 0; !failure; dealt++) {
    if (injected.length + active.size >= count) await Promise.all(active.keys())
    const fault = injected.length < count ? deal() : missing()
    if (!fault) break
    if (dealt > 2 * count + 50) throw new Error(`The faults find nothing to harm, "${fault}" among them.`)
    const { locks, inject } = FAULTS[fault] as Fault
    for (const [other, taken] of active) if (taken.some((lock) => locks.includes(lock))) await other
    await untilReached(progress, Math.min(1, (injected.length + active.size + 1) / (count + 1)))

    const random = new Random(seed, `fault ${dealt}`)
    const began = now()
    const injection = inject({ cluster, teams, random, node: random.pick(cluster.nodes) })
      .then((wasInjected) => wasInjected && injected.push({ fault, began, ended: now() }))
      .catch((cause) => {
        failure = cause
      })
      .finally(() => active.delete(injection))
    active.set(injection, locks)
  }
  await Promise.all(active.keys())
  if (failure) throw failure
  return injected
}

/** Waits for `progress` to reach `goal`, or to stall. A stalled run must still get its faults, so that it ends. */
async function untilReached(progress: () => number, goal: number): Promise<void> {
  for (let before = progress(); before < goal; before = progress())
    if (!(await pollUntil(() => progress() > before, STALL_TIMEOUT))) return
}

/** A trigger that fires for its first caller only. */
class OneShot {
  private isArmed = true

  tryFire(): boolean {
    const wasArmed = this.isArmed
    this.isArmed = false
    return wasArmed
  }

  async waitUntilFired(): Promise<boolean> {
    await pollUntil(() => !this.isArmed, TRIGGER_TIMEOUT)
    return !this.tryFire()
  }
}

function disconnectAt({ nodes }: Cluster, wanted: string): Promise<boolean> {
  const trigger = new OneShot()
  for (const { databaseProxy } of nodes)
    databaseProxy.shouldDisconnectAt = (command) => command === wanted && trigger.tryFire()
  return trigger.waitUntilFired()
}

async function whileFrozen({ hub }: ClusterNode, meanwhile: () => Promise<boolean>): Promise<boolean> {
  hub.signal("SIGSTOP")
  return meanwhile().finally(() => hub.signal("SIGCONT"))
}

/** Freezes the next hub that writes, until PostgreSQL takes its lock away. A hub that holds no lock resumes at once. */
async function freezeWithLock(cluster: Cluster): Promise<boolean> {
  const trigger = new OneShot()
  let node: ClusterNode
  for (const candidate of cluster.nodes) {
    candidate.databaseProxy.onInsert = () => {
      if (!trigger.tryFire()) return
      node = candidate
      node.hub.signal("SIGSTOP")
    }
  }
  if (!(await trigger.waitUntilFired())) return false
  // A transaction has an id once it has locked its team's row.
  const holders = async () => {
    const sql = "select pid from pg_stat_activity where state = 'idle in transaction' and backend_xid is not null"
    return (await cluster.postgres.query(sql).catch(() => [])).filter(({ pid }) => node.databaseProxy.backends.has(pid))
  }
  return whileFrozen(node, async () => {
    await delay(200)
    if ((await holders()).length === 0) return false
    if (!(await pollUntil(async () => (await holders()).length === 0, LOCK_LOSS_TIMEOUT, 250)))
      cluster.incidents.push("a frozen hub kept a team's lock")
    // Let the other hubs write, so that the frozen one resumes with stale state.
    await delay(1000)
    return true
  })
}

async function restart({ postgres }: Cluster, mode: "fast" | "immediate"): Promise<boolean> {
  await postgres.stop(mode)
  await postgres.start()
  return true
}
