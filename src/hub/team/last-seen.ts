import { activityChanged } from "../../contract/events/team.js"
import { SECOND } from "../../core/duration.js"
import type { Transaction } from "../store/transaction.js"
import type { Roster } from "./roster.js"
import type { Teammate } from "./teammate.js"
import type { MemberWaits } from "./waits.js"

// When each member last called the hub. The time is kept in memory and stored only this often, since storing it
// every time would add a write to every call.
const STORE_EVERY = 10 * SECOND

export interface LastSeenEntry {
  at: number
  /** The member was last seen hanging up. */
  hungUp: boolean
}

/** What one hub knows of a member's connections. Hubs that share a database store it as JSON for each other. */
export interface HubPresence extends MemberWaits {
  sighting?: LastSeenEntry
  idleSince?: number
}

export class LastSeen {
  /** `SharedPresence` sets these two for a team that other hubs serve too. */
  onOtherHubs: (member: number) => readonly HubPresence[] = () => []
  onChange: (member: number) => void = () => {}
  /** When a member's hook last ran without calling the hub. */
  lastSilentHookAt: (member: number) => number | undefined = () => undefined
  private readonly latest = new Map<number, LastSeenEntry>()
  private readonly idle = new Map<number, number>()

  record(member: number, at: number, { hungUp = false } = {}): void {
    if (hungUp) this.markBusy(member)
    this.latest.set(member, { at, hungUp })
    this.onChange(member)
  }

  /** Keeps the earliest time, since a member that waits again after a timeout has been idle all along. */
  markIdle(member: number, at: number): void {
    if (!this.idle.has(member)) this.idle.set(member, at)
  }

  markBusy(member: number): void {
    if (this.idle.delete(member)) this.onChange(member)
  }

  idleSince(member: number): number | undefined {
    const waiting = this.onOtherHubs(member).find(({ reasons }) => reasons.some((reason) => reason.for === "mail"))
    return waiting?.idleSince ?? this.idle.get(member)
  }

  onThisHub(member: number): Pick<HubPresence, "sighting" | "idleSince"> {
    return { sighting: this.latest.get(member), idleSince: this.idle.get(member) }
  }

  /** The latest of what this hub, the other hubs, the member's hooks and its row say. */
  of({ id, seenAt, leftAt }: Teammate): LastSeenEntry | null {
    let latest = this.latest.get(id)
    for (const { sighting } of this.onOtherHubs(id)) if (sighting && sighting.at > (latest?.at ?? 0)) latest = sighting
    const at = this.lastSilentHookAt(id) ?? 0
    if (at > (latest?.at ?? 0)) latest = { at, hungUp: false }
    const stored = seenAt === null ? null : { at: seenAt, hungUp: leftAt === seenAt }
    // The row is newer if the hub that last saw the member has died since.
    return latest && latest.at + STORE_EVERY >= (seenAt ?? 0) ? latest : stored
  }
}

type Writing = { tx: Transaction; roster: Roster; lastSeen: LastSeen }

/** Stores that the member was seen now, so that the time survives a restart. */
export async function storeLastSeen({ tx, roster }: Writing, id: number): Promise<void> {
  const member = roster.get(id)
  const isStale = member.seenAt === null || tx.now - member.seenAt >= STORE_EVERY
  if (isStale || member.leftAt !== null) await roster.save(tx, { ...member, seenAt: tx.now, leftAt: null })
}

/** Stores a hang-up. Otherwise a restarted hub would take the member's last call for a sign that it is working. */
export async function storeHangUp({ tx, roster, lastSeen }: Writing, id: number): Promise<void> {
  const { sighting } = lastSeen.onThisHub(id)
  if (!sighting?.hungUp) return
  await roster.save(tx, { ...roster.get(id), seenAt: sighting.at, leftAt: sighting.at })
  tx.emit(activityChanged, {}, { memberId: id })
}
