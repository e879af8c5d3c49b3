import type { Operation } from "../../../contract/operation.js"
import type { OperationName } from "../../../contract/operations.js"
import type { EarshotError } from "../../../core/errors.js"
import { claimKey, findKeyedResult, type KeyedCall, saveKeyedResult } from "../../store/call-keys.js"
import { recordAccess } from "../../team/access.js"
import type { Call, Handler, WriteCall } from "../../team/context.js"
import type { CallOrigin } from "../../team/gateway.js"
import { storeLastSeen } from "../../team/last-seen.js"
import type { Teammate } from "../../team/teammate.js"
import { PARKED, type Wait } from "../../team/waits.js"
import { noteWorkplace } from "../../team/workplaces.js"
import { refuseIfRefusedBefore } from "./lost-refusals.js"

export type ValidInput = { key?: string; wait?: number }

/** One call, from its arrival to its answer. A call that blocks is attempted several times. */
export interface Job {
  name: OperationName
  operation: Operation
  handler: Handler
  rawInput: unknown
  /** An error is thrown only once the caller has been authenticated. */
  input: ValidInput | EarshotError
  origin: CallOrigin
  wait: Wait
  /** False for a token until it is known to be one that may see the hub's folders. */
  seesFolders: boolean
  speaker?: Teammate
  /** The call has been counted against its token's rate limit. */
  isCounted?: boolean
  prepared?: unknown
  /** Set once the call has been run, while it slept, in the transaction that brought its mail. */
  served?: { outcome: unknown }
}

/** Null for a call without a key. How long a caller waits is no part of what it asked for. */
export function keyedCall(
  { name, origin }: Job,
  { speaker }: Call,
  { key, wait, ...input }: ValidInput,
): KeyedCall | null {
  if (key === undefined) return null
  return { member: speaker.id, key, operation: name, input, listed: origin.sequence?.keys }
}

/** The answer to a call that repeats a key, from what was kept of the first. It only reads. */
export async function repeatedResult({ handler }: Job, call: Call, input: ValidInput, kept: unknown): Promise<unknown> {
  return handler.repeat?.restore ? handler.repeat.restore(call as WriteCall, kept, input) : kept
}

/** Runs the handler and stores its result with the call's key, unless that key has a result already. */
export async function runOnce(job: Job, call: WriteCall, input: ValidInput): Promise<unknown> {
  const { handler, origin } = job
  const { tx, speaker } = call
  const { keep = (output: unknown) => output, neverExpires = false, storesKey } = handler.repeat ?? {}
  const keyed = keyedCall(job, call, input)
  const first = keyed && (await findKeyedResult(tx, keyed))
  if (first) return repeatedResult(job, call, input, first.kept)

  if (keyed && storesKey) call.key = claimKey(tx, keyed)
  const writesBefore = tx.writes
  const output = await handler.run(call, input, job.prepared)
  // After the handler, so that a cause that still stands is the one named.
  if (handler.onRefusal && origin.listed?.isRepeat) await refuseIfRefusedBefore(tx, speaker.id, origin)
  if (!handler.skipsPresence) await recordAccess(call)
  if (!handler.skipsPresence && call.isLocal) await noteWorkplace(call, speaker, call.place)
  if (output === PARKED) return output
  const kept = keep(output)
  if (keyed && !storesKey && kept !== undefined) await saveKeyedResult(tx, keyed, kept, neverExpires)
  if (tx.writes > writesBefore && !handler.skipsPresence) await storeLastSeen(call, speaker.id)
  return output
}
