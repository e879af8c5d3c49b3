import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import { query } from "../store/query.js"
import type { Store } from "../store/store.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { HubPresence, LastSeen } from "./last-seen.js"
import type { Waits } from "./waits.js"

/** A change waits this long for a commit that it can ride along with. */
const LONGEST_DELAY = SECOND / 4
/** A newer sighting alone is worth a write only this often. */
const SIGHTING_STEP = 10 * SECOND

const selectAll = query(({ db, team }) => db.selectFrom("presences").selectAll().where("team", "=", team))

const upsert = query(({ db, team }, p: { hub: number; member: number; details: string }) =>
  db
    .insertInto("presences")
    .values({ team, hub: p.hub, member: p.member, details: p.details })
    .onConflict((conflict) => conflict.columns(["team", "hub", "member"]).doUpdateSet({ details: p.details })),
)

const removeOrphans = query(({ db, team }) =>
  db
    .deleteFrom("presences")
    .where("team", "=", team)
    .where("hub", "not in", db.selectFrom("hubs").select("id"))
    .returning("member"),
)

/**
 * Blocked calls and sightings end with their connections, so each hub has its own in memory. On a shared database it
 * also posts them in rows, so that every hub says the same of a member, and sees an `ask` that waits at another.
 */
export class SharedPresence {
  private byMember = new Map<number, HubPresence[]>()
  private revision = -1
  private postedAs = 0
  /** Null while a write's outcome is unknown. */
  private readonly posted = new Map<number, string | null>()
  private readonly changed = new Set<number>()
  private inFlight = new Map<number, string>()
  private cancelAlarm: (() => void) | null = null
  private isStopped = false

  constructor(
    private readonly parts: { store: Store; clock: Clock; waits: Waits; sightings: LastSeen; hub(): number },
  ) {
    const { store, waits, sightings } = parts
    for (const local of [waits, sightings]) {
      local.onOtherHubs = (member) => this.byMember.get(member) ?? []
      local.onChange = (member) => this.noteChange(member)
    }
    store.beforeCommit((tx) => this.post(tx))
    store.onCommit(({ isOwn }) => {
      if (!isOwn) return
      for (const [member, gist] of this.inFlight) this.posted.set(member, gist)
      this.inFlight.clear()
    })
  }

  /** Brings what is known of the other hubs up to this transaction. */
  async refresh(tx: ReadTransaction): Promise<void> {
    const byMember = await tx.cached(this.load)
    if (tx.team.revision < this.revision) return
    this.byMember = byMember
    this.revision = tx.team.revision
  }

  /** For when a hub has died, or this one was taken for dead. */
  async removeDeadHubs(): Promise<void> {
    await this.parts.store.write(async (tx) => {
      const orphans = await tx.runNow(removeOrphans)
      if (orphans.length > 0) tx.invalidateCaches()
      // An answer may have been kept back for an `ask` that died with its hub.
      for (const { member } of orphans) tx.toNotify.add(member)
    })
  }

  stop(): void {
    this.isStopped = true
    this.cancelAlarm?.()
  }

  private readonly load = async (tx: ReadTransaction): Promise<Map<number, HubPresence[]>> => {
    const byMember = new Map<number, HubPresence[]>()
    for (const { hub, member, details } of await tx.all(selectAll))
      if (hub !== this.parts.hub()) byMember.set(member, [...(byMember.get(member) ?? []), JSON.parse(details)])
    return byMember
  }

  private noteChange(member: number): void {
    this.changed.add(member)
    if (this.isStopped) return
    const { clock, store } = this.parts
    this.cancelAlarm ??= clock.at(clock.now() + LONGEST_DELAY, async () => {
      this.cancelAlarm = null
      if (this.unposted().length > 0) await store.write(async () => {}).catch(() => this.noteChange(member))
    })
  }

  private unposted(): { member: number; attendance: HubPresence; gist: string }[] {
    const { waits, sightings, hub } = this.parts
    if (this.postedAs !== hub()) {
      for (const member of this.posted.keys()) this.changed.add(member)
      this.posted.clear()
      this.postedAs = hub()
    }
    return [...this.changed].flatMap((member) => {
      const attendance = { ...waits.onThisHub(member), ...sightings.onThisHub(member) }
      const gist = JSON.stringify(attendance, (name, value) =>
        name === "at" ? Math.floor(value / SIGHTING_STEP) : value,
      )
      if (gist !== this.posted.get(member)) return [{ member, attendance, gist }]
      this.changed.delete(member)
      return []
    })
  }

  private async post(tx: Transaction): Promise<void> {
    this.inFlight = new Map()
    for (const { member, attendance, gist } of this.unposted()) {
      if (this.posted.get(member)?.includes('"for":"answer"')) tx.toNotify.add(member)
      this.posted.set(member, null)
      this.inFlight.set(member, gist)
      await tx.run(upsert, { hub: this.postedAs, member, details: JSON.stringify(attendance) })
    }
  }
}
