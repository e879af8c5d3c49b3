import { traitsOf } from "../../contract/kinds.js"
import type { Message } from "../../contract/message.js"
import type { Input } from "../../contract/operations.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { findMessage } from "../mail/messages.js"
import type { HostedTurn } from "./driver.js"

const MAX_EARLIER_MESSAGES = 20

/**
 * The earlier mail that matches any of the filters, newest first. It leaves out what is still in the inbox, since this
 * turn or a later one brings that as new mail, and what was set aside, since that could make this turn fail too.
 */
export async function loadHistory(turn: HostedTurn, filters: readonly Input<"history">[]): Promise<Message[]> {
  const found = new Map<string, Message>()
  for (const filter of filters) {
    const page = turn.caller.call("history", { ...filter, limit: MAX_EARLIER_MESSAGES })
    // The agent may have been given a post from a room whose history it can't read.
    const { messages } = await (filter.member ? page.catch(() => ({ messages: [] })) : page)
    for (const message of messages) found.set(message.id, message)
  }
  return turn.read(async ({ tx }) => {
    const earlier: Message[] = []
    for (const message of found.values()) {
      const stored = await findMessage(tx, message.id)
      if (!stored || message.withdrawn || traitsOf(message.kind).mode === "passive") continue
      const delivery = (await deliveriesOf(tx, stored.seq)).find(({ recipient }) => recipient === turn.member)
      if (!delivery?.isPending && delivery?.state !== "set_aside") earlier.push(message)
    }
    return earlier.sort((a, b) => b.sentAt.localeCompare(a.sentAt))
  })
}
