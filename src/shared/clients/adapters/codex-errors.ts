import type { ErrorKind } from "../../../contract/signal.js"
import { isRecord } from "../../../core/json.js"
import { oneLine } from "../../../core/text.js"
import { dig, numberOf, textOf } from "../loose-json.js"
import type { Observation } from "../observation.js"
import { classifyApiError } from "./common/errors.js"

/** Codex also says `usage_limit_exceeded` for an account that has no money or no plan, which no wait mends. */
const NEEDS_MONEY = /^Quota exceeded|out of credits|spend cap|^To use Codex with your ChatGPT plan/

/** The failure that ended a turn. `limitResetsAt` is when a rate limit that is used up resets. */
export function failureOf(error: unknown, limitResetsAt: () => number | undefined): Observation["ending"] {
  const errorText = textOf(dig(error, "message"))
  // Either a name, or an object with that name as its one key.
  const info = dig(error, "codex_error_info")
  const [name = "other", details] = isRecord(info) ? (Object.entries(info)[0] ?? []) : [textOf(info)]
  const status = numberOf(dig(details, "http_status_code"))
  const errorKind = kindOf(name, status, errorText ?? "")
  const resetsAt = errorKind === "rate_limit" ? limitResetsAt() : undefined
  return { outcome: "failed", error: status ? `HTTP ${status}` : oneLine(name, 80), errorKind, errorText, resetsAt }
}

function kindOf(name: string, status: number, message: string): ErrorKind {
  if (name === "unauthorized" || name.endsWith("spend_limit_exceeded") || NEEDS_MONEY.test(message)) return "account"
  return /(usage|rate)_limit_exceeded$/.test(name) ? "rate_limit" : classifyApiError(status, message)
}
