import type { Hosted } from "../../contract/member.js"
import type { Run } from "../../contract/settings/run.js"
import { DAY, formatDuration, SECOND } from "../../core/duration.js"
import { listed, withCommas } from "../../core/text.js"
import type { Teammate } from "./teammate.js"
import type { Hosting } from "./turn-state.js"

// Whether a member whose turns the engine hands out can have one now, and how status and receipts say so.

export type HostedMember = Teammate & { hosting: Hosting; declared: { run: Run } }

/** `until` is given for what ends by itself. */
type Blocked = NonNullable<Hosted["hindrance"]> & { until?: number }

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

/** What keeps the engine from beginning a turn of the member's. */
export function blockedReason(member: Teammate, now: number): Blocked | null {
  return (isHosted(member) && hostingProblem(member, now)) || backOffReason(member, now)
}

function hostingProblem(member: HostedMember, now: number): Blocked | null {
  const { isTrusted, hub, unset } = member.hosting
  if (!isTrusted) return { code: "untrusted", why: "not trusted yet: earshot trust lets the hub run it" }
  if (hub === null) return { code: "no_hub", why: "waiting for a hub that is started in the team's repository" }
  if (unset.length > 0) {
    const why = `missing ${listed(unset.map((name) => `$${name}`))}: set that, and run earshot trust`
    return { code: "unset", why }
  }
  if (member.declared.wake === false) return { code: "wake_off", why: "not run, since its wake is off in earshot.yaml" }
  if (!isOutOfBudget(member, now)) return null
  const until = (dayOf(now) + 1) * DAY
  const why = `out of its daily budget of ${withCommas(budgetOf(member) ?? 0)} tokens for another ${timeLeft(until, now)}`
  return { code: "budget", why, until }
}

function backOffReason({ turns: { retry } }: Teammate, now: number): Blocked | null {
  if (!retry || retry.retryAt <= now) return null
  const { cause, retryAt: until } = retry
  return retry.isRateLimit
    ? { code: "rate_limit", why: `at its rate limit for another ${timeLeft(until, now)}`, until }
    : { code: "failed", why: `to be tried again in ${timeLeft(until, now)}, since ${cause}`, until }
}

function timeLeft(until: number, now: number): string {
  return formatDuration(Math.max(SECOND, until - now))
}

export function idleSince({ hosting, turns }: Teammate): number {
  return Math.max(hosting?.idleSince ?? 0, turns.latest?.ending?.at ?? 0)
}

/** For a hosted member, or any member with an open turn or in back-off. */
export function turnPresence(member: Teammate, now: number, lastSeen: number | null) {
  const { open } = member.turns
  if (open) return { state: open.asking.length > 0 ? "waiting" : "working", lastSeen: now } as const
  if (blockedReason(member, now)) return { state: "offline", lastSeen } as const
  return { state: "idle", lastSeen: now, idleSince: idleSince(member) } as const
}

/** Why the member's mail will wait, for a receipt. */
export function turnAbsence(member: Teammate, now: number): string | undefined {
  return member.turns.open?.asking.length ? "waiting for the human's permission" : blockedReason(member, now)?.why
}

export function viewHosted(member: Teammate, now: number): Hosted | null {
  if (!isHosted(member)) return null
  const { by } = member.declared.run
  const { total } = member.hosting.tokens
  const blocked = blockedReason(member, now)
  const today = tokensToday(member.hosting, now)
  return {
    by,
    hindrance: blocked && { code: blocked.code, why: blocked.why },
    tokens: by === "model" || total > 0 ? { today, total, budget: budgetOf(member) } : null,
  }
}
