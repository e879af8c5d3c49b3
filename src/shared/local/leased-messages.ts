import type { Message } from "../../contract/message.js"
import type { Caller, Input, Output } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { uniqueKey } from "../../core/ids.js"
import { withAdvice } from "./retry-advice.js"

/** Messages that this process has taken. Their leases are renewed until each is confirmed or given back. */
export class LeasedMessages {
  private readonly ids: Set<string>
  private readonly renewal: NodeJS.Timeout

  constructor(
    private readonly caller: Caller,
    private readonly reader: string,
    messages: readonly Message[],
    lease: number,
  ) {
    this.ids = new Set(messages.filter(({ attempt }) => attempt).map(({ id }) => id))
    // If a renewal fails, the worst that follows is that the message comes again.
    const renew = () => this.renew([...this.ids]).catch(() => {})
    this.renewal = setInterval(renew, Math.min(lease / 3, 60 * SECOND)).unref()
    this.forget([])
  }

  /** Renews these leases. False if one has been withdrawn, or has gone to another reader. */
  async renew(ids: string[]): Promise<boolean> {
    return (await this.caller.call("extend", { ids, reader: this.reader })).ids.length === ids.length
  }

  async confirm(ids = [...this.ids]): Promise<void> {
    if (this.forget(ids)) await this.caller.call("ack", { ids })
  }

  /** Never fails: what can't be given back returns when its lease ends. */
  async release({ ids = [...this.ids], failed = false } = {}): Promise<void> {
    if (this.forget(ids)) await this.caller.call("release", { ids, failed, reader: this.reader }).catch(() => {})
  }

  /** Confirms if `leaseMessages` succeeds, and gives the messages back if it doesn't. */
  async confirmAfter(deliver: () => Promise<void>): Promise<void> {
    try {
      await deliver()
    } catch (cause) {
      await this.release({ failed: true })
      throw cause
    }
    await this.confirm()
  }

  /** Stops renewing these. Returns whether any of them was held. */
  private forget(ids: readonly string[]): boolean {
    const held = ids.filter((id) => this.ids.delete(id))
    if (this.ids.size === 0) clearInterval(this.renewal)
    return held.length > 0
  }
}

export async function takeMail(
  caller: Caller,
  input: Input<"take">,
  signal?: AbortSignal,
): Promise<{ page: Omit<Output<"take">, "lease">; leased: LeasedMessages }> {
  const reader = input.reader ?? uniqueKey()
  const { lease, ...page } = await caller.call("take", { ...input, reader }, { signal })
  return { page, leased: new LeasedMessages(caller, reader, page.messages, lease) }
}

/** Sends a request, and waits for its answer. */
export async function askAndTake(
  caller: Caller,
  envelope: Input<"send">,
  { timeout, signal, onSent }: { timeout?: number; signal?: AbortSignal; onSent?(receipt: Output<"send">): void },
): Promise<{ answer: Message; leased: LeasedMessages }> {
  const receipt = await caller.call("send", { ...envelope, kind: envelope.kind ?? "request", requiresResponse: true })
  onSent?.(receipt)
  const reader = uniqueKey()
  const wait = timeout === undefined || Math.max(1, timeout)
  const answer = await caller.call("answer", { id: receipt.id, wait, reader }, { signal }).catch((cause: unknown) => {
    throw withAdvice(cause, `Request ${receipt.id} was sent, so don't ask again: its answer will come to your inbox.`)
  })
  return { answer, leased: new LeasedMessages(caller, reader, [answer], 3 * SECOND) }
}
