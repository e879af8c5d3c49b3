import type { Input, Output, PageOperationName } from "../../src/contract/operations.js"
import { MINUTE, SECOND } from "../../src/core/duration.js"
import { EarshotError, fromFailure } from "../../src/core/errors.js"
import { DEFAULT_HUB_TIMEOUT, HubSilence, Watchdog } from "../../src/core/watchdog.js"
import { createStore } from "../lib/store.js"

export const connectionStore = createStore<"connecting" | "live" | "offline" | "signed_out">("connecting")

// After a suspend, a dead connection can hang silently while probes on a new one succeed, so every call has a timeout.
const SHORT_TIMEOUT = 20 * SECOND
const CALL_TIMEOUT = 2 * MINUTE
/** Someone is waiting for these, and they start no program. */
const QUICK_CALL = /\/(send|withdraw|answerDialog|unblockTask|resumeChain)$/

export function isOutage({ code }: EarshotError): boolean {
  return code === "hub_unreachable" || code === "hub_stopping" || code === "database_unavailable"
}

async function probe(signal: AbortSignal): Promise<void> {
  if ((await fetch("/readyz", { signal, cache: "no-store" })).status >= 500) throw new Error("the hub is not ready")
}

async function post(path: string, input: object, signal?: AbortSignal): Promise<unknown> {
  const send = async (signal: AbortSignal) => {
    const headers = { "content-type": "application/json" }
    // A change that is sent as the user leaves must outlive the page.
    const keepalive = document.hidden && "key" in input
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(input), signal, keepalive })
    return { ok: response.ok, body: await response.json() }
  }
  const timeout = AbortSignal.timeout("wait" in input || QUICK_CALL.test(path) ? SHORT_TIMEOUT : CALL_TIMEOUT)
  const { ok, body } = await new Watchdog(DEFAULT_HUB_TIMEOUT)
    .watch({ send, probe, signal: signal ? AbortSignal.any([timeout, signal]) : timeout })
    .catch((cause: unknown) => {
      const retryHint = "Trying again is safe: nothing happens twice."
      if (!(cause instanceof HubSilence))
        throw new EarshotError("hub_unreachable", "the hub can't be reached.", retryHint)
      throw new EarshotError(
        "hub_unreachable",
        `the hub at ${location.host} has stopped answering.`,
        `On its machine, earshot stop ends it, and earshot ui starts another. ${retryHint}`,
      )
    })
  if (ok) return body
  const error = fromFailure(body)
  if (error.code === "unauthorized") connectionStore.set("signed_out")
  throw error
}

/** Calls an operation as the signed-in human. Rejects with an `EarshotError`. */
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
