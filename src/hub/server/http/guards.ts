import { timingSafeEqual } from "node:crypto"
import type { Context, MiddlewareHandler } from "hono"
import type { Via } from "../../../contract/operation.js"
import { callerLocationSchema } from "../../../contract/session.js"
import { AS_HEADER, CALLER_LOCATION_HEADER, VIA_HEADER } from "../../../contract/transport.js"
import { sha256 } from "../../../core/digest.js"
import { EarshotError, orNull } from "../../../core/errors.js"
import { parseJson } from "../../../core/json.js"
import { quoted } from "../../../core/text.js"
import { parseInput } from "../../../core/validate.js"
import type { Credentials } from "../../team/credentials.js"

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)(:\d+)?$/i
const LOCAL_VIAS: readonly Via[] = ["terminal", "script", "mcp", "api"]

/** Refuses requests from other sites, which can reach loopback under their own origin or by DNS rebinding. */
export function requireSameOrigin(listensOn: string): MiddlewareHandler {
  return ({ req }, next) => {
    const host = req.header("host") ?? new URL(req.url).host
    if (LOOPBACK.test(listensOn) && !LOOPBACK.test(host)) {
      const hint = "Use 127.0.0.1, or start it with earshot serve --host."
      throw new EarshotError("forbidden", `this hub doesn't answer to the name ${quoted(host)}.`, hint)
    }
    const origin = req.header("origin")
    if (origin === undefined || (URL.canParse(origin) && new URL(origin).host === host.toLowerCase())) return next()
    throw foreignPageError(origin)
  }
}

export function foreignPageError(origin: string): EarshotError {
  return new EarshotError("forbidden", `this hub takes no requests from pages at ${quoted(origin)}.`)
}

/** The URL as the caller wrote it. Behind a TLS proxy, the request itself arrives over plain HTTP. */
export function calledUrl(request: Request): URL {
  const url = new URL(request.url)
  if (request.headers.get("x-forwarded-proto") === "https") url.protocol = "https:"
  return url
}

export function credentialsOf({ req }: Context, localToken: string): Credentials {
  const token = /^Bearer +(\S+)\s*$/i.exec(req.header("authorization") ?? "")?.[1]
  if (!token) {
    throw new EarshotError(
      "unauthorized",
      "this needs a token, as in Authorization: Bearer TOKEN.",
      "earshot token create NAME makes one.",
    )
  }
  const decoded = (name: string) => req.header(name) && percentDecoded(req.header(name) as string)
  const as = decoded(AS_HEADER)
  const isLocal = timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(localToken)))
  // Only the local user is trusted to say which interface it uses, and where it runs.
  if (!isLocal) return { token, as, via: "api" }
  const via = LOCAL_VIAS.find((one) => one === req.header(VIA_HEADER)) ?? "api"
  const location = decoded(CALLER_LOCATION_HEADER)
  const callerLocation = location ? parseInput(callerLocationSchema, parseJson(location, CALLER_LOCATION_HEADER)) : {}
  return { token: null, as, via, callerLocation }
}

/** Text that is not validly encoded is returned unchanged. */
export function percentDecoded(text: string): string {
  return orNull(() => decodeURIComponent(text)) ?? text
}
