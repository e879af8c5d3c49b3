import type { Context } from "./context.js"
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

/** Whether mail would have to wait. An agent that has merely stopped, or is in a deadlock, wakes as usual. */
export function isUnableToAct({ tx, sessions }: Context, { id, stall, turns: { failure } }: Teammate): boolean {
  if (failure && (failure.retryAt === null || failure.retryAt > tx.now)) return true
  if (!stall || stall.cause === "stopped" || stall.cause === "deadlock") return false
  return stall.cause !== "silent" || sessions.of(id)?.state !== "idle"
}
