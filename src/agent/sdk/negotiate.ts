import type { Caller, Output } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { errorCode } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"

/**
 * A post that is a close call, with the router's own score for this member, and the time when bidding closes.
 *
 * @example
 * const isLikelyMine = ({ message, score }: Offer) => score > 0.5 || message.text.includes("SQL")
 */
export type Offer = Output<"offers">["offers"][number]

/**
 * An answer to an offer: `claim` to answer the post, `synthesize` to answer it with a colleague, or `defer` to pass.
 *
 * @example
 * const bid: Bid = { action: "claim", confidence: 0.8, scope: "the query plan" }
 */
export type Bid =
  | {
      action: "claim" | "synthesize"
      /** How sure the member is that it can answer, from 0 to 1. By default 0.9. */
      confidence?: number
      /** The part of the post that the member would answer. By default all of it. */
      scope?: string
    }
  | {
      action: "defer"
      /** The colleague who should answer. By default the next best. */
      to?: string
    }

export type Bidder = (offer: Offer) => Bid | undefined | Promise<Bid | undefined>

/**
 * A member's sign-up for offers, as `Client.negotiate` returns it.
 *
 * @example
 * const subscription: Subscription = await me.negotiate(() => ({ action: "defer" }))
 */
export interface Subscription {
  /**
   * Ends the offers and the bids. Rejects with the first error that the bidder or the connection had, if any.
   *
   * @example
   * const subscription = await me.negotiate(() => undefined)
   * await subscription.close()
   */
  close(): Promise<void>
}

const UNSUBSCRIBE_TIMEOUT = 5 * SECOND

/** Tells the hub that a reader has gone, since the hub may not have seen the connection end yet. Never fails. */
export async function unsubscribe(
  caller: Caller,
  operation: "stopReading" | "stopOffers",
  reader: string,
): Promise<void> {
  await caller
    .call(operation, { reader }, { isBestEffort: true, signal: AbortSignal.timeout(UNSUBSCRIBE_TIMEOUT) })
    .catch(() => {})
}

/** Resolves once the member is signed up. */
export async function negotiate(caller: Caller, bidder: Bidder): Promise<Subscription> {
  const [reader, ending] = [uniqueKey(), new AbortController()]
  const { signal } = ending
  let firstError: unknown
  const keepError = (cause: unknown) => {
    // A late bid is refused, and a withdrawn post is no longer found. Neither is an error.
    if (!signal.aborted && !["conflict", "withdrawn", "not_found"].includes(errorCode(cause))) firstError ??= cause
  }
  const answer = async (offer: Offer) => {
    const bid = await bidder(offer)
    if (!bid || signal.aborted) return
    const { action, ...rest } = bid
    await caller.call(`${action}Route`, { id: offer.message.id, ...rest })
  }
  const follow = async (offers: Offer[]) => {
    for (let next = offers; !signal.aborted; ) {
      // Not awaited, so that a slow bid doesn't cost the next post its window.
      for (const offer of next) answer(offer).catch(keepError)
      next = (await caller.call("offers", { reader, wait: true }, { signal })).offers
    }
  }
  const following = follow((await caller.call("offers", { reader })).offers).catch(keepError)

  let closing: Promise<void> | undefined
  const close = async () => {
    ending.abort()
    await following
    await unsubscribe(caller, "stopOffers", reader)
    if (firstError !== undefined) throw firstError
  }
  return { close: () => (closing ??= close()) }
}
