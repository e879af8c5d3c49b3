import type { Via } from "../../contract/operation.js"
import type { OperationName } from "../../contract/operations.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"

/** After these failures, nobody knows whether the hub has done what was asked, or still will. */
const OUTCOME_UNKNOWN = new Set(["hub_unreachable", "database_unavailable"])

/** The operations that would make a second thing if they were repeated under a new key. */
const CREATED: Partial<Record<OperationName, string>> = { send: "message", say: "message", addTask: "task" }

/** Adds to a failure how to repeat the call safely. `key` was sent with it, and counts unless the input has its own. */
export function withRetryAdvice(
  cause: unknown,
  { name, input, key }: { name: OperationName; input: object; key: string },
  via: Via,
): unknown {
  const created = CREATED[name]
  if (!created) return cause
  const hasOwnKey = Object.entries(input).some(([field, value]) => /^key$/i.test(field) && value != null)
  const option = via === "terminal" || via === "script" ? `--key ${key}` : `key: ${quoted(key)}`
  const advice = `The ${created} may have been stored. Repeat it with ${hasOwnKey ? "the same key" : option}, and it is stored only once.`
  return withAdvice(cause, advice)
}

/** Leaves a failure as it is unless the hub or its database was out of reach. */
export function withAdvice(cause: unknown, advice: string): unknown {
  if (!(cause instanceof EarshotError) || !OUTCOME_UNKNOWN.has(cause.code)) return cause
  return new EarshotError(cause.code, cause.message, cause.hint ? `${cause.hint} ${advice}` : advice)
}
