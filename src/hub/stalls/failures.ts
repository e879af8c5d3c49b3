import { quoted } from "../../core/text.js"
import { hasWakeMail } from "../mail/take.js"
import type { Context } from "../team/context.js"
import type { ClientFailure } from "../team/turn-state.js"
import { type Agent, isMoving } from "./agents.js"
import { type Diagnosis, GATHER_FOR, listWork } from "./diagnosis.js"
import { hasWork, workSince } from "./workloads.js"

// Rate limits and API errors. A failure lasts until the model has answered again, so it is one stall through all tries.

export async function diagnoseClientFailure(context: Context, agent: Agent): Promise<Diagnosis | null> {
  const { member, presence, work, whyNoWake } = agent
  const { session } = presence
  const { failure } = member.turns
  const { now } = context.tx
  if (!session) return null

  if (session.retrying && (hasWork(work) || member.turns.latest?.trigger === "mail")) {
    const { kind, until, text } = session.retrying
    const since = Math.min(session.retrying.since, failure?.since ?? now)
    return {
      cause: kind === "rate_limit" ? kind : "api_error",
      since,
      until,
      detail: `${kind === "rate_limit" ? "is at its rate limit" : "gets API errors"}, and its client keeps trying`,
      quote: text,
      command: `earshot peek ${member.name}`,
      reportAt: reportTimeOfWait(context, since, until) ?? since + context.settings.timing.silent,
    }
  }

  if (!failure || !(hasWork(work) || (await hasWakeMail(context, member)))) return null
  const { kind, retryAt } = failure
  const since = Math.max(failure.since, workSince(work))
  const isWaitingForTry = retryAt !== null && retryAt > now && !whyNoWake
  const isTrying = await isMoving(context, agent)
  const isTryDue = retryAt !== null && failure.notice === null && !whyNoWake
  const isStuck = !isWaitingForTry && !isTrying && !isTryDue
  const unwakeable = whyNoWake && retryAt !== null ? `, and can't be woken, since ${whyNoWake}` : ""
  return {
    cause: kind === "rate_limit" ? kind : "api_error",
    since,
    until: isWaitingForTry ? retryAt : null,
    detail: `${describeFailure(failure)}, with ${listWork(work)} unfinished${unwakeable}`,
    quote: failure.text,
    // Trying before the reset would only lose another turn.
    command: `earshot ${isWaitingForTry && kind === "rate_limit" ? "peek" : "resume"} ${member.name}`,
    reportAt: isStuck
      ? (member.turns.latest?.ending?.at ?? now) + GATHER_FOR
      : reportTimeOfWait(context, since, isWaitingForTry ? retryAt : null),
    needsHuman: kind === "account",
  }
}

function describeFailure({ kind, error, apiErrors }: ClientFailure): string {
  if (kind === "rate_limit") return "is at its rate limit"
  if (kind === "account") return `has a sign-in or billing problem (${quoted(error)})`
  return `has lost ${lostTurns(apiErrors)} to an API error (${quoted(error)})`
}

function lostTurns(count: number): string {
  return count > 1 ? `${count} turns in a row` : "a turn"
}

/** The engine tries again by itself, and tells the humans once the usual tries are used up. */
export function diagnoseEngineFailure(context: Context, { member, work, runner }: Agent): Diagnosis | null {
  const { retry } = member.turns
  if (runner !== "engine" || !retry) return null
  const { now } = context.tx
  const since = member.stall?.since ?? now
  const until = retry.retryAt > now ? retry.retryAt : null
  return {
    cause: retry.isRateLimit ? "rate_limit" : "api_error",
    since,
    until,
    detail: retry.isRateLimit
      ? `is at its rate limit, with ${listWork(work)} unfinished`
      : `has lost ${lostTurns(retry.failures)} to an error, with ${listWork(work)} unfinished`,
    // The cause may name a path on the hub's machine.
    quote: retry.cause,
    command: `earshot resume ${member.name}`,
    reportAt: !hasWork(work) ? null : retry.notice ? now : reportTimeOfWait(context, since, until),
    isListed: retry.notice !== null,
  }
}

/** A wait is long if it will take `timing.silent` or more in all. */
function reportTimeOfWait({ settings }: Context, since: number, until: number | null): number | null {
  return until !== null && until - since >= settings.timing.silent ? since + GATHER_FOR : null
}
