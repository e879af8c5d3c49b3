import { setTimeout as delay } from "node:timers/promises"
import type { Via } from "../../contract/operation.js"
import type { CallerLocation } from "../../contract/session.js"
import {
  AS_HEADER,
  CALLER_LOCATION_HEADER,
  type Endpoint,
  type HttpRequest,
  type HttpResponse,
  type Transport,
  VIA_HEADER,
  WARNING_HEADER,
} from "../../contract/transport.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError, errorCode, errorMessage, fromFailure, isFailure, isRetryable } from "../../core/errors.js"
import { isProxyError, PROXY_FAILED } from "../../core/http.js"
import { HubSilence, Watchdog } from "../../core/watchdog.js"
import { hasProxy } from "../../shared/proxy/proxy-variables.js"
import { Failover } from "./failover.js"
import type { HubFinder } from "./hub-finder.js"
import { hubTimeout, notReadyError, silentHubError, stuckHubError } from "./hub-timeout.js"
import { sandboxError } from "./sandbox.js"

export interface HubConnectionOptions {
  finder: HubFinder
  transport: Transport
  as?: string
  via: Via
  callerLocation?(): CallerLocation
  /** How long to keep trying a hub that is down. */
  retryFor: number
  onWarning?(warning: string): void
  /** Called once when a blocking call has had no hub for a while. By default `onWarning`. */
  onOutage?(warning: string): void
}

export interface RequestOptions {
  signal?: AbortSignal
  /**
   * For a blocking call: when it ends, by `performance.now()`. Such a call outlasts a hub that is down, but doesn't
   * restart a hub that was told to stop.
   */
  blocksUntil?: number
  /** For a blocking call whose failure nobody would see. It also outlasts a hub that has stopped answering. */
  isBackground?: boolean
  /** For a download, which takes as long as its reader does. */
  isStream?: boolean
  /** For a call that runs a set-up, whose time limit the hub keeps. */
  isSlow?: boolean
  /** One try, which starts no hub. For a call that is pointless if the hub is down. */
  isBestEffort?: boolean
}

const NOT_LISTENING = new Set(["ECONNREFUSED", "ENOENT", "ENOTSOCK"])
const NO_CONNECTION = new Set([...NOT_LISTENING, "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH", PROXY_FAILED])
/** A hub that answers probes may work on one call for this many hub timeouts: ten minutes by default. */
const MAX_TIMEOUTS_PER_CALL = 50

/**
 * A connection that survives the hub's restarts. Requests must be safe to repeat.
 *
 * Each try finds the hub, starting it if need be, and sends the request under a watchdog. A retryable failure moves on
 * to the next hub, if there are several, and backs off. A request gives up after `retryFor`, or as soon as every hub
 * has stayed silent for the hub timeout.
 */
export class HubConnection {
  private wasToldToStop = false
  /** Before the first connection, a wrong address looks like an outage, so even a blocking call gives up. */
  private hasConnected = false
  private silentAt = Number.NEGATIVE_INFINITY
  private readonly failover = new Failover()
  private readonly limit = hubTimeout(process.env)

  constructor(readonly options: HubConnectionOptions) {}

  /** Whether a call has just failed because the hub had stopped answering. */
  get isHubSilent(): boolean {
    return performance.now() - this.silentAt < this.limit
  }

  /** `request` is called for each try. `read` may throw a retryable error to get another try. */
  async request<Result>(
    request: () => HttpRequest,
    read = (body: unknown) => body as Result,
    options: RequestOptions = {},
  ): Promise<Result> {
    const { signal, blocksUntil, isBackground = false, isStream = false, isBestEffort = false } = options
    const { finder, retryFor, onWarning, onOutage = onWarning } = this.options
    const began = performance.now()
    const stuckAt = isStream || options.isSlow ? Infinity : (blocksUntil ?? began) + MAX_TIMEOUTS_PER_CALL * this.limit
    const giveUpAt = () => Math.max(began + retryFor, this.hasConnected || isBackground ? (blocksUntil ?? 0) : 0)
    let watchdog = new Watchdog(this.limit, this.isHubSilent)
    let dead: Endpoint | null = null
    let silentHubs = 0
    const outage = new Outage(this.limit)
    for (let tries = 0; ; tries++) {
      signal?.throwIfAborted()
      const triedAt = performance.now()
      let found: Endpoint | null = null
      let picked: ReturnType<Failover["pick"]> | undefined
      try {
        const mayStart = !isBestEffort && (blocksUntil === undefined || !this.wasToldToStop || triedAt >= blocksUntil)
        found = await finder.find({ dead, mayStart })
        if (!found) throw new EarshotError("hub_unreachable", "the hub was stopped.")
        picked = this.failover.pick(found)
        const { endpoint, others } = picked
        const response = await watchdog.watch({
          send: (signal) => this.send(endpoint, { ...request(), signal }),
          probe: (signal) => this.probe(endpoint, signal, stuckAt).then(() => outage.end()),
          signal,
          canFailOver: others > 0,
        })
        this.hasConnected = true
        this.silentAt = Number.NEGATIVE_INFINITY
        const result = read(this.bodyOf(response, endpoint))
        this.wasToldToStop = false
        return result
      } catch (cause) {
        signal?.throwIfAborted()
        const now = performance.now()
        const { endpoint = null, others = 0, leave } = picked ?? {}
        const isSilent = cause instanceof HubSilence
        silentHubs = isSilent ? silentHubs + 1 : 0
        const silent = silentHubs > others ? found : endpoint
        const error = isSilent && silent ? silentHubError(silent, cause) : this.explain(cause, endpoint)
        if (endpoint && !isSilent && !NO_CONNECTION.has(errorCode(cause))) this.hasConnected = true
        // In the middle of an upgrade, another hub may be the newer one.
        const isWorthAnotherTry = isRetryable(error.code) || (others > 0 && error.code === "database_newer")
        if (isWorthAnotherTry && error.code !== "rate_limited") leave?.()

        if (silentHubs > others && watchdog.hasExpired) {
          this.silentAt = now
          if (!isBackground) throw error
          watchdog = new Watchdog(this.limit)
        }
        // A long call gets another try after a restart. A slow start of the hub gets one only if there is time for it.
        const isTimeUp = (found ? triedAt : now + (now - triedAt)) >= giveUpAt()
        if (!isWorthAnotherTry || isBestEffort || now > stuckAt || (isTimeUp && tries >= others)) throw error

        if (blocksUntil !== undefined && outage.recordFailure(now)) onOutage?.(`${error.message} Still waiting.`)
        if (error.code === "hub_stopping") this.wasToldToStop = true
        if (NOT_LISTENING.has(errorCode(cause))) dead = endpoint
        if (tries > 0) await delay(Math.min(10 * 2 ** tries, SECOND / 2), undefined, { signal })
      }
    }
  }

  private send(endpoint: Endpoint, request: HttpRequest): Promise<HttpResponse> {
    const { transport, as, via, callerLocation } = this.options
    const headers = {
      [VIA_HEADER]: via,
      ...(callerLocation &&
        endpoint.socket && { [CALLER_LOCATION_HEADER]: encodeURIComponent(JSON.stringify(callerLocation())) }),
      ...(as !== undefined && { [AS_HEADER]: encodeURIComponent(as.toWellFormed()) }),
    }
    return transport(endpoint, { ...request, headers })
  }

  private async probe(endpoint: Endpoint, signal: AbortSignal, stuckAt: number): Promise<void> {
    const { status, body } = await this.options.transport(endpoint, { method: "GET", path: "/readyz", signal })
    const failure = tryParseJson(body)
    if (status >= 500) throw notReadyError(endpoint, isFailure(failure) ? failure.error.code : undefined)
    this.hasConnected = true
    if (performance.now() > stuckAt) throw stuckHubError(endpoint, MAX_TIMEOUTS_PER_CALL * this.limit)
  }

  private bodyOf(response: HttpResponse, endpoint: Endpoint): unknown {
    const warning = response.headers[WARNING_HEADER]
    if (warning) this.options.onWarning?.(decodeURIComponent(String(warning)))

    const body = tryParseJson(response.body)
    if (response.status === 200 && body !== undefined) return body
    if (!isFailure(body)) {
      const code = response.status >= 500 || response.status === 200 ? "hub_unreachable" : "not_found"
      throw new EarshotError(
        code,
        `${endpoint.url} answered with status ${response.status}, and not as a hub does.`,
        endpoint.socket || !hasProxy(process.env)
          ? "Check the address."
          : "Check the address, and whether NO_PROXY should name it.",
      )
    }
    const error = fromFailure(body)
    // A new hub has taken over the socket since the token was read, so the old hub counts as gone.
    if (error.code === "unauthorized" && endpoint.socket)
      throw Object.assign(new Error(error.message), { code: "ECONNREFUSED" })
    throw error
  }

  private explain(cause: unknown, endpoint: Endpoint | null): EarshotError {
    if (cause instanceof EarshotError) return cause
    if (!endpoint) return new EarshotError("internal", `the hub could not be started: ${errorMessage(cause)}.`)
    if (endpoint.socket && errorCode(cause) === "EPERM") return sandboxError()
    if (isProxyError(cause)) {
      const hint = "Check the proxy, or add the hub's host to NO_PROXY."
      return new EarshotError(
        "hub_unreachable",
        `the hub at ${endpoint.url} can't be reached, since ${cause.message}.`,
        hint,
      )
    }
    return new EarshotError(
      "hub_unreachable",
      `the hub at ${endpoint.url} can't be reached (${errorCode(cause) || errorMessage(cause)}).`,
      endpoint.socket ? "Run earshot serve to see why." : "Check that it runs, and that the address is right.",
    )
  }
}

/** A run of failed tries, with less than `limit` between any two. */
class Outage {
  private since = 0
  private lastFailure = Number.NEGATIVE_INFINITY

  constructor(private readonly limit: number) {}

  end(): void {
    this.lastFailure = Number.NEGATIVE_INFINITY
  }

  /** Returns true once: for the failure with which the outage becomes longer than `limit`. */
  recordFailure(now: number): boolean {
    const before = this.lastFailure
    if (now - before > this.limit) this.since = now
    this.lastFailure = now
    return before < this.since + this.limit && now >= this.since + this.limit
  }
}

function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
