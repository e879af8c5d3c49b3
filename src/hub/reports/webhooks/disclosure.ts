import type { Message } from "../../../contract/message.js"
import type { Pending } from "../../../contract/operations/reports.js"
import { linesOf } from "../../../core/text.js"
import { findMessage, viewMessage } from "../../mail/messages.js"
import type { Context } from "../../team/context.js"
import { SYSTEM_MEMBER } from "../../team/teammate.js"
import { messageIdOf, ownSummaryOf } from "../needs-you.js"

/** All that a webhook is told of a need. Every format is made from this alone. */
export interface Disclosure {
  need: Pending
  /** If the need is a message. */
  message: Message | null
}

/**
 * A webhook's service is a third party, so it gets what was written to the human and no mail between others. The
 * needs-you list quotes the message that a notice is about, and under its first line a notice may quote a program's
 * output, which can repeat that message.
 */
export async function disclosureOf({ tx, roster }: Context, need: Pending): Promise<Disclosure> {
  const id = messageIdOf(need)
  if (id === null) return { need, message: null }
  const stored = await findMessage(tx, id)
  if (!stored) return { need: { ...need, summary: "" }, message: null }

  const { place, ...whole } = viewMessage(roster, stored)
  const message = stored.sender === SYSTEM_MEMBER.id ? { ...whole, text: linesOf(whole.text)[0] ?? "" } : whole
  return { need: { ...need, summary: ownSummaryOf(message) }, message }
}
