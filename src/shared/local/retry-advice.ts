import type { Via } from "../../contract/operation.js"
import type { OperationName, OperationNameWith } from "../../contract/operations.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"

/** After these failures, nobody knows whether the hub has done what was asked, or still will. */
const OUTCOME_UNKNOWN = new Set(["hub_unreachable", "database_unavailable"])

/** What each operation would create twice if it were retried under a new key. */
const CREATED: Record<OperationNameWith<{ creates: string }>, string> = {
  send: "message",
  say: "message",
  addTask: "task",
}

/** Adds to an error how to retry the call safely. `key` was sent with the call, and counts unless the input has one. */
export function withRetryAdvice(
  cause: unknown,
  { name, input, key }: { name: OperationName; input: object; key: string },
  via: Via,
): unknown {
  const created = (CREATED as Partial<Record<OperationName, string>>)[name]
  if (!created) return cause
  const hasOwnKey = Object.entries(input).some(([field, value]) => /^key$/i.test(field) && value != null)
  const option = via === "terminal" || via === "script" ? `--key ${key}` : `key: ${quoted(key)}`
  const advice = `The ${created} may have been stored. Repeat it with ${hasOwnKey ? "the same key" : option}, and it is stored only once.`
  return withAdvice(cause, advice)
}

/** Appends `advice` to the error's hint, but only if the call's outcome is unknown. */
export function withAdvice(cause: unknown, advice: string): unknown {
  if (!(cause instanceof EarshotError) || !OUTCOME_UNKNOWN.has(cause.code)) return cause
  return new EarshotError(cause.code, cause.message, cause.hint ? `${cause.hint} ${advice}` : advice)
}
