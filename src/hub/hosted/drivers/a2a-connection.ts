import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client"
import { A2A_ERROR_CODE, A2AError, isJsonRpcError } from "@a2a-js/sdk/errors"
import { errorMessage } from "../../../core/errors.js"
import { describeNetworkError } from "../../../core/http.js"
import { listed } from "../../../core/text.js"
import { classifyApiError } from "../../../shared/clients/adapters/common/errors.js"
import { proxyFetch } from "../../../shared/proxy/proxy-fetch.js"
import { readVariable } from "../../team/variables.js"
import { refusedMail, TurnError } from "../../turns/turn-error.js"
import type { HostedTurn } from "../driver.js"
import { errorForStatus } from "../http.js"
import { type KeyPlace, PLACES_FOR_CARD, placesIn } from "./a2a-key.js"

const KEY_REFUSED = [401, 403]
/** The ways in which an agent says that the request is at fault, whichever binding it speaks. */
const REFUSING_STATUSES = [400, 413, 415, 422]
const REFUSING_REASONS = ["CONTENT_TYPE_NOT_SUPPORTED", "INVALID_PARAMS", "UNSUPPORTED_OPERATION"]
/** With these, no message would get through. */
const MISMATCHES = ["VERSION_NOT_SUPPORTED", "EXTENSION_SUPPORT_REQUIRED", "METHOD_NOT_FOUND"]

/** One turn's HTTP requests to an A2A agent, and what their failures mean. */
export class A2aConnection {
  /** Whether the card says that the agent streams. */
  streams = false
  /** Of the last HTTP request, since the library's own errors keep neither the status nor the headers. */
  private failure: { error: TurnError; status?: number } | null = null
  private places: readonly KeyPlace[] = PLACES_FOR_CARD

  constructor(private readonly turn: HostedTurn<"a2a">) {}

  async open(): Promise<Client> {
    const { url } = this.turn.run
    const options = { fetchImpl: this.fetch, legacyCompat: { enabled: true } }
    const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)]
    const address = /\.json(\?|$)/.test(url) ? url : `${url.replace(/\/+$/, "")}/.well-known/agent-card.json`
    try {
      const card = await new DefaultAgentCardResolver(options).resolve(address, "")
      this.places = placesIn(card)
      this.streams = Boolean(card.capabilities?.streaming)
      // `createFromAgentCard` would parse the card a second time.
      return await new ClientFactory({ transports, cardResolver: { resolve: async () => card } }).createFromUrl(address)
    } catch (cause) {
      const detail = errorMessage(cause)
      throw (
        this.failure?.error ?? new TurnError("set_up", "its address has no agent card that the hub can use", { detail })
      )
    }
  }

  /** For an error in answer to a message, which the agent may have refused. */
  errorInSending(cause: unknown): TurnError {
    const reason = reasonOf(cause)
    const status = this.failure?.status ?? 200
    const isRefused =
      REFUSING_STATUSES.includes(status) ||
      (REFUSING_REASONS.includes(reason) && ![...KEY_REFUSED, 429].includes(status))
    // Some gateways answer a wrong key with status 400.
    const isAboutKey = !REFUSING_REASONS.includes(reason) && classifyApiError(status, errorMessage(cause)) === "account"
    if (!isRefused || isAboutKey || MISMATCHES.includes(reason)) return this.errorFor(cause)
    return refusedMail("its agent refused it", errorMessage(cause))
  }

  errorFor(cause: unknown): TurnError {
    if (cause instanceof TurnError) return cause
    const [reason, detail] = [reasonOf(cause), errorMessage(cause)]
    if (MISMATCHES.includes(reason))
      return new TurnError("set_up", "its agent wants a version or an extension of A2A that the hub lacks", { detail })
    if (reason === "TASK_NOT_FOUND") return new TurnError("mail", "its agent has forgotten the task", { detail })
    if (reason === "INVALID_AGENT_RESPONSE") return new TurnError("mail", "its agent gave no valid answer", { detail })
    return this.failure?.error ?? new TurnError("service", "its agent answered with an error", { detail })
  }

  /** The human has allowed one address. Neither a card nor a redirect takes the mail or the key to another. */
  private readonly fetch: typeof fetch = async (input, init) => {
    const { origin } = new URL(String(input))
    try {
      if (origin === new URL(this.turn.run.url).origin) return await this.request(String(input), init)
      throw new TurnError("set_up", "its card names another host than its entry does", {
        detail: `The card says ${origin}.`,
      })
    } catch (cause) {
      this.failure = {
        error: cause instanceof TurnError ? cause : new TurnError("service", describeNetworkError(cause)),
      }
      throw this.failure.error
    }
  }

  /** A request whose key is refused has had no effect, so it is sent again with the key in the next place. */
  private async request(address: string, init?: RequestInit, tried = 0): Promise<Response> {
    const { run, signal, clock } = this.turn
    const [key, url, headers] = [readVariable(run.key), new URL(address), new Headers(init?.headers)]
    const place = key ? this.places[tried] : undefined
    if (key) place?.put(key, headers, url)
    const response = await proxyFetch(url, { ...init, headers, redirect: "error", signal: init?.signal ?? signal })
    const { status } = response
    const isKeyRefused = place !== undefined && KEY_REFUSED.includes(status)
    if (isKeyRefused && tried + 1 < this.places.length) {
      await response.body?.cancel()
      return this.request(address, init, tried + 1)
    }
    const error = isKeyRefused
      ? new TurnError(
          "set_up",
          `its address refused its key (status ${status}), sent ${listed(this.places.map(({ words }) => words))}`,
        )
      : errorForStatus(status, Object.fromEntries(response.headers), clock.now())
    this.failure = response.ok ? null : { error, status }
    if (response.ok && place) this.places = [place]
    return response
  }
}

/** A2A's name for an error, such as TASK_NOT_FOUND, or "". One that comes in a stream is wrapped in another. */
export function reasonOf(thrown: unknown): string {
  const error = thrown instanceof Error && !(thrown instanceof A2AError) ? thrown.cause : thrown
  // The library gives this code the reason of bad params.
  if (isJsonRpcError(error) && error.envelopeCode === A2A_ERROR_CODE.METHOD_NOT_FOUND) return "METHOD_NOT_FOUND"
  return error instanceof A2AError ? error.reason : ""
}
