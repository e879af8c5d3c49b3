import type { Message, Receipt } from "../../contract/message.js"
import type { AuditEvent } from "../../contract/operations/reports.js"
import type { Caller, Input, Output, PublicOperationName } from "../../contract/operations.js"
import { parseDuration } from "../../core/duration.js"
import { askAndTake } from "../../shared/local/leased-messages.js"
import { followInbox, type Tracker } from "./inbox.js"
import { type Bidder, negotiate, type Subscription } from "./negotiate.js"
import type { AskOptions, SendOptions } from "./send-options.js"

/**
 * One member's connection to its team, as `connect` returns it. A call is retried for 30 seconds while the hub is away,
 * and takes effect only once. It fails with an `EarshotError`.
 *
 * @example
 * const greet = (client: Client) => client.send("general", `${client.name} is here.`)
 */
export interface Client {
  /** The member's name when it connected. */
  readonly name: string

  /**
   * Sends a message to members, groups or a room, and resolves once it is on disk. Messages are stored in the order of
   * the calls, whether or not those are awaited.
   *
   * @example
   * const receipt = await me.send(["tess", "ira"], "The API has changed.", { kind: "heads_up", data: { version: 2 } })
   */
  send(to: string | string[], text?: string, options?: SendOptions): Promise<Receipt>

  /**
   * Replies to a message, or to the message with this id. A reply to a request answers it.
   *
   * @example
   * await me.reply(message, "All tests pass.", { kind: "approval" })
   */
  reply(to: Message | string, text?: string, options?: SendOptions): Promise<Receipt>

  /**
   * Sends a request, and resolves with its answer. Fails with `timed_out` at the request's deadline.
   *
   * @example
   * const answer = await me.ask("tess", "Do the tests pass?", { timeout: "5m" })
   */
  ask(to: string | string[], text?: string, options?: AskOptions): Promise<Message>

  /**
   * Waits for wake messages, and yields them with any quiet ones. A message is confirmed when the loop comes back for
   * the next. After a throw, `break` or `return`, the current message is delivered again.
   *
   * @example
   * for await (const message of me.inbox()) {
   *   if (message.requiresResponse) await me.reply(message, "Done.")
   * }
   */
  inbox(options?: {
    /** Aborting it ends the loop, and confirms the current message. So does `close`. */
    signal?: AbortSignal
  }): AsyncIterable<Message>

  /**
   * Follows the audit log.
   *
   * @example
   * for await (const event of me.events({ after: 0 })) console.log(event.seq, event.type)
   */
  events(options?: {
    /** Starts after the event with this `seq`. By default it starts from now. */
    after?: number
    /** Aborting it ends the loop. */
    signal?: AbortSignal
  }): AsyncIterable<AuditEvent>

  /**
   * Signs up to bid for posts that are a close call. `bidder` has two seconds by default, so it should not ask a model.
   * If it returns nothing, the router's own score stands. Whoever wins gets the post through `inbox`.
   *
   * @example
   * await me.negotiate(({ message }) => (message.text.includes("SQL") ? { action: "claim" } : undefined))
   */
  negotiate(bidder: Bidder): Promise<Subscription>

  /**
   * Runs any operation of the HTTP API, by its `operationId`.
   *
   * @example
   * const task = await me.call("addTask", { title: "Fix the login page", owner: "ira" })
   */
  call<Name extends PublicOperationName>(name: Name, input: Input<Name>): Promise<Output<Name>>

  /**
   * Ends every loop, wait and subscription, and completes the sends that were made. A script that only sends exits by
   * itself without this.
   *
   * @example
   * process.once("SIGTERM", () => void me.close())
   */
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
      const wait = {
        timeout: timeout === undefined ? undefined : parseDuration(timeout),
        signal: untilClosed(signal),
      }
      const { answer, leased } = await askAndTake(tracked, { ...options, to, text }, wait)
      // A failed confirmation only means that the answer is delivered again.
      await leased.confirm().catch(() => {})
      return answer
    },
    inbox: ({ signal } = {}) => endingOnAbort(untilClosed(signal), (ending) => followInbox(tracked, ending, track)),
    events: ({ after, signal } = {}) =>
      endingOnAbort(untilClosed(signal), (ending) => followEvents(tracked, { after }, ending)),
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

/** Ends the loop without an error when `signal` is aborted. */
async function* endingOnAbort<Item>(signal: AbortSignal, follow: (signal: AbortSignal) => AsyncIterable<Item>) {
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
