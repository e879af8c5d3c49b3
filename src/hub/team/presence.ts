import type { Member } from "../../contract/member.js"
import { formatAge, SECOND } from "../../core/duration.js"
import type { Transaction } from "../store/transaction.js"
import type { Context } from "./context.js"
import { hostedAbsence, hostedPresence, isHosted } from "./hosting.js"
import { isAlive, type Session } from "./sessions.js"
import type { HubPresence } from "./shared-presence.js"
import type { Report, Teammate } from "./teammate.js"
import { NO_REPORT } from "./teammate.js"

// Storing every sighting would add a write to every call.
const STORE_SIGHTING_EVERY = 10 * SECOND

/** A sign of life, and whether that sign was hanging up. */
export interface LastSeenEntry {
  at: number
  hungUp: boolean
}

export class LastSeen {
  /** Both are for a team that other hubs serve too. */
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

  /** A member that only waits, and waits again when its time is up, has been idle all along. */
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

  of({ id, seenAt, leftAt }: Teammate): LastSeenEntry | null {
    let latest = this.latest.get(id)
    for (const { sighting } of this.onOtherHubs(id)) if (sighting && sighting.at > (latest?.at ?? 0)) latest = sighting
    const at = this.lastSilentHookAt(id) ?? 0
    if (at > (latest?.at ?? 0)) latest = { at, hungUp: false }
    const stored = seenAt === null ? null : { at: seenAt, hungUp: leftAt === seenAt }
    // The hub that saw it last may have died since.
    return latest && latest.at + STORE_SIGHTING_EVERY >= (seenAt ?? 0) ? latest : stored
  }
}

/** Keeps the last sighting across a restart. */
export async function storeLastSeen({ tx, roster }: Context<Transaction>, id: number): Promise<void> {
  const member = roster.get(id)
  const isStale = member.seenAt === null || tx.now - member.seenAt >= STORE_SIGHTING_EVERY
  if (isStale || member.leftAt !== null) await roster.save(tx, { ...member, seenAt: tx.now, leftAt: null })
}

/** Keeps a hang-up across a restart, which would otherwise take the last sighting for a sign of work. */
export async function storeHangUp(
  { tx, roster, lastSeen: sightings }: Context<Transaction>,
  id: number,
): Promise<void> {
  const { sighting } = sightings.onThisHub(id)
  if (sighting?.hungUp) await roster.save(tx, { ...roster.get(id), seenAt: sighting.at, leftAt: sighting.at })
}

export interface Presence {
  state: Member["state"]
  lastSeen: number | null
  /** The window that holds its name, if that still runs. */
  session?: Session
  idleSince?: number
}

export function presenceOf(context: Context, member: Teammate): Presence {
  const { tx, roster, settings, lastSeen: sightings, sessions, waits } = context
  const sighting = sightings.of(member)
  const lastSeen = sighting?.at ?? null
  if (member.retired) return { state: "retired", lastSeen }

  const holder = sessions.of(member.id)
  const session = holder && isAlive(holder, tx.now) ? holder : undefined
  if (isHosted(member) && !session) return hostedPresence(member, tx.now, lastSeen)
  const reasons = waits.reasonsOf(member.id).filter((reason) => reason.for === "mail" || reason.for === "answer")
  if (reasons.length > 0) {
    const asked = reasons.flatMap((reason) => (reason.for === "answer" ? reason.from : []))
    if (asked.length === 0)
      return { state: "idle", lastSeen: tx.now, session, idleSince: sightings.idleSince(member.id) ?? tx.now }
    return { state: asked.every((id) => roster.get(id).human) ? "waiting" : "working", lastSeen: tx.now, session }
  }
  const isRecent = sighting && !sighting.hungUp && tx.now - sighting.at < settings.timing.offline
  if (session) {
    const { state, since, seenAt } = session
    return {
      state,
      lastSeen: Math.max(lastSeen ?? 0, seenAt),
      session,
      idleSince: state === "idle" ? since : undefined,
    }
  }
  if (!holder && !isRecent && waits.reasonsOf(member.id).some((reason) => reason.for === "offer"))
    return { state: "idle", lastSeen: tx.now }
  if (holder) return { state: "offline", lastSeen: Math.max(lastSeen ?? 0, holder.seenAt) }
  return { state: isRecent ? "working" : "offline", lastSeen }
}

/** What a client reported ends with its window, even if that was killed, and a headroom ends when its limit resets. */
export function currentReport({ tx, sessions }: Context, { id, report }: Teammate): Report {
  const session = sessions.of(id)
  if (session && !isAlive(session, tx.now)) return NO_REPORT
  return report.headroomUntil !== null && report.headroomUntil <= tx.now
    ? { ...report, headroom: null, headroomUntil: null }
    : report
}

export function whyNoWake({ settings }: Context, member: Teammate, session: Session): string | null {
  return (member.declared?.wake ?? settings.wake) ? session.whyNoWake : "wake is off in earshot.yaml"
}

/** Why a message that should wake this member won't be seen now, if that is so. */
export function describeAbsence(context: Context, member: Teammate): string | undefined {
  const { state, lastSeen, session } = presenceOf(context, member)
  // A person is not expected to be connected.
  if (member.human) return undefined
  if (isHosted(member) && !session) return hostedAbsence(member, context.tx.now)
  if (state === "offline") {
    return lastSeen === null ? "offline, not seen yet" : `offline, last seen ${formatAge(lastSeen, context.tx.now)}`
  }
  if (session?.state === "waiting") return "waiting for the human at a permission dialog"
  const why = session?.state === "idle" && whyNoWake(context, member, session)
  return why ? `idle, and will see it at its next turn: ${why}` : undefined
}
