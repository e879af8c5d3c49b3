import type { ErrorKind } from "../../../../contract/signal.js"
import { HOUR } from "../../../../core/duration.js"

const ACCOUNT = /api.?key|unauthenticated|unauthori[sz]ed|credentials|billing|credit balance|credits are depleted/i
const RATE_LIMIT = /rate.?limit|too.many.requests|usage (limit|exceeded)|quota|resource.{0,10}exhausted/i

/** For a client that passes on the API's own answer. `text` is its message or its body. */
export function classifyApiError(status: number, text: string): ErrorKind {
  // An empty account is a 429 at some vendors, and Google's ordinary rate limit speaks of billing too.
  if (/insufficient_quota|credits are depleted/.test(text) || [401, 402, 403].includes(status)) return "account"
  if (status >= 500) return "service"
  if (status === 429 || RATE_LIMIT.test(text)) return "rate_limit"
  return ACCOUNT.test(text) ? "account" : "service"
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ")

/**
 * The time in words like "resets 3:29pm" or "resets Jan 5, 3pm", which a client gives in local time. It leaves out the
 * seconds, so this is the end of that minute.
 */
export function resetTimeIn(text: string, now = Date.now()): number | undefined {
  const found = /resets (?:at )?(?:([a-z]{3}) (\d+),? (?:at )?)?(\d+)(?::(\d\d))?\s?([ap])m/.exec(text.toLowerCase())
  if (!found) return undefined
  const [, month = "", day, hour, minute = 0, half] = found
  const time = new Date(now)
  if (MONTHS.includes(month)) time.setMonth(MONTHS.indexOf(month), Number(day))
  time.setHours((Number(hour) % 12) + (half === "p" ? 12 : 0), Number(minute) + 1, 0, 0)
  const ago = now - time.getTime()
  // A reset that has only just passed is not tomorrow's.
  if (ago > HOUR && day) time.setFullYear(time.getFullYear() + 1)
  else if (ago > HOUR) time.setDate(time.getDate() + 1)
  return time.getTime()
}
