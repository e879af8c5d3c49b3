import { SECOND } from "../../src/core/duration.js"
import { EarshotError, errorOf } from "../../src/core/errors.js"
import type { PageOperationName } from "../../src/page/allowed.js"
import type { Input, Output } from "../../src/sdk/operations.schema.js"
import { createStore } from "../parts/store.js"

export const connection = createStore<"connecting" | "live" | "offline" | "signed_out">("connecting")

// A connection that a sleep has cut says nothing by itself.
const PATIENCE = 20 * SECOND

export function isOutage({ code }: EarshotError): boolean {
  return code === "hub_unreachable" || code === "hub_stopping" || code === "database_unavailable"
}

async function post(path: string, input: object, signal?: AbortSignal): Promise<unknown> {
  const { ok, body } = await fetch(path, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input),
    signal: AbortSignal.any([AbortSignal.timeout(PATIENCE), ...(signal ? [signal] : [])]),
  })
    .then(async (response) => ({ ok: response.ok, body: await response.json() }))
    .catch(() => {
      throw new EarshotError(
        "hub_unreachable",
        "the hub can't be reached.",
        "Trying again is safe: nothing happens twice.",
      )
    })
  if (ok) return body
  const error = errorOf(body)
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
