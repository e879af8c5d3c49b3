import type { Caller, Output } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { errorCode } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"

/** A post that is a close call, with the router's own score for this member. */
export type Offer = Output<"offers">["offers"][number]

/** `confidence` is from 0 to 1, and `scope` the part of the post that the member would answer. */
export type Bid =
  { action: "claim" | "synthesize"; confidence?: number; scope?: string } | { action: "defer"; to?: string }

export type Bidder = (offer: Offer) => Bid | undefined | Promise<Bid | undefined>

export interface Subscription {
  /** When it resolves, the hub offers nothing more, the function won't be called again, and no further bid is sent. */
  close(): Promise<void>
}

const LONGEST_GOODBYE = 5 * SECOND

/** Tells the hub that a reader has gone, since it may not have seen the connection end yet. It never fails. */
export async function unsubscribe(
  caller: Caller,
  operation: "stopReading" | "stopOffers",
  reader: string,
): Promise<void> {
  await caller
    .call(operation, { reader }, { isBestEffort: true, signal: AbortSignal.timeout(LONGEST_GOODBYE) })
    .catch(() => {})
}

/** Resolves once the member is signed up. The first failure, of `bidder` or of the connection, is thrown by `close`. */
export async function negotiate(caller: Caller, bidder: Bidder): Promise<Subscription> {
  const [reader, ending] = [uniqueKey(), new AbortController()]
  const { signal } = ending
  let fault: unknown
  const keepFault = (cause: unknown) => {
    // A bid that comes too late is refused, which is no fault. A post that was withdrawn is no longer found.
    if (!signal.aborted && !["conflict", "withdrawn", "not_found"].includes(errorCode(cause))) fault ??= cause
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
      for (const offer of next) answer(offer).catch(keepFault)
      next = (await caller.call("offers", { reader, wait: true }, { signal })).offers
    }
  }
  const following = follow((await caller.call("offers", { reader })).offers).catch(keepFault)

  let closing: Promise<void> | undefined
  const close = async () => {
    ending.abort()
    await following
    await unsubscribe(caller, "stopOffers", reader)
    if (fault !== undefined) throw fault
  }
  return { close: () => (closing ??= close()) }
}
