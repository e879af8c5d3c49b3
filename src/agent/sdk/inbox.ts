import type { Message } from "../../contract/message.js"
import type { Caller } from "../../contract/operations.js"
import { uniqueKey } from "../../core/ids.js"
import { type LeasedMessages, takeMail } from "../../shared/local/leased-messages.js"
import { unsubscribe } from "./negotiate.js"

/** Registers work that `Client.close` must wait for. */
export type Tracker = <Result>(work: Promise<Result>) => Promise<Result>

export async function* followInbox(caller: Caller, signal: AbortSignal, track: Tracker): AsyncIterable<Message> {
  const reader = uniqueKey()
  // What the hub handed over as the wait was given up would otherwise be held until its lease ends.
  const leave = async (cause: unknown) => {
    if (signal.aborted) await unsubscribe(caller, "stopReading", reader)
    throw cause
  }
  let hasMore = false
  while (!signal.aborted) {
    // What didn't fit into the last page belongs to the same turn, even if all of it is quiet.
    const taking: ReturnType<typeof takeMail> = takeMail(caller, { wait: !hasMore, reader }, signal).catch(leave)
    const { page, leased } = await track(taking)
    hasMore = page.next !== null
    yield* oneByOne(page.messages, leased, signal)
  }
}

async function* oneByOne(messages: Message[], leased: LeasedMessages, signal: AbortSignal): AsyncIterable<Message> {
  let inHand: Message | null = null
  try {
    let isStillLeased = true
    for (const [index, message] of messages.entries()) {
      if (signal.aborted) return
      const handled: string[] = isStillLeased ? [message.id] : []
      if (isStillLeased) {
        inHand = message
        yield message
        inHand = null
      }
      // The next message may have been withdrawn meanwhile, which renewing its lease shows. Both calls share a commit.
      const next = signal.aborted ? undefined : messages[index + 1]
      const [, isRenewed] = await Promise.all([leased.confirm(handled), next ? leased.renew([next.id]) : false])
      isStillLeased = isRenewed
    }
  } finally {
    await Promise.all([leased.release({ ids: inHand ? [inHand.id] : [], failed: true }), leased.release()])
  }
}
