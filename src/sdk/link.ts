import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../core/duration.js"
import { codeOf, EarshotError, errorOf, isFailure, isPassing, messageOf } from "../core/errors.js"
import type { Via } from "../core/operation.js"
import type { Whereabouts } from "../team/session.schema.js"
import { Failover, whileReady } from "./failover.js"
import type { HubFinder } from "./hub-finder.js"
import { sandboxed } from "./sandbox.js"
import {
  AS_HEADER,
  type Endpoint,
  type HttpRequest,
  type Transport,
  VIA_HEADER,
  WARNING_HEADER,
  WHEREABOUTS_HEADER,
} from "./transport.js"

export interface LinkOptions {
  finder: HubFinder
  transport: Transport
  as?: string
  via: Via
  whereabouts?(): Whereabouts
  /** How long to keep trying a hub that doesn't answer. */
  patience: number
  onWarning?(warning: string): void
}

export interface Attempt {
  signal?: AbortSignal
  /** For a call that blocks: until when. It outlasts any outage, but doesn't restart a hub that was told to stop. */
  blocksUntil?: number
  /** For a goodbye, which means nothing to a hub that is down: one try, and no hub is started. */
  isParting?: boolean
}

const NOBODY_LISTENS = new Set(["ECONNREFUSED", "ENOENT", "ENOTSOCK"])

/** A way to the hub that survives its restarts. Requests must be safe to repeat. */
export class Link {
  private wasToldToStop = false
  private readonly failover = new Failover()

  constructor(readonly options: LinkOptions) {}

  /** `request` is asked again for each try, and `read` may throw a passing failure to get another. */
  async exchange<Result>(
    request: () => HttpRequest,
    read: (body: unknown) => Result,
    attempt: Attempt = {},
  ): Promise<Result> {
    const { signal, blocksUntil, isParting = false } = attempt
    const giveUpAt = Math.max(blocksUntil ?? 0, Date.now() + this.options.patience)
    let dead: Endpoint | null = null
    for (let tries = 0; ; tries++) {
      signal?.throwIfAborted()
      const isTimeUp = Date.now() >= giveUpAt
      let picked: ReturnType<Failover["pick"]> | undefined
      try {
        const mayStart = !isParting && (blocksUntil === undefined || !this.wasToldToStop || Date.now() >= blocksUntil)
        const found = await this.options.finder.find({ dead, mayStart })
        if (!found) throw new EarshotError("hub_unreachable", "the hub was stopped.")
        picked = this.failover.pick(found)
        const result = read(await this.send(picked.endpoint, { ...request(), signal }, picked.others > 0))
        this.wasToldToStop = false
        return result
      } catch (cause) {
        signal?.throwIfAborted()
        const { endpoint = null, others = 0, leave } = picked ?? {}
        const error = cause instanceof EarshotError ? cause : this.unreachable(cause, endpoint)
        // In the middle of an upgrade, another hub may be the newer one.
        const isWorthAnotherTry = isPassing(error.code) || (others > 0 && error.code === "database_newer")
        if (isWorthAnotherTry && error.code !== "rate_limited") leave?.()
        if (!isWorthAnotherTry || isParting || (isTimeUp && tries >= others)) throw error
        if (error.code === "hub_stopping") this.wasToldToStop = true
        if (NOBODY_LISTENS.has(codeOf(cause))) dead = endpoint
        if (tries > 0) await delay(Math.min(10 * 2 ** tries, SECOND / 2), undefined, { signal })
      }
    }
  }

  private async send(endpoint: Endpoint, request: HttpRequest, hasOthers: boolean): Promise<unknown> {
    const { transport, as, via, whereabouts, onWarning } = this.options
    const headers = {
      [VIA_HEADER]: via,
      ...(whereabouts &&
        endpoint.socket && { [WHEREABOUTS_HEADER]: encodeURIComponent(JSON.stringify(whereabouts())) }),
      ...(as !== undefined && { [AS_HEADER]: encodeURIComponent(as.toWellFormed()) }),
    }
    const response = await (hasOthers
      ? whileReady(transport, endpoint, { ...request, headers })
      : transport(endpoint, { ...request, headers }))
    const warning = response.headers[WARNING_HEADER]
    if (warning) onWarning?.(decodeURIComponent(String(warning)))

    const body = parsed(response.body)
    if (response.status === 200 && body !== undefined) return body
    if (!isFailure(body)) {
      const code = response.status >= 500 || response.status === 200 ? "hub_unreachable" : "not_found"
      throw new EarshotError(
        code,
        `${endpoint.url} answered with status ${response.status}, and not as a hub does.`,
        "Check the address.",
      )
    }
    const error = errorOf(body)
    // Another hub has taken over the socket since we read its predecessor's token.
    if (error.code === "unauthorized" && endpoint.socket)
      throw Object.assign(new Error(error.message), { code: "ECONNREFUSED" })
    throw error
  }

  private unreachable(cause: unknown, endpoint: Endpoint | null): EarshotError {
    if (!endpoint) return new EarshotError("internal", `the hub could not be started: ${messageOf(cause)}.`)
    if (endpoint.socket && codeOf(cause) === "EPERM") return sandboxed()
    return new EarshotError(
      "hub_unreachable",
      `the hub at ${endpoint.url} can't be reached (${codeOf(cause) || messageOf(cause)}).`,
      endpoint.socket ? "Run earshot serve to see why." : "Check that it runs, and that the address is right.",
    )
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
