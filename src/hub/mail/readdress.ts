import { messagePassedOn } from "../../contract/events/mail.js"
import type { Mode } from "../../contract/kinds.js"
import { query } from "../store/query.js"
import type { Flag } from "../store/tables/flag.js"
import { asColumn } from "../store/tables/flag.js"
import type { WriteContext } from "../team/context.js"
import { deliveriesOf, endDelivery } from "./deliveries.js"
import type { Recipient } from "./draft.js"
import type { StoredMessage } from "./messages.js"
import { enqueue } from "./queue.js"

// Changing who has a message that is stored already, as the router does with a post.

const updateAsked = query(
  ({ db, team }, p: { message: number; recipient: number; mode: Mode; copied: Flag; outcome: string | null }) =>
    db
      .updateTable("deliveries")
      .set({ mode: p.mode, copied: p.copied, outcome: p.outcome })
      .where("team", "=", team)
      .where("message", "=", p.message)
      .where("recipient", "=", p.recipient),
)

const countAsHandedOver = query(({ db, team }, p: { message: number; recipient: number }) =>
  db
    .updateTable("deliveries")
    .set({ attempts: 1 })
    .where("team", "=", team)
    .where("message", "=", p.message)
    .where("recipient", "=", p.recipient),
)

/** One that has had it before gets it again, unless it is holding it now or has answered it. */
export async function addRecipient({ tx }: WriteContext, message: StoredMessage, recipient: Recipient): Promise<void> {
  const { member, mode, copied } = recipient
  const where = { message: message.seq, recipient: member.id }
  const known = (await deliveriesOf(tx, message.seq)).find((delivery) => delivery.recipient === member.id)
  if (!known) {
    tx.emit(messagePassedOn, { message }, { to: member.name, memberId: member.id, mode })
    await tx.insert("deliveries", [
      { ...where, sender: message.sender, mode, copied: asColumn(copied), outcome: null, attempts: 0, held_by: null },
    ])
    return enqueue(tx, message, [recipient])
  }
  const hasIt = known.isLeased || known.state === "answered"
  // It was confirmed without being taken, and the outcome that says so is about to go.
  if (known.state === "read" && known.attempts === 0) await tx.run(countAsHandedOver, where)
  if (known.isPending && !hasIt) await endDelivery(tx, where, "withdrawn")
  await tx.run(updateAsked, {
    ...where,
    mode,
    copied: asColumn(copied),
    outcome: known.state === "answered" ? known.state : null,
  })
  if (!hasIt) await enqueue(tx, message, [recipient])
}

/** It is no longer this member's to answer, and is withdrawn from it if still unread. Returns whether it was seen. */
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
