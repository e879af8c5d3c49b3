import type { Message } from "../../../contract/message.js"
import type { Pending } from "../../../contract/operations/reports.js"
import { linesOf } from "../../../core/text.js"
import { findMessage, viewMessage } from "../../mail/messages.js"
import type { Context } from "../../team/context.js"
import { SYSTEM_MEMBER } from "../../team/teammate.js"
import { messageIdOf, summarizeMessage } from "../needs-you.js"

/** All that a webhook may learn about an item of the needs-you list. Every format is built from this alone. */
export interface Disclosure {
  need: Pending
  /** Null if the item is not a message. */
  message: Message | null
}

/**
 * A webhook's service is a third party, so it gets what was written to the human, and never mail between others. So
 * the summary is rebuilt without the message that a system notice is about, and the notice is cut to its first line,
 * since the rest may quote a program's output, which can repeat that message.
 */
export async function disclosureOf({ tx, roster }: Context, need: Pending): Promise<Disclosure> {
  const id = messageIdOf(need)
  if (id === null) return { need, message: null }
  const stored = await findMessage(tx, id)
  if (!stored) return { need: { ...need, summary: "" }, message: null }

  const { place, ...whole } = viewMessage(roster, stored)
  const message = stored.sender === SYSTEM_MEMBER.id ? { ...whole, text: linesOf(whole.text)[0] ?? "" } : whole
  return { need: { ...need, summary: summarizeMessage(message) }, message }
}
