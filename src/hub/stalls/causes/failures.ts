import { quoted } from "../../../core/text.js"
import { hasWakeMail } from "../../mail/take.js"
import type { Context } from "../../team/context.js"
import type { Session } from "../../team/sessions.js"
import type { ClientFailure, RetryState } from "../../team/turn-state.js"
import { isMoving, standingFailure } from "../activity.js"
import type { Agent } from "../agents.js"
import type { Check } from "../context.js"
import { type Diagnosis, GATHER_FOR, listWork, peekAt } from "../diagnosis.js"
import { hasWork } from "../workloads.js"

// Rate limits and API errors. A failure lasts until the model has answered again, so it is one stall through all tries.
// The tries are the client's own, or earshot's for a client whose turn has died, or the turn engine's.

export async function failing(check: Check, agent: Agent): Promise<Diagnosis | null> {
  const diagnosis = await diagnoseTries(check, agent)
  if (diagnosis?.until) check.schedule.checkAt(diagnosis.until)
  return diagnosis
}

async function diagnoseTries(check: Check, agent: Agent): Promise<Diagnosis | null> {
  const { member, presence, work, runner } = agent
  const { retry, latest } = member.turns
  const failure = standingFailure(agent)
  const { session } = presence
  if (!session) return runner === "engine" && retry ? retriedByEngine(check, agent, retry) : null
  if (session.retrying && (hasWork(work) || latest?.trigger === "mail"))
    return retriedByClient(check, agent, session.retrying)
  if (failure && (hasWork(work) || (await hasWakeMail(check, member)))) return retriedByHub(check, agent, failure)
  return null
}

function retriedByClient(context: Context, agent: Agent, retrying: NonNullable<Session["retrying"]>): Diagnosis {
  const { kind, until, text } = retrying
  const since = Math.min(retrying.since, agent.member.turns.failure?.since ?? context.tx.now)
  return {
    cause: kind === "rate_limit" ? kind : "api_error",
    since,
    until,
    detail: `${kind === "rate_limit" ? "is at its rate limit" : "gets API errors"}, and its client keeps trying`,
    quote: text,
    command: peekAt(agent),
    reportAt: reportTimeOfWait(context, since, until) ?? since + context.settings.timing.silent,
  }
}

async function retriedByHub(check: Check, agent: Agent, failure: ClientFailure): Promise<Diagnosis> {
  const { member, presence, work, whyNoWake } = agent
  const { kind, retryAt, notice } = failure
  const { now } = check.tx
  const since = Math.max(failure.since, agent.workSince)
  // A turn that has begun after `retryAt` is the try, whoever began it.
  const isTryPlanned = retryAt !== null && (retryAt > now || presence.state === "idle") && notice === null && !whyNoWake
  const until = isTryPlanned && retryAt > now ? retryAt : null
  const isGivenUp = !isTryPlanned && !(await isMoving(check, agent))
  const unwakeable = whyNoWake && retryAt !== null ? `, and can't be woken, since ${whyNoWake}` : ""
  return {
    cause: kind === "rate_limit" ? kind : "api_error",
    since,
    until,
    detail: `${describeFailure(failure)}, with ${listWork(work)} unfinished${unwakeable}`,
    quote: failure.text,
    // Trying before the reset would only lose another turn, and resume can do no more than wake it.
    command: whyNoWake || (until && kind === "rate_limit") ? peekAt(agent) : `earshot resume ${member.name}`,
    reportAt: isGivenUp
      ? (member.turns.latest?.ending?.at ?? since) + GATHER_FOR
      : reportTimeOfWait(check, since, until),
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

/** The engine tells the humans itself once the usual tries are used up. But a gateway may never come for the next. */
function retriedByEngine(check: Check, { member, work }: Agent, retry: RetryState): Diagnosis | null {
  const { tx, settings, schedule } = check
  const { job, open } = member.turns
  const until = retry.retryAt > tx.now ? retry.retryAt : null
  // A rate limit stays on record after its mail has been withdrawn, and is over at its reset.
  if (!job && !until) return null
  const since = member.stall?.since ?? tx.now
  const isTryMissed = hasWork(work) && !open && schedule.hasCome(retry.retryAt + settings.timing.nudge)
  const trouble = retry.isRateLimit ? "is at its rate limit" : `has lost ${lostTurns(retry.failures)} to an error`
  const reportAt = retry.notice || isTryMissed ? tx.now : reportTimeOfWait(check, since, until)
  return {
    cause: retry.isRateLimit ? "rate_limit" : "api_error",
    since,
    until,
    detail: `${trouble}, with ${listWork(work)} unfinished${isTryMissed ? ", and its next try hasn't begun" : ""}`,
    // The cause may name a path on the hub's machine.
    quote: retry.cause,
    command: `earshot resume ${member.name}`,
    reportAt: hasWork(work) ? reportAt : null,
    isListed: retry.notice !== null,
  }
}

/** Only a long wait is reported, which is one that will take `timing.silent` or more in all. */
function reportTimeOfWait({ settings }: Context, since: number, until: number | null): number | null {
  return until !== null && until - since >= settings.timing.silent ? since + GATHER_FOR : null
}
