import { setTimeout as delay } from "node:timers/promises"
import type { Node, Rig } from "./cluster/cluster.js"
import { now } from "./history.js"
import { Random } from "./random.js"
import { until } from "./waiting.js"
import type { Team } from "./workload/connection.js"

interface Scene {
  rig: Rig
  /** The hub to strike, with its proxies. */
  node: Node
  teams: Team[]
  random: Random
}

interface Fault {
  /** Faults that need the same thing take turns. All others overlap. */
  needs: ("hub" | "database" | "replies" | "transactions" | "notifications")[]
  /** How many cards it has in each database's deck. */
  sqlite?: number
  postgres?: number
  /** Does the harm and mends it. False if it came to nothing, and so doesn't count. */
  strike(scene: Scene): Promise<boolean>
}

/** How long a fault waits for something to harm. */
const AMBUSH = 5000
const STALLED_AFTER = 20_000
const LOCK_IS_LOST_WITHIN = 60_000

export const FAULTS = {
  "hub killed": {
    needs: ["hub"],
    sqlite: 5,
    postgres: 3,
    async strike({ node: { hub } }) {
      await hub.stop("SIGKILL")
      await hub.start()
      return true
    },
  },
  "hub paused": {
    needs: ["hub"],
    sqlite: 4,
    postgres: 2,
    strike: ({ node, random }) => whileFrozen(node, () => delay(random.between(50, 800), true)),
  },
  "hub paused past its leases": {
    needs: ["hub"],
    sqlite: 1,
    strike: ({ node, teams }) => whileFrozen(node, () => delay(teams[0].plan.lease + 200, true)),
  },
  "hub frozen until it lost a lock": {
    // A restart would take the lock as well.
    needs: ["hub", "database"],
    postgres: 1,
    strike: ({ rig }) => freezeWithLock(rig),
  },
  "reply cut": {
    needs: ["replies"],
    sqlite: 8,
    postgres: 4,
    async strike({ rig, random }) {
      const trap = new Trap()
      const share = random.pick([0, random.between(1, 99) / 100])
      for (const { front } of rig.nodes)
        front.cut = (reply) => (trap.springs() ? Math.floor(reply.length * share) : null)
      return trap.hasSprung()
    },
  },
  "disk full": {
    needs: ["database"],
    sqlite: 2,
    async strike({ rig: { disk }, teams: [{ calls }], random }) {
      const since = calls.length
      await disk.fill()
      // SQLite goes on for as long as its log has room that it can use again.
      const isFelt = await until(() => calls.slice(since).some(({ error }) => error?.code === "disk_full"), AMBUSH, 50)
      await delay(random.between(0, 500))
      await disk.free()
      return isFelt
    },
  },
  "transaction cut before COMMIT": { needs: ["transactions"], postgres: 3, strike: ({ rig }) => cutAt(rig, "INSERT") },
  "reply to COMMIT cut": { needs: ["transactions"], postgres: 3, strike: ({ rig }) => cutAt(rig, "COMMIT") },
  "notifications dropped": {
    needs: ["notifications"],
    postgres: 2,
    async strike({ node: { back }, random }) {
      let dropped = 0
      back.dropsNotification = () => ++dropped > 0
      await until(() => dropped, AMBUSH)
      await delay(random.between(500, 3000))
      back.dropsNotification = () => false
      return dropped > 0
    },
  },
  "PostgreSQL restarted": { needs: ["database"], postgres: 1, strike: ({ rig }) => restart(rig, "fast") },
  "PostgreSQL crashed": { needs: ["database"], postgres: 1, strike: ({ rig }) => restart(rig, "immediate") },
} satisfies Record<string, Fault>

export type FaultName = keyof typeof FAULTS

/** How many cards each fault has. */
export type Deck = Partial<Record<FaultName, number>>

export interface Struck {
  fault: FaultName
  began: number
  ended: number
}

export function deckFor(database: "sqlite" | "postgres"): Deck {
  const cards = Object.entries<Fault>(FAULTS).map(([name, fault]) => [name, fault[database]])
  return Object.fromEntries(cards.filter(([, count]) => count))
}

/**
 * Spreads `count` faults evenly over a run, whose `progress` goes from 0 to 1. It goes on until each fault of the deck has
 * struck, and resolves with everything mended.
 */
export async function inflict(
  { rig, teams, seed, deck, count }: { rig: Rig; teams: Team[]; seed: number; deck: Deck; count: number },
  progress: () => number,
): Promise<Struck[]> {
  const struck: Struck[] = []
  const underWay = new Map<Promise<unknown>, Fault["needs"]>()
  const deal = new Random(seed, "faults").deck<FaultName>(deck, { eachFirst: true })
  const missing = () => (Object.keys(deck) as FaultName[]).find((name) => !struck.some(({ fault }) => fault === name))
  let failure: unknown

  for (let dealt = 0; !failure; dealt++) {
    if (struck.length + underWay.size >= count) await Promise.all(underWay.keys())
    const fault = struck.length < count ? deal() : missing()
    if (!fault) break
    if (dealt > 2 * count + 50) throw new Error(`The faults find nothing to harm, "${fault}" among them.`)
    const { needs, strike } = FAULTS[fault] as Fault
    for (const [other, taken] of underWay) if (taken.some((need) => needs.includes(need))) await other
    await untilReached(progress, Math.min(1, (struck.length + underWay.size + 1) / (count + 1)))

    const random = new Random(seed, `fault ${dealt}`)
    const began = now()
    const striking = strike({ rig, teams, random, node: random.pick(rig.nodes) })
      .then((hasStruck) => hasStruck && struck.push({ fault, began, ended: now() }))
      .catch((cause) => {
        failure = cause
      })
      .finally(() => underWay.delete(striking))
    underWay.set(striking, needs)
  }
  await Promise.all(underWay.keys())
  if (failure) throw failure
  return struck
}

/** Or until nothing moves: a run that has stalled gets its faults all the same, so that it ends. */
async function untilReached(progress: () => number, goal: number): Promise<void> {
  for (let before = progress(); before < goal; before = progress())
    if (!(await until(() => progress() > before, STALLED_AFTER))) return
}

/** Springs once, for whatever comes first. */
class Trap {
  private isSet = true

  springs(): boolean {
    const wasSet = this.isSet
    this.isSet = false
    return wasSet
  }

  async hasSprung(): Promise<boolean> {
    await until(() => !this.isSet, AMBUSH)
    return !this.springs()
  }
}

function cutAt({ nodes }: Rig, wanted: string): Promise<boolean> {
  const trap = new Trap()
  for (const { back } of nodes) back.cutsAt = (command) => command === wanted && trap.springs()
  return trap.hasSprung()
}

async function whileFrozen({ hub }: Node, meanwhile: () => Promise<boolean>): Promise<boolean> {
  hub.signal("SIGSTOP")
  return meanwhile().finally(() => hub.signal("SIGCONT"))
}

/** Freezes the next hub that writes. It goes on at once if it holds no lock, and otherwise when PostgreSQL has taken that. */
async function freezeWithLock(rig: Rig): Promise<boolean> {
  const trap = new Trap()
  let node: Node
  for (const one of rig.nodes) {
    one.back.onInsert = () => {
      if (!trap.springs()) return
      node = one
      node.hub.signal("SIGSTOP")
    }
  }
  if (!(await trap.hasSprung())) return false
  // A transaction has an id once it has locked its team's row.
  const holders = async () => {
    const sql = "select pid from pg_stat_activity where state = 'idle in transaction' and backend_xid is not null"
    return (await rig.postgres.query(sql).catch(() => [])).filter(({ pid }) => node.back.backends.has(pid))
  }
  return whileFrozen(node, async () => {
    await delay(200)
    if ((await holders()).length === 0) return false
    if (!(await until(async () => (await holders()).length === 0, LOCK_IS_LOST_WITHIN, 250)))
      rig.incidents.push("a frozen hub kept a team's lock")
    // The other hubs write for a while, so that it wakes to a team that has moved on.
    await delay(1000)
    return true
  })
}

async function restart({ postgres }: Rig, mode: "fast" | "immediate"): Promise<boolean> {
  await postgres.stop(mode)
  await postgres.start()
  return true
}
