import type { Member } from "../../contract/member.js"
import { formatAge, formatDuration, SECOND } from "../../core/duration.js"
import type { Context } from "./context.js"
import { blockedReason, isHosted, turnAbsence, turnPresence } from "./hosting.js"
import { isDown } from "./launch-state.js"
import { isAlive, type Session } from "./sessions.js"
import { NO_REPORT, type Report, type Teammate } from "./teammate.js"

export interface Presence {
  state: Member["state"]
  lastSeen: number | null
  /** The session that has the member's name, if its client still runs. */
  session?: Session
  idleSince?: number
}

/**
 * A member's state, from the best evidence that there is: a turn that the hub knows of, then a blocked call, then its
 * client's session, and last of all the time of its latest call.
 */
export function presenceOf(context: Context, member: Teammate): Presence {
  const { tx, roster, settings, sessions, waits } = context
  const seen = context.lastSeen.of(member)
  const lastSeen = seen?.at ?? null
  if (member.retired) return { state: "retired", lastSeen }

  const holder = sessions.of(member.id)
  const session = holder && isAlive(holder, tx.now) ? holder : undefined
  if (!session && (isHosted(member) || member.turns.open || blockedReason(member, tx.now)))
    return turnPresence(member, tx.now, lastSeen)

  const reasons = waits.reasonsOf(member.id)
  const asked = reasons.flatMap((reason) => (reason.for === "answer" ? reason.from : []))
  if (asked.length > 0)
    return { state: asked.every((id) => roster.get(id).human) ? "waiting" : "working", lastSeen: tx.now, session }
  if (reasons.some((reason) => reason.for === "mail" || reason.for === "answer"))
    return { state: "idle", lastSeen: tx.now, session, idleSince: context.lastSeen.idleSince(member.id) ?? tx.now }

  if (holder) {
    const state = session?.state ?? "offline"
    const idleSince = state === "idle" ? holder.since : undefined
    return { state, lastSeen: Math.max(lastSeen ?? 0, holder.seenAt), session, idleSince }
  }
  if (reasons.some((reason) => reason.for === "tasks")) return { state: "working", lastSeen }
  if (seen && !seen.hungUp && tx.now - seen.at < settings.timing.offline) return { state: "working", lastSeen }
  return reasons.some((reason) => reason.for === "offer")
    ? { state: "idle", lastSeen: tx.now }
    : { state: "offline", lastSeen }
}

/** A report ends with its session, even one that was killed, and a headroom ends when its rate limit resets. */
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

/** Whether the member was seen to close its window, end or hang up, and hasn't come back. */
export function isClosed(context: Context, member: Teammate): boolean {
  const hasLeft = context.sessions.of(member.id) !== undefined || context.lastSeen.of(member)?.hungUp === true
  return hasLeft && !isHosted(member) && presenceOf(context, member).state === "offline"
}

/** The member's stall, or why a message that should wake it won't be seen now. It follows "NAME is". */
export function describeAbsence(context: Context, member: Teammate): string | undefined {
  // A person is not expected to be connected.
  if (member.human) return undefined
  const { now } = context.tx
  const presence = presenceOf(context, member)
  if (isDown(member) && presence.state !== "idle") return "down, until the human runs earshot up"
  const { stall, turns } = member
  const ofEngine = presence.session ? undefined : turnAbsence(member, now)
  const retryAt = presence.session?.state === "idle" ? (turns.failure?.retryAt ?? 0) : 0
  const held = retryAt > now && `won't be woken for another ${formatDuration(Math.max(SECOND, retryAt - now))}`
  if (!stall) {
    const why = turns.failure?.kind === "rate_limit" ? "at its rate limit" : "getting API errors"
    return ofEngine ?? (held ? `${why}, and ${held}` : describeDelay(context, member, presence))
  }
  const state = presence.state === "offline" ? "stalled and offline" : "stalled"
  const stalled = `${state}: it ${stall.detail}${held ? `, and ${held}` : ""}`
  const usual = ofEngine ?? (stall.cause === "dialog" ? describeDelay(context, member, presence) : undefined)
  return `${usual ?? stalled}; try ${stall.command}`
}

function describeDelay(context: Context, member: Teammate, { state, lastSeen, session }: Presence) {
  if (state === "offline")
    return lastSeen === null ? "offline, not seen yet" : `offline, last seen ${formatAge(lastSeen, context.tx.now)}`
  if (!session) return undefined
  if (session.state === "waiting") return "waiting for the human at a permission dialog"
  const why = session.state === "idle" && whyNoWake(context, member, session)
  return why ? `idle, and will see it at its next turn: ${why}` : undefined
}
