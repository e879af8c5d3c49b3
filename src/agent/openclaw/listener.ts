import { setTimeout as delay } from "node:timers/promises"
import type { Turn } from "../../contract/operations/turns.js"
import type { Caller } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { errorCode, isRetryable } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import { oneLine } from "../../core/text.js"
import { callerFor } from "./accounts.js"
import type { AccountContext, Status } from "./gateway-api.js"
import { runAgent } from "./turn.js"
import { describeError } from "./wording.js"

// The hub's turn engine picks the mail, sends the answer and backs off. The plugin only asks for a turn, keeps its lease
// while the agent runs, and reports the result.

/** A wait with no end would hide an outage from the channel's status. */
const MAX_WAIT = 60 * SECOND
/** The gateway waits this long for an account to stop. */
const STOP_TIMEOUT = 5 * SECOND
const NEEDS_A_PERSON = ["unauthorized", "forbidden", "retired", "conflict", "usage", "invalid_input"]

/** Runs an account until the gateway stops it. Once it has resolved, the hub hands the account nothing more. */
export async function listen(context: AccountContext): Promise<void> {
  const { account, abortSignal, log } = context
  while (!abortSignal.aborted) {
    try {
      const caller = await untilAborted(callerFor(account), abortSignal)
      const { name } = await caller.call("me", {}, { signal: abortSignal })
      report(context, { name, connected: true, lifecycle: "ready", lastError: null })
      log?.info(`listening as ${name}`)
      for (;;) await takeTurn(context, caller)
    } catch (cause) {
      const lastError = abortSignal.aborted ? null : describeError(cause)
      report(context, { connected: false, lastError })
      if (lastError === null) return
      if (NEEDS_A_PERSON.includes(errorCode(cause))) report(context, { lifecycle: "blocked", terminalDisconnect: true })
      // The gateway restarts an account only so often, and a hub may be away for days, so that error is retried here.
      if (!isRetryable(errorCode(cause))) throw new Error(lastError)
      log?.warn(lastError)
    }
  }
}

async function takeTurn(context: AccountContext, caller: Caller): Promise<void> {
  const { account, abortSignal: signal, log } = context
  const id = uniqueKey()
  try {
    const input = { id, wait: MAX_WAIT, allowFrom: account.allowFrom }
    const { turn, turnedAway } = await caller.call("beginTurn", input, { signal })
    for (const { id, from } of turnedAway) log?.warn(`${id} was turned away, because ${from} is not in allowFrom`)
    if (!turn) return
    report(context, { lastInboundAt: Date.now() })
    const { state, cause } = await runTurn(context, caller, id, turn)
    if (state !== "finished") log?.warn(`the turn for ${turn.mainId} ended with no answer: ${cause ?? "it was lost"}`)
  } catch (cause) {
    // The hub may have begun the turn even if its reply never came. If this call fails too, the lease will end.
    const options = { isParting: true, signal: AbortSignal.timeout(STOP_TIMEOUT) }
    await caller.call("failTurn", { id, reason: "stopping" }, options).catch(() => {})
    throw cause
  }
}

async function runTurn(context: AccountContext, caller: Caller, id: string, turn: Turn) {
  const { abortSignal: signal } = context
  const lost = new AbortController()
  const renew = async () => {
    // While the hub is away the agent goes on, since that time doesn't count against the lease.
    const isOver = await caller.call("renewTurn", { id }, { signal }).then(
      ({ state }) => state !== "open",
      (cause) => !isRetryable(errorCode(cause)),
    )
    if (isOver) lost.abort()
  }
  const renewal = setInterval(renew, Math.min(turn.lease / 3, MAX_WAIT))
  try {
    const abortSignal = AbortSignal.any([signal, lost.signal])
    const text = await untilAborted(runAgent({ ...context, abortSignal }, caller, turn), abortSignal)
    return await deliverAnswer(context, caller, { id, text })
  } catch (cause) {
    if (signal.aborted || isRetryable(errorCode(cause))) throw cause
    const detail = oneLine(describeError(cause), 1000)
    context.log?.warn(`the turn for ${turn.mainId} failed: ${detail}`)
    return await caller.call("failTurn", { id, detail }, { signal })
  } finally {
    clearInterval(renewal)
  }
}

/** The turn outlasts an outage of the hub, so its answer is offered until the hub is back. */
async function deliverAnswer(
  { abortSignal: signal, log }: AccountContext,
  caller: Caller,
  answer: { id: string; text: string },
) {
  for (;;) {
    try {
      return await caller.call("finishTurn", answer, { signal })
    } catch (cause) {
      if (signal.aborted || !isRetryable(errorCode(cause))) throw cause
      log?.warn(`an answer waits for the hub: ${describeError(cause)}`)
      await delay(SECOND, undefined, { signal })
    }
  }
}

function report(context: AccountContext, changes: Partial<Status>): void {
  context.setStatus({ ...context.getStatus(), ...changes })
}

/** For work that may outlast `STOP_TIMEOUT`. */
function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason)
    if (signal.aborted) abort()
    signal.addEventListener("abort", abort)
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort))
  })
}
