import type { Member } from "../../contract/member.js"
import { formatAge } from "../../core/duration.js"
import type { Context } from "./context.js"
import { isHosted, turnAbsence, turnPresence } from "./hosting.js"
import { isAlive, type Session } from "./sessions.js"
import { NO_REPORT, type Report, type Teammate } from "./teammate.js"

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
  if ((isHosted(member) || member.turns.open) && !session) return turnPresence(member, tx.now, lastSeen)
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
  if (isHosted(member) && !session) return turnAbsence(member, context.tx.now)
  if (state === "offline") {
    return lastSeen === null ? "offline, not seen yet" : `offline, last seen ${formatAge(lastSeen, context.tx.now)}`
  }
  if (!session) return turnAbsence(member, context.tx.now)
  if (session.state === "waiting") return "waiting for the human at a permission dialog"
  const why = session.state === "idle" && whyNoWake(context, member, session)
  return why ? `idle, and will see it at its next turn: ${why}` : undefined
}
