import { messagePassedOn } from "../../contract/events/mail.js"
import type { Mode } from "../../contract/kinds.js"
import { query } from "../store/query.js"
import { asColumn, type Flag } from "../store/tables/flag.js"
import type { WriteContext } from "../team/context.js"
import { deliveriesOf, endDelivery } from "./deliveries.js"
import type { Recipient } from "./draft.js"
import { enqueue, requeue } from "./enqueue.js"
import type { StoredMessage } from "./messages.js"

// Changes the recipients of a stored message, as the router does with a post.

const updateAsked = query(
  ({ updateTable }, p: { message: number; recipient: number; mode: Mode; copied: Flag; outcome: string | null }) =>
    updateTable("deliveries")
      .set({ mode: p.mode, copied: p.copied, outcome: p.outcome })
      .where("message", "=", p.message)
      .where("recipient", "=", p.recipient),
)

/** A member that has had the message before gets it again, unless it holds a lease on it or has answered it. */
export async function addRecipient({ tx }: WriteContext, message: StoredMessage, recipient: Recipient): Promise<void> {
  const { member, mode, copied } = recipient
  const known = (await deliveriesOf(tx, message.seq)).find((delivery) => delivery.recipient === member.id)
  if (!known) {
    tx.emit(messagePassedOn, { message }, { to: member.name, memberId: member.id, mode })
    return enqueue(tx, message, [recipient])
  }
  if (known.isLeased || known.state === "answered") {
    const outcome = known.state === "answered" ? known.state : null
    return tx.run(updateAsked, { message: message.seq, recipient: member.id, mode, copied: asColumn(copied), outcome })
  }
  // A message can be confirmed without being taken. Once that outcome is gone, only an attempt shows that it was seen.
  await requeue(tx, message, recipient, Math.max(known.attempts, known.state === "read" ? 1 : 0))
}

/** The member need no longer answer the message, and loses it if it is unread. Returns whether the member has seen it. */
export async function unassignRecipient(
  { tx }: WriteContext,
  message: StoredMessage,
  member: number,
): Promise<boolean> {
  const known = (await deliveriesOf(tx, message.seq)).find(({ recipient }) => recipient === member)
  if (!known || known.state === "answered") return false
  const where = { message: message.seq, recipient: member }
  await tx.run(updateAsked, { ...where, mode: known.mode, copied: 1, outcome: known.isPending ? null : known.state })
  if (known.isPending && !known.isLeased) await endDelivery(tx, where, "withdrawn")
  return known.attempts > 0 || known.state === "read"
}
