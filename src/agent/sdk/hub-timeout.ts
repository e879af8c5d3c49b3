import type { Endpoint } from "../../contract/transport.js"
import { formatDuration, parseDuration } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError, errorMessage } from "../../core/errors.js"
import { DEFAULT_HUB_TIMEOUT, type HubSilence } from "../../core/watchdog.js"

/** How long a hub may answer nothing, not even a probe, before a call fails. */
export function hubTimeout({ EARSHOT_HUB_TIMEOUT: written }: Environment): number {
  if (!written?.trim()) return DEFAULT_HUB_TIMEOUT
  try {
    const limit = parseDuration(written)
    if (limit > 0) return limit
    throw new Error("it must be longer than 0s.")
  } catch (cause) {
    throw new EarshotError("usage", `EARSHOT_HUB_TIMEOUT is wrong: ${errorMessage(cause)}`)
  }
}

export function silentHubError(endpoint: Endpoint, { refusal }: HubSilence): EarshotError {
  const verb = endpoint.url.includes(",") ? "have" : "has"
  return (
    refusal ?? new EarshotError("hub_unreachable", `${hubAt(endpoint)} ${verb} stopped answering.`, hintFor(endpoint))
  )
}

export function stuckHubError(endpoint: Endpoint, waited: number): EarshotError {
  const message = `${hubAt(endpoint)} is running, but hasn't finished this call in ${formatDuration(waited)}.`
  return new EarshotError("hub_unreachable", message, hintFor(endpoint))
}

/** `code` is the reason that `/readyz` gave. */
export function notReadyError(endpoint: Endpoint, code: string | undefined): EarshotError {
  if (code === "hub_stopping")
    return new EarshotError(code, `${hubAt(endpoint)} is stopping.`, "Try again in a moment.")
  if (code === "database_unavailable") {
    const message = `${hubAt(endpoint)} gets no answer from its PostgreSQL.`
    return new EarshotError(code, message, "Check that the database runs, and try again.")
  }
  return new EarshotError(
    "hub_unreachable",
    `${hubAt(endpoint)} is not ready${code ? ` (${code})` : ""}.`,
    hintFor(endpoint),
  )
}

function hubAt({ url, pid }: Endpoint): string {
  return `the ${url.includes(",") ? "hubs" : "hub"} at ${url}${pid ? ` (process ${pid})` : ""}`
}

function hintFor({ socket }: Endpoint): string {
  return socket
    ? "earshot stop ends it, and the next command starts another. Nothing that it stored is lost."
    : "Check the network, or ask whoever runs the hub to restart it."
}
