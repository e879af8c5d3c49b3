import { setTimeout as delay } from "node:timers/promises"
import type { Message, Page } from "../../contract/message.js"
import type { Caller, Output } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { errorCode, isRetryable } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import { oneLine } from "../../core/text.js"
import { type LeasedMessages, takeMail } from "../../shared/local/leased-messages.js"
import { unsubscribe } from "../sdk/negotiate.js"
import { allows, callerFor } from "./accounts.js"
import { type Handful, handfulsOf } from "./handfuls.js"
import type { AccountContext, Status } from "./gateway-api.js"
import { Replies } from "./replies.js"
import { runTurn } from "./turn.js"
import { describeFault, promptFor } from "./wording.js"

/** A wait with no end would hide an outage from the channel's status. */
const LONGEST_WAIT = 60 * SECOND
const LONGEST_BACK_OFF = 120 * SECOND
const NEEDS_A_PERSON = ["unauthorized", "retired", "usage", "invalid_input"]

/** Runs an account until the gateway stops it. When it resolves, the hub hands it nothing more. */
export async function listen(host: AccountContext): Promise<void> {
  const { account, abortSignal, log } = host
  while (!abortSignal.aborted) {
    try {
      await new Listener(host, await untilStopped(callerFor(account), abortSignal)).run()
    } catch (cause) {
      const lastError = abortSignal.aborted ? null : describeFault(cause)
      report(host, { connected: false, lastError })
      if (lastError === null) return
      if (NEEDS_A_PERSON.includes(errorCode(cause))) report(host, { lifecycle: "blocked", terminalDisconnect: true })
      // The gateway would start it again only so often, and a hub may be away for days.
      if (!isRetryable(errorCode(cause))) throw new Error(lastError)
      log?.warn(lastError)
    }
  }
}

function report(host: AccountContext, news: Partial<Status>): void {
  host.setStatus({ ...host.getStatus(), ...news })
}

/** A call may wait half a minute for a hub that is away, and the gateway waits five seconds for a stop. */
function untilStopped<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason)
    if (signal.aborted) stop()
    signal.addEventListener("abort", stop)
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop))
  })
}

class Listener {
  private readonly reader = uniqueKey()

  constructor(
    private readonly host: AccountContext,
    private readonly caller: Caller,
  ) {}

  async run(): Promise<never> {
    const { host, caller, reader } = this
    const { abortSignal } = host
    const { name } = await untilStopped(caller.call("me", {}), abortSignal)
    report(host, { name, connected: true, lifecycle: "ready", lastError: null })
    host.log?.info(`listening as ${name}`)
    try {
      for (;;) {
        const { page, holding } = await takeMail(caller, { wait: LONGEST_WAIT, reader }, abortSignal)
        if (page.messages.length === 0) continue
        try {
          await untilStopped(this.workThrough(page, holding), abortSignal)
        } finally {
          await untilStopped(holding.release(), abortSignal)
        }
      }
    } finally {
      await unsubscribe(caller, "stopReading", reader)
    }
  }

  /** Ends at a failure, so that nothing overtakes the message that must come again. */
  private async workThrough(page: Page, holding: LeasedMessages): Promise<void> {
    const { abortSignal } = this.host
    const me = await this.caller.call("me", {})
    const messages = await this.withoutStrangers(page.messages, holding)
    const shown = await Promise.all(messages.map(({ id }) => this.caller.call("show", { id })))
    const wakes = ({ id }: Message) =>
      shown.some((one) => one.id === id && one.deliveries.some(({ to, mode }) => to === me.name && mode === "wake"))

    for (const handful of handfulsOf(messages, wakes, page.next !== null)) {
      // It may have been withdrawn during an earlier turn.
      if (abortSignal.aborted || !(await holding.renew(idsOf(handful)))) return
      const dealtWith = await this.dealWith(handful, me).catch((cause: unknown) => this.backOff(handful.message, cause))
      if (!dealtWith) return holding.release({ ids: [handful.message.id], failed: true })
      await holding.confirm(dealtWith)
    }
  }

  private async withoutStrangers(messages: Message[], holding: LeasedMessages): Promise<Message[]> {
    const { account, log } = this.host
    for (const message of messages.filter(({ from }) => !allows(account, from))) {
      log?.warn(`${message.id} was turned away, because ${message.from} is not in allowFrom`)
      await new Replies(this.caller, message, log).refuse()
      await holding.confirm([message.id])
    }
    return messages.filter(({ from }) => allows(account, from))
  }

  /** Resolves with the ids that may be confirmed. */
  private async dealWith(handful: Handful, me: Output<"me">): Promise<string[]> {
    const { message, quiet } = handful
    const replies = new Replies(this.caller, message, this.host.log)
    // The last attempt may have been cut off between its reply and the confirmation.
    if (message.attempt !== 1 && (await replies.wasAnsweredBy(me.name))) return [message.id]

    report(this.host, { lastInboundAt: Date.now() })
    const prompt = promptFor(message, quiet, me.contextLimit)
    const reply = await runTurn(this.host, { message, prompt, onProgress: (text) => replies.tell(text) })
    if (reply && !(await replies.answer(reply, me.name))) throw new Error("the agent only acknowledged the request.")
    if (!reply && message.requiresResponse && !(await replies.wasAnsweredBy(me.name)))
      throw new Error("the agent ended its turn with no answer.")
    return idsOf(handful)
  }

  private async backOff(message: Message, cause: unknown): Promise<null> {
    const { abortSignal, log } = this.host
    abortSignal.throwIfAborted()
    const why = oneLine(describeFault(cause), 300)
    log?.warn(`the turn for ${message.id} failed: ${why}`)
    await new Replies(this.caller, message, log).tell(`My turn failed, and I will try again: ${why}`, "failure")
    const pause = Math.min(2 * SECOND * 4 ** ((message.attempt ?? 1) - 1), LONGEST_BACK_OFF)
    return delay(pause, null, { signal: abortSignal })
  }
}

function idsOf({ message, quiet }: Handful): string[] {
  return [message, ...quiet].map(({ id }) => id)
}
