import { timingSafeEqual } from "node:crypto"
import type { Context, HonoRequest } from "hono"
import type { Via } from "../../../contract/operation.js"
import { callerLocationSchema } from "../../../contract/session.js"
import { AS_HEADER, CALLER_LOCATION_HEADER, VIA_HEADER } from "../../../contract/transport.js"
import { sha256 } from "../../../core/digest.js"
import { EarshotError } from "../../../core/errors.js"
import { parseJson } from "../../../core/json.js"
import { percentDecoded, quoted } from "../../../core/text.js"
import { parseInput } from "../../../core/validate.js"
import type { Credentials } from "../../team/credentials.js"

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)(:\d+)?$/i
const LOCAL_WAYS_IN: readonly Via[] = ["terminal", "script", "mcp", "api"]

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host)
}

/** Any web page can reach loopback, under its own origin or under a name that it has pointed here. */
export function refuseForeignPages({ req }: Context, listensOnlyOnLoopback: boolean): void {
  const host = req.header("host") ?? new URL(req.url).host
  if (listensOnlyOnLoopback && !isLoopback(host)) {
    throw new EarshotError(
      "forbidden",
      `this hub doesn't answer to the name ${quoted(host)}.`,
      "Use 127.0.0.1, or start it with earshot serve --host.",
    )
  }
  const origin = req.header("origin")
  if (origin !== undefined && !(URL.canParse(origin) && new URL(origin).host === host.toLowerCase())) {
    throw new EarshotError("forbidden", `this hub takes no requests from pages at ${quoted(origin)}.`)
  }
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
  const as = decodedHeader(req, AS_HEADER)
  const isLocal = timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(localToken)))
  // Only the local user is believed about the way in.
  if (!isLocal) return { token, as, via: "api" }
  const via = LOCAL_WAYS_IN.find((way) => way === req.header(VIA_HEADER)) ?? "api"
  const written = decodedHeader(req, CALLER_LOCATION_HEADER)
  return {
    token: null,
    as,
    via,
    callerLocation: written ? parseInput(callerLocationSchema, parseJson(written, CALLER_LOCATION_HEADER)) : {},
  }
}

function decodedHeader(req: HonoRequest, name: string): string | undefined {
  const written = req.header(name)
  return written && percentDecoded(written)
}
