import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import { query } from "../store/query.js"
import type { Store } from "../store/store.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { HubPresence, LastSeen } from "./last-seen.js"
import type { Waits } from "./waits.js"

/** A change waits this long to share a commit with other work. */
const MAX_PUBLISH_DELAY = SECOND / 4
/** A newer last-seen time alone is worth a write only this often. */
const LAST_SEEN_STEP = 10 * SECOND

const selectAll = query(({ selectFrom }) => selectFrom("presences").selectAll())

const upsert = query(({ db, team }, p: { hub: number; member: number; details: string }) =>
  db
    .insertInto("presences")
    .values({ team, hub: p.hub, member: p.member, details: p.details })
    .onConflict((conflict) => conflict.columns(["team", "hub", "member"]).doUpdateSet({ details: p.details })),
)

const removeOrphans = query(({ deleteFrom, db }) =>
  deleteFrom("presences").where("hub", "not in", db.selectFrom("hubs").select("id")).returning("member"),
)

/**
 * Each hub keeps its blocked calls and last-seen times in memory. On a shared database it also publishes them in rows,
 * so that every hub gives a member the same state, and sees an `ask` that waits at another hub.
 */
export class SharedPresence {
  private byMember = new Map<number, HubPresence[]>()
  private revision = -1
  private publishedAs = 0
  /** The fingerprint of each member's row. Null while the outcome of its write is unknown. */
  private readonly published = new Map<number, string | null>()
  private readonly changed = new Set<number>()
  private inFlight = new Map<number, string>()
  private cancelTimer: (() => void) | null = null
  private isStopped = false

  constructor(
    private readonly dependencies: { store: Store; clock: Clock; waits: Waits; lastSeen: LastSeen; hub(): number },
  ) {
    const { store, waits, lastSeen } = dependencies
    for (const local of [waits, lastSeen]) {
      local.onOtherHubs = (member) => this.byMember.get(member) ?? []
      local.onChange = (member) => this.markChanged(member)
    }
    store.beforeCommit((tx) => this.publish(tx))
    store.onCommit(({ isOwn }) => {
      if (!isOwn) return
      for (const [member, fingerprint] of this.inFlight) this.published.set(member, fingerprint)
      this.inFlight.clear()
    })
  }

  /** Loads what the other hubs have published, as of this transaction. */
  async refresh(tx: ReadTransaction): Promise<void> {
    const byMember = await tx.cached(this.load)
    if (tx.team.revision < this.revision) return
    this.byMember = byMember
    this.revision = tx.team.revision
  }

  /** Removes the rows of hubs that have died, or were taken for dead. */
  async removeDeadHubs(): Promise<void> {
    await this.dependencies.store.write(async (tx) => {
      const orphans = await tx.runReturning(removeOrphans)
      if (orphans.length > 0) tx.invalidateCaches()
      // An answer may have been reserved for an `ask` that died with its hub.
      for (const { member } of orphans) tx.toNotify.add(member)
    })
  }

  stop(): void {
    this.isStopped = true
    this.cancelTimer?.()
  }

  private readonly load = async (tx: ReadTransaction): Promise<Map<number, HubPresence[]>> => {
    const byMember = new Map<number, HubPresence[]>()
    for (const { hub, member, details } of await tx.all(selectAll))
      if (hub !== this.dependencies.hub()) byMember.set(member, [...(byMember.get(member) ?? []), JSON.parse(details)])
    return byMember
  }

  private markChanged(member: number): void {
    this.changed.add(member)
    if (this.isStopped) return
    const { clock, store } = this.dependencies
    this.cancelTimer ??= clock.at(clock.now() + MAX_PUBLISH_DELAY, async () => {
      this.cancelTimer = null
      if (this.unpublished().length > 0) await store.write(async () => {}).catch(() => this.markChanged(member))
    })
  }

  private unpublished(): { member: number; presence: HubPresence; fingerprint: string }[] {
    const { waits, lastSeen, hub } = this.dependencies
    if (this.publishedAs !== hub()) {
      for (const member of this.published.keys()) this.changed.add(member)
      this.published.clear()
      this.publishedAs = hub()
    }
    return [...this.changed].flatMap((member) => {
      const presence = { ...waits.onThisHub(member), ...lastSeen.onThisHub(member) }
      const fingerprint = JSON.stringify(presence, (name, value) =>
        name === "at" ? Math.floor(value / LAST_SEEN_STEP) : value,
      )
      if (fingerprint !== this.published.get(member)) return [{ member, presence, fingerprint }]
      this.changed.delete(member)
      return []
    })
  }

  private async publish(tx: Transaction): Promise<void> {
    this.inFlight = new Map()
    for (const { member, presence, fingerprint } of this.unpublished()) {
      if (this.published.get(member)?.includes('"for":"answer"')) tx.toNotify.add(member)
      // A task may have been finished at a hub that didn't know of this wait yet.
      if (presence.reasons.some((reason) => reason.for === "tasks")) tx.toNotify.add(member)
      this.published.set(member, null)
      this.inFlight.set(member, fingerprint)
      await tx.run(upsert, { hub: this.publishedAs, member, details: JSON.stringify(presence) })
    }
  }
}
