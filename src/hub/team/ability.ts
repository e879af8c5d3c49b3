import type { Context } from "./context.js"
import { presenceOf, whyNoWake } from "./presence.js"
import { isAlive } from "./sessions.js"
import type { Teammate } from "./teammate.js"

// Whether an agent can take on work now. An agent with no work has no stall, so its failures count here too.

/** Null unless the member waits for a rate limit to end. `until` is null if its client doesn't say for how long. */
export function rateLimitOf({ tx, sessions }: Context, { id, turns }: Teammate): { until: number | null } | null {
  const { failure, retry } = turns
  const session = sessions.of(id)
  if (session?.retrying?.kind === "rate_limit" && isAlive(session, tx.now)) return { until: session.retrying.until }
  const until = failure?.kind === "rate_limit" ? failure.retryAt : retry?.isRateLimit ? retry.retryAt : null
  return until !== null && until > tx.now ? { until } : null
}

/** Whether mail would have to wait. An agent that is stalled but idle can act, if mail wakes it. */
export function isUnableToAct(context: Context, member: Teammate): boolean {
  const { stall, turns } = member
  if (turns.failure && (turns.failure.retryAt === null || turns.failure.retryAt > context.tx.now)) return true
  if (!stall) return false
  const { state, session } = presenceOf(context, member)
  const isWakeable = state === "idle" && !(session && whyNoWake(context, member, session))
  return !isWakeable || stall.cause === "rate_limit" || stall.cause === "api_error"
}
