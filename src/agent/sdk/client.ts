import type { Message, Receipt } from "../../contract/message.js"
import type { AuditEvent } from "../../contract/operations/reports.js"
import type { Caller, Input, Output, PublicOperationName } from "../../contract/operations.js"
import { parseDuration } from "../../core/duration.js"
import { askAndTake } from "../../shared/local/leased-messages.js"
import type { OutgoingMessage } from "../../shared/local/local-context.js"
import { followInbox, type Tracker } from "./inbox.js"
import { type Bidder, negotiate, type Subscription } from "./negotiate.js"

/** Everything that a message can have besides its recipients and its text. */
export type SendOptions = Omit<OutgoingMessage, "to" | "text" | "from" | "dataJson">

export interface AskOptions extends SendOptions {
  /** Stop waiting after this: a duration such as `"30s"`, or milliseconds. The request stays open. */
  timeout?: string | number
  signal?: AbortSignal
}

/** One member's connection to its team. Every failure is an `EarshotError`. */
export interface Client {
  readonly name: string

  /** Resolves once the message is on disk. Messages arrive in the order of the calls, awaited or not. */
  send(to: string | string[], text?: string, options?: SendOptions): Promise<Receipt>

  /** Replies to the sender. If the message is a request to you, this answers it. */
  reply(to: Message | string, text?: string, options?: SendOptions): Promise<Receipt>

  /** Sends a request, and resolves with its answer. */
  ask(to: string | string[], text?: string, options?: AskOptions): Promise<Message>

  /**
   * Waits for wake messages, and yields them with any quiet ones. A message is confirmed when the loop comes back for
   * the next. If the loop is left by a throw, `break` or `return`, the message in hand comes again: to end the loop and
   * confirm it, abort `signal` or call `close`.
   */
  inbox(options?: { signal?: AbortSignal }): AsyncIterable<Message>

  /** Follows the audit log, from now on or from after a given event. */
  events(options?: { after?: number; signal?: AbortSignal }): AsyncIterable<AuditEvent>

  /**
   * Signs up to bid for the posts that are a close call. `bidder` has a short window, and should cost next to nothing.
   * If it returns nothing, the router's own score stands. The post itself comes through `inbox`, to whoever gets it.
   */
  negotiate(bidder: Bidder): Promise<Subscription>
  /** Any operation of the HTTP API, by its name. */
  call<Name extends PublicOperationName>(name: Name, input: Input<Name>): Promise<Output<Name>>

  /** Ends every loop, wait and subscription. When it resolves, the hub hands this client nothing more. */
  close(): Promise<void>
}

export function createClient(name: string, caller: Caller): Client {
  const closing = new AbortController()
  const untilClosed = (signal?: AbortSignal) => (signal ? AbortSignal.any([signal, closing.signal]) : closing.signal)
  const unfinished = new Set<Promise<unknown>>()
  const subscriptions = new Set<Subscription>()
  const track: Tracker = (result) => {
    const forget = () => unfinished.delete(result)
    unfinished.add(result)
    result.then(forget, forget)
    return result
  }
  const tracked: Caller = { call: (operation, input, options) => track(caller.call(operation, input, options)) }

  return {
    name,
    call: (operation, input) => tracked.call(operation, input, { signal: closing.signal }),
    send: (to, text, options) => tracked.call("send", { ...options, to, text }),
    reply: (to, text, options) =>
      tracked.call("send", { ...options, replyTo: typeof to === "string" ? to : to.id, text }),
    async ask(to, text, { timeout, signal, ...options } = {}) {
      const waiting = {
        timeout: timeout === undefined ? undefined : parseDuration(timeout),
        signal: untilClosed(signal),
      }
      const { answer, holding } = await askAndTake(tracked, { ...options, to, text }, waiting)
      // The answer is here. If that can't be confirmed, the worst that follows is that it comes again.
      await holding.confirm().catch(() => {})
      return answer
    },
    inbox: ({ signal } = {}) => quietWhenAborted(untilClosed(signal), (ending) => followInbox(tracked, ending, track)),
    events: ({ after, signal } = {}) =>
      quietWhenAborted(untilClosed(signal), (ending) => followEvents(tracked, { after }, ending)),
    async negotiate(bidder) {
      const subscription = await negotiate(tracked, bidder)
      subscriptions.add(subscription)
      return subscription
    },

    async close() {
      closing.abort()
      await Promise.allSettled([...unfinished, ...[...subscriptions].map(({ close }) => close())])
    },
  }
}

async function* quietWhenAborted<Item>(signal: AbortSignal, follow: (signal: AbortSignal) => AsyncIterable<Item>) {
  try {
    yield* follow(signal)
  } catch (cause) {
    if (!(signal.aborted && (cause === signal.reason || (cause instanceof Error && cause.name === "AbortError"))))
      throw cause
  }
}

export async function* followEvents(
  caller: Caller,
  { after, listening }: Pick<Input<"audit">, "after" | "listening">,
  signal?: AbortSignal,
): AsyncIterable<AuditEvent> {
  let cursor = after ?? (await caller.call("audit", { limit: 1 })).cursor
  while (!signal?.aborted) {
    const page = await caller.call("audit", { after: cursor, wait: true, limit: 200, listening }, { signal })
    yield* page.events
    cursor = page.cursor
  }
}
