import type { Hosted } from "../../contract/member.js"
import type { Run } from "../../contract/settings/run.js"
import { DAY, formatDuration, SECOND } from "../../core/duration.js"
import type { ProcessId } from "../../core/processes.js"
import { listed, withCommas } from "../../core/text.js"
import type { Presence } from "./presence.js"
import type { Teammate } from "./teammate.js"

/** How things stand with a member that the hub runs. */
export interface Hosting {
  /** The hash of the entry in the settings that all this is about. */
  readonly entry: string
  readonly isTrusted: boolean
  /** One of the live hubs that could run it. Only a hub in the team's repository can. */
  readonly hub: number | null
  /** The variables that the entry needs, and that hub lacks. */
  readonly unset: readonly string[]
  readonly idleSince: number
  readonly turn: HostedTurn | null
  /** All tries at the same mail. `id` is that of its first wake message, and `after` the last event before them. */
  readonly job: { readonly id: string; readonly after: number; readonly failures: number } | null
  readonly setback: RetryState | null
  /** For each request that it made on the way to an answer, the message that it is going to answer. By id. */
  readonly errands: Readonly<Record<string, string>>
  /** What its driver keeps between turns, such as the id of a session. */
  readonly memo: unknown
  readonly tokens: { readonly day: number; readonly today: number; readonly total: number }
}

/** One hub's claim to run the member now. Its id is also the holder of the mail. */
export interface HostedTurn {
  readonly id: string
  readonly leaseUntil: number
  readonly hub: ProcessId & { machine: string }
  readonly program: ProcessId | null
  /** The message that it is for. */
  readonly message: number
  /** Its requests for permission that are with the humans. */
  readonly asking: readonly number[]
}

export interface RetryState {
  /** In a row, of any kind. A job counts only those that were put down to its mail. */
  readonly failures: number
  /** In the hub's own words, since every member can read it. */
  readonly cause: string
  readonly retryAt: number
  /** The server has named that time, so nothing brings it forward. */
  readonly isTimeNamed: boolean
  readonly isRateLimit: boolean
  /** The message that told the humans. */
  readonly notice: number | null
}

export type HostedMember = Teammate & { hosting: Hosting; declared: { run: Run } }

export function isHosted(member: Teammate): member is HostedMember {
  return member.hosting !== null && member.declared?.run !== undefined && !member.retired && !member.human
}

/** Days begin at midnight UTC. */
export function dayOf(time: number): number {
  return Math.floor(time / DAY)
}

export function tokensToday({ tokens }: Hosting, now: number): number {
  return tokens.day === dayOf(now) ? tokens.today : 0
}

function budgetOf({ declared: { run } }: HostedMember): number | null {
  return ("budget" in run && run.budget) || null
}

export function isOutOfBudget(member: HostedMember, now: number): boolean {
  return tokensToday(member.hosting, now) >= (budgetOf(member) ?? Number.POSITIVE_INFINITY)
}

/** What keeps the hub from starting a turn. `until` is for what ends by itself. */
export function blockedReason(
  member: HostedMember,
  now: number,
): (NonNullable<Hosted["hindrance"]> & { until?: number }) | null {
  const { isTrusted, hub, unset, setback } = member.hosting
  const left = (until: number) => formatDuration(Math.max(SECOND, until - now))
  if (!isTrusted) return { code: "untrusted", why: "not trusted yet: earshot trust lets the hub run it" }
  if (hub === null) return { code: "no_hub", why: "waiting for a hub that is started in the team's repository" }
  if (unset.length > 0) {
    const why = `missing ${listed(unset.map((name) => `$${name}`))}: set that, and run earshot trust`
    return { code: "unset", why }
  }
  if (member.declared.wake === false) return { code: "wake_off", why: "not run, since its wake is off in earshot.yaml" }
  if (isOutOfBudget(member, now)) {
    const until = (dayOf(now) + 1) * DAY
    const why = `out of its daily budget of ${withCommas(budgetOf(member) ?? 0)} tokens for another ${left(until)}`
    return { code: "budget", why, until }
  }
  if (!setback || setback.retryAt <= now) return null
  const { cause, retryAt: until } = setback
  return setback.isRateLimit
    ? { code: "rate_limit", why: `at its rate limit for another ${left(until)}`, until }
    : { code: "failed", why: `to be tried again in ${left(until)}, since ${cause}`, until }
}

export function hostedPresence(member: HostedMember, now: number, lastSeen: number | null): Presence {
  const { turn, idleSince } = member.hosting
  if (turn) return { state: turn.asking.length > 0 ? "waiting" : "working", lastSeen: now }
  return blockedReason(member, now) ? { state: "offline", lastSeen } : { state: "idle", lastSeen: now, idleSince }
}

/** Why its mail will wait, for a receipt. */
export function hostedAbsence(member: HostedMember, now: number): string | undefined {
  const { turn } = member.hosting
  return turn?.asking.length ? "waiting for the human's permission" : blockedReason(member, now)?.why
}

export function viewHosted(member: Teammate, now: number): Hosted | null {
  if (!isHosted(member)) return null
  const { by } = member.declared.run
  const { total } = member.hosting.tokens
  const hindrance = blockedReason(member, now)
  const today = tokensToday(member.hosting, now)
  return {
    by,
    hindrance: hindrance && { code: hindrance.code, why: hindrance.why },
    tokens: by === "model" || total > 0 ? { today, total, budget: budgetOf(member) } : null,
  }
}
