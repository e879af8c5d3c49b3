import type { ErrorKind } from "../../../../contract/signal.js"

const ACCOUNT = /api.?key|unauthenticated|unauthori[sz]ed|credentials|billing|credit balance|credits are depleted/i
const RATE_LIMIT = /rate.?limit|too.many.requests|usage (limit|exceeded)|quota|resource.{0,10}exhausted/i

/** For a client that passes on the API's own answer. `text` is its message or its body. */
export function classifyApiError(status: number, text: string): ErrorKind {
  // An empty account is a 429 at some vendors, and Google's ordinary rate limit speaks of billing too.
  if (/insufficient_quota|credits are depleted/.test(text) || [401, 402, 403].includes(status)) return "account"
  if (status === 429 || RATE_LIMIT.test(text)) return "rate_limit"
  return status >= 500 || !ACCOUNT.test(text) ? "service" : "account"
}
