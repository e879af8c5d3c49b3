import { DAY, SECOND } from "./duration.js"
import { errorCode } from "./errors.js"

export const PROXY_FAILED = "EPROXY"
/** What a proxy that opens TLS causes, until its certificate is trusted. */
const UNKNOWN_ISSUER = /SELF_SIGNED_CERT|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/

export type Headers = Record<string, string | undefined>

/** The time before which the server wants no new try, if it has named one. */
export function parseRetryAfter(headers: Headers, now: number): number | undefined {
  const [exact, written] = [headers["retry-after-ms"], headers["retry-after"]]
  const wait = exact ? Number(exact) : Number(written || Number.NaN) * SECOND
  const time = Number.isNaN(wait) ? Date.parse(written ?? "") : now + wait
  return time > now ? Math.ceil(Math.min(time, now + DAY)) : undefined
}

/** A failure at the proxy, and not at the address behind it. `why` is a clause that may be shown to anyone. */
export function proxyError(why: string): Error {
  return Object.assign(new Error(why), { code: PROXY_FAILED })
}

export function isProxyError(cause: unknown): cause is Error & { code: typeof PROXY_FAILED } {
  return errorCode(cause) === PROXY_FAILED
}

/** The error, its cause, and so on. */
export function* causesOf(thrown: unknown): Generator<Error> {
  for (let error = thrown; error instanceof Error; error = error.cause) yield error
}

/** Never quotes a library's message, which may hold the address or a header. */
export function describeNetworkError(cause: unknown): string {
  for (const error of causesOf(cause)) {
    const code = errorCode(error)
    if (isProxyError(error)) return error.message
    if (/redirect/.test(error.message)) return "its address redirects to another, which is not followed"
    if (UNKNOWN_ISSUER.test(code))
      return `its certificate's issuer is unknown (${code}); if you trust that issuer, name its certificate's file in $NODE_EXTRA_CA_CERTS`
    if (/^[A-Z_]+$/.test(code)) return `its address could not be reached (${code})`
  }
  return "its address could not be reached"
}
