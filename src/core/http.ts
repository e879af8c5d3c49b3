import { DAY, SECOND } from "./duration.js"
import { errorCode } from "./errors.js"

export type Headers = Record<string, string | undefined>

/** The time before which the server wants no new try, if it has named one. */
export function parseRetryAfter(headers: Headers, now: number): number | undefined {
  const [exact, written] = [headers["retry-after-ms"], headers["retry-after"]]
  const wait = exact ? Number(exact) : Number(written || Number.NaN) * SECOND
  const time = Number.isNaN(wait) ? Date.parse(written ?? "") : now + wait
  return time > now ? Math.ceil(Math.min(time, now + DAY)) : undefined
}

/** Never quotes the error's message, which may hold the address or a header. */
export function describeNetworkError(cause: unknown): string {
  for (let error = cause; error instanceof Error; error = error.cause) {
    if (/redirect/.test(error.message)) return "its address redirects to another, which is not followed"
    if (/^[A-Z_]+$/.test(errorCode(error))) return `its address could not be reached (${errorCode(error)})`
  }
  return "its address could not be reached"
}
