import { sql } from "kysely"
import type { Mode } from "../../contract/kinds.js"
import type { Delivery, ShownMessage } from "../../contract/message.js"
import { type Builder, query } from "../store/query.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Context } from "../team/context.js"
import { type StoredMessage, viewMessage } from "./messages.js"

// How far a message has got with one recipient:
//
//   queued ── take ──▶ delivered ── ack ──▶ read ── reply ──▶ answered
//     ▲                   │
//     └── lease over, ────┴── the fifth failure ──▶ set_aside
//         or released
//
//   queued or delivered ── withdraw ──▶ withdrawn
//
// While it is queued or delivered it is pending, and so in its recipient's queue. After that it has an outcome.

export type Outcome = Exclude<Delivery["state"], "queued" | "delivered">

export interface StoredDelivery {
  recipient: number
  mode: Mode
  copied: boolean
  state: Delivery["state"]
  /** How often it was leased in all. The router can queue a post for the same member again. */
  attempts: number
  isPending: boolean
  /** It is pending, and hasn't been leased since it was last queued. */
  isUntouched: boolean
  isLeased: boolean
  isInStoppedChain: boolean
}

interface Where {
  message: number
  recipient: number
}

const selectOfMessage = query(({ selectFrom }, p: { message: number }) =>
  selectFrom("deliveries").selectAll().where("message", "=", p.message).orderBy("recipient"),
)

export const selectLatestBetween = query(({ selectFrom }, p: { sender: number; recipient: number }) =>
  selectFrom("deliveries")
    .select("message")
    .where("sender", "=", p.sender)
    .where("recipient", "=", p.recipient)
    .orderBy("message", "desc")
    .limit(1),
)

function updateDelivery({ updateTable }: Builder, p: Where) {
  return updateTable("deliveries").where("message", "=", p.message).where("recipient", "=", p.recipient)
}

const updateOutcome = query((builder, p: Where & { outcome: Outcome | null }) =>
  updateDelivery(builder, p).set({ outcome: p.outcome }),
)

/**
 * The columns of a delivery that leaves the queue. An earlier outcome stays: an answer can come before the confirmation,
 * and says more. The note goes, since it may quote words that are erased later.
 */
export function asEnded(outcome: Outcome) {
  const kept = sql<string>`coalesce(outcome, ${outcome})`
  return { outcome: kept, pending: 0, holder: null, lease_until: null, note: null } as const
}

const updateAsEnded = query((builder, p: Where & { outcome: Outcome }) =>
  updateDelivery(builder, p).where("pending", ">", 0).set(asEnded(p.outcome)),
)

const updateAsQuiet = query((builder, p: Where) => updateDelivery(builder, p).set({ mode: "quiet", wakes: 0 }))

const updateAsUnmuted = query((builder, p: Where) =>
  updateDelivery(builder, p).set({
    held_by: null,
    wakes: 1,
    mode: sql`case when pending = 1 then 'wake' else mode end`,
  }),
)

export async function deliveriesOf(tx: ReadTransaction, message: number): Promise<StoredDelivery[]> {
  return (await tx.all(selectOfMessage, { message })).map((row) => ({
    recipient: row.recipient,
    mode: row.mode as Mode,
    copied: row.copied === 1,
    state: (row.outcome as Outcome | null) ?? (row.lease_until === null ? "queued" : "delivered"),
    attempts: row.attempts,
    isPending: row.pending === 1,
    isUntouched: row.pending === 1 && row.attempts === row.earlier_attempts,
    isLeased: row.lease_until !== null,
    isInStoppedChain: row.held_by !== null,
  }))
}

/** Takes a delivery out of the queue for good. */
export async function endDelivery(tx: Transaction, where: Where, outcome: Outcome): Promise<void> {
  await tx.run(updateAsEnded, { message: where.message, recipient: where.recipient, outcome })
  // The sender's next message may have been blocked for other readers by this one.
  tx.toNotify.add(where.recipient)
}

export async function setOutcome(tx: Transaction, where: Where, outcome: Outcome | null): Promise<void> {
  await tx.run(updateOutcome, { ...where, outcome })
}

export async function makeQuiet(tx: Transaction, where: Where): Promise<void> {
  await tx.run(updateAsQuiet, where)
}

/** The message wakes its recipient after all, as when a stopped chain resumes, unless it has been read meanwhile. */
export async function unmuteDelivery(tx: Transaction, where: Where): Promise<void> {
  await tx.run(updateAsUnmuted, where)
  tx.toNotify.add(where.recipient)
}

export async function showMessage({ tx, roster }: Context, message: StoredMessage): Promise<ShownMessage> {
  const deliveries = (await deliveriesOf(tx, message.seq)).map(({ recipient, mode, state, attempts }) => ({
    to: roster.get(recipient).name,
    mode,
    state,
    attempts,
  }))
  return { ...viewMessage(roster, message), deliveries }
}
