import type { Input, Output, PageOperationName } from "../../src/contract/operations.js"
import { MINUTE, SECOND } from "../../src/core/duration.js"
import { EarshotError, fromFailure } from "../../src/core/errors.js"
import { DEFAULT_HUB_TIMEOUT, HubSilence, Watchdog } from "../../src/core/watchdog.js"
import { createStore } from "../lib/store.js"

export const connection = createStore<"connecting" | "live" | "offline" | "signed_out">("connecting")

// A connection that a sleep has cut says nothing by itself, while probes on another one succeed.
const LONGEST_WAIT = 20 * SECOND
const LONGEST_CALL = 2 * MINUTE

export function isOutage({ code }: EarshotError): boolean {
  return code === "hub_unreachable" || code === "hub_stopping" || code === "database_unavailable"
}

async function probe(signal: AbortSignal): Promise<void> {
  if ((await fetch("/readyz", { signal, cache: "no-store" })).status >= 500) throw new Error("the hub is not ready")
}

async function post(path: string, input: object, signal?: AbortSignal): Promise<unknown> {
  const send = async (signal: AbortSignal) => {
    const headers = { "content-type": "application/json" }
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(input), signal })
    return { ok: response.ok, body: await response.json() }
  }
  const limit = AbortSignal.timeout("wait" in input ? LONGEST_WAIT : LONGEST_CALL)
  const { ok, body } = await new Watchdog(DEFAULT_HUB_TIMEOUT)
    .watch({ send, probe, signal: signal ? AbortSignal.any([limit, signal]) : limit })
    .catch((cause: unknown) => {
      const again = "Trying again is safe: nothing happens twice."
      if (!(cause instanceof HubSilence)) throw new EarshotError("hub_unreachable", "the hub can't be reached.", again)
      throw new EarshotError(
        "hub_unreachable",
        `the hub at ${location.host} has stopped answering.`,
        `On its machine, earshot stop ends it, and earshot ui starts another. ${again}`,
      )
    })
  if (ok) return body
  const error = fromFailure(body)
  if (error.code === "unauthorized") connection.set("signed_out")
  throw error
}

export function call<Name extends PageOperationName>(
  name: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  return post(`/page/call/${name}`, input, signal) as Promise<Output<Name>>
}

export async function signOut(): Promise<void> {
  await post("/page/sign-out", {})
  sessionStorage.clear()
  location.assign("/")
}
