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
import { HubSilence, Watchdog } from "../../core/watchdog.js"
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
  /** Told once when a call that blocks has been without a hub for a while. By default `onWarning` is. */
  onOutage?(warning: string): void
}

export interface RequestOptions {
  signal?: AbortSignal
  /**
   * For a call that blocks: until when, by `performance.now()`. It outlasts a hub that is down, but doesn't restart one
   * that was told to stop.
   */
  blocksUntil?: number
  /** For a blocking call whose failure nobody would see. It also outlasts a hub that has stopped answering. */
  isBackground?: boolean
  /** For a download, which takes as long as its reader does. */
  isStream?: boolean
  /** For a goodbye, which means nothing to a hub that is down: one try, and no hub is started. */
  isBestEffort?: boolean
}

const NOBODY_LISTENS = new Set(["ECONNREFUSED", "ENOENT", "ENOTSOCK"])
const NO_CONNECTION = new Set([...NOBODY_LISTENS, "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH"])
/** A hub that is alive may work on one call for this many time limits: ten minutes by default. */
const LIMITS_FOR_A_BUSY_HUB = 50

/** A way to the hub that survives its restarts. Requests must be safe to repeat. */
export class HubConnection {
  private wasToldToStop = false
  /** Until then, a wrong address looks like an outage, so even a call that blocks gives up. */
  private hasConnected = false
  private silentAt = Number.NEGATIVE_INFINITY
  private readonly failover = new Failover()
  private readonly limit = hubTimeout(process.env)

  constructor(readonly options: HubConnectionOptions) {}

  /** Whether a call has just failed because the hub had stopped answering. */
  get isHubSilent(): boolean {
    return performance.now() - this.silentAt < this.limit
  }

  /** `request` is asked again for each try, and `read` may throw a passing failure to get another. */
  async request<Result>(
    request: () => HttpRequest,
    read = (body: unknown) => body as Result,
    attempt: RequestOptions = {},
  ): Promise<Result> {
    const { signal, blocksUntil, isBackground = false, isStream = false, isBestEffort = false } = attempt
    const { finder, retryFor, onWarning, onOutage = onWarning } = this.options
    const began = performance.now()
    const stuckAt = isStream ? Infinity : (blocksUntil ?? began) + LIMITS_FOR_A_BUSY_HUB * this.limit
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

        if (blocksUntil !== undefined && outage.noteFailure(now)) onOutage?.(`${error.message} Still waiting.`)
        if (error.code === "hub_stopping") this.wasToldToStop = true
        if (NOBODY_LISTENS.has(errorCode(cause))) dead = endpoint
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
    const failure = parsed(body)
    if (status >= 500) throw notReadyError(endpoint, isFailure(failure) ? failure.error.code : undefined)
    this.hasConnected = true
    if (performance.now() > stuckAt) throw stuckHubError(endpoint, LIMITS_FOR_A_BUSY_HUB * this.limit)
  }

  private bodyOf(response: HttpResponse, endpoint: Endpoint): unknown {
    const warning = response.headers[WARNING_HEADER]
    if (warning) this.options.onWarning?.(decodeURIComponent(String(warning)))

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
    const error = fromFailure(body)
    // Another hub has taken over the socket since we read its predecessor's token.
    if (error.code === "unauthorized" && endpoint.socket)
      throw Object.assign(new Error(error.message), { code: "ECONNREFUSED" })
    throw error
  }

  private explain(cause: unknown, endpoint: Endpoint | null): EarshotError {
    if (cause instanceof EarshotError) return cause
    if (!endpoint) return new EarshotError("internal", `the hub could not be started: ${errorMessage(cause)}.`)
    if (endpoint.socket && errorCode(cause) === "EPERM") return sandboxError()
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

  /** True for the one failure with which the outage becomes longer than `limit`. */
  noteFailure(now: number): boolean {
    const before = this.lastFailure
    if (now - before > this.limit) this.since = now
    this.lastFailure = now
    return before < this.since + this.limit && now >= this.since + this.limit
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
