import type { Mode } from "../../contract/kinds.js"
import type { Delivery, ShownMessage } from "../../contract/message.js"
import { type Builder, query } from "../store/query.js"
import type { Flag } from "../store/tables/flag.js"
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
// While it is queued or delivered it has a row in the queue. After that it has an outcome.

export type Outcome = Exclude<Delivery["state"], "queued" | "delivered">

export interface StoredDelivery {
  recipient: number
  mode: Mode
  copied: boolean
  state: Delivery["state"]
  /** How often it was handed over in all. The router can queue a post for the same member again. */
  attempts: number
  isPending: boolean
  /** It hasn't been handed over since it was last queued. */
  isUntouched: boolean
  isLeased: boolean
  isInStoppedChain: boolean
}

interface Where {
  message: number
  recipient: number
}

const selectOfMessage = query(({ db, team }, p: { message: number }) =>
  db
    .selectFrom("deliveries")
    .leftJoin("queue", (on) =>
      on
        .on("queue.team", "=", team)
        .onRef("queue.recipient", "=", "deliveries.recipient")
        .on("queue.message", "=", p.message),
    )
    .selectAll("deliveries")
    .select(["queue.attempts as queue_attempts", "queue.lease_until"])
    .where("deliveries.team", "=", team)
    .where("deliveries.message", "=", p.message)
    .orderBy("deliveries.recipient"),
)

export const selectLatestBetween = query(({ db, team }, p: { sender: number; recipient: number }) =>
  db
    .selectFrom("deliveries")
    .select("message")
    .where("team", "=", team)
    .where("sender", "=", p.sender)
    .where("recipient", "=", p.recipient)
    .orderBy("message", "desc")
    .limit(1),
)

function updateDelivery({ db, team }: Builder, p: Where) {
  return db
    .updateTable("deliveries")
    .where("team", "=", team)
    .where("message", "=", p.message)
    .where("recipient", "=", p.recipient)
}

const updateOutcome = query((builder, p: Where & { outcome: Outcome | null }) =>
  updateDelivery(builder, p).set({ outcome: p.outcome }),
)

const updateMode = query((builder, p: Where & { mode: Mode }) => updateDelivery(builder, p).set({ mode: p.mode }))

// An answer can come before the confirmation, and says more.
const updateAsEnded = query((builder, p: Where & { outcome: Outcome }) => {
  const attempts = builder.db
    .selectFrom("queue")
    .select("queue.attempts")
    .where("queue.team", "=", builder.team)
    .where("queue.recipient", "=", p.recipient)
    .where("queue.message", "=", p.message)
  return updateDelivery(builder, p)
    .set((eb) => ({
      outcome: eb.fn.coalesce("outcome", eb.val(p.outcome)),
      attempts: eb("deliveries.attempts", "+", attempts.$asScalar()),
    }))
    .where((eb) => eb.exists(attempts))
})

const removeFromQueue = query(({ db, team }, p: Where) =>
  db.deleteFrom("queue").where("team", "=", team).where("recipient", "=", p.recipient).where("message", "=", p.message),
)

const updateAsUnheld = query((builder, p: Where) => updateDelivery(builder, p).set({ held_by: null }))

const updateWakes = query(({ db, team }, p: Where & { wakes: Flag }) =>
  db
    .updateTable("queue")
    .set({ wakes: p.wakes })
    .returning("message")
    .where("team", "=", team)
    .where("recipient", "=", p.recipient)
    .where("message", "=", p.message),
)

export async function deliveriesOf(tx: ReadTransaction, message: number): Promise<StoredDelivery[]> {
  return (await tx.all(selectOfMessage, { message })).map((row) => ({
    recipient: row.recipient,
    mode: row.mode as Mode,
    copied: row.copied === 1,
    state: (row.outcome as Outcome | null) ?? (row.lease_until === null ? "queued" : "delivered"),
    attempts: row.attempts + (row.queue_attempts ?? 0),
    isPending: row.queue_attempts !== null,
    isUntouched: row.queue_attempts === 0,
    isLeased: row.lease_until !== null,
    isInStoppedChain: row.held_by !== null,
  }))
}

/** Takes a delivery out of the queue for good. */
export async function endDelivery(tx: Transaction, where: Where, outcome: Outcome): Promise<void> {
  await tx.run(updateAsEnded, { message: where.message, recipient: where.recipient, outcome })
  await tx.run(removeFromQueue, where)
  // The sender's next message may have been waiting behind this one.
  tx.toNotify.add(where.recipient)
}

export async function setOutcome(tx: Transaction, where: Where, outcome: Outcome | null): Promise<void> {
  await tx.run(updateOutcome, { ...where, outcome })
}

export async function makeQuiet(tx: Transaction, where: Where): Promise<void> {
  await tx.run(updateMode, { ...where, mode: "quiet" })
  await tx.run(updateWakes, { ...where, wakes: 0 })
}

/** Its chain goes on, so it wakes its recipient after all, unless that has read it meanwhile. */
export async function unmuteDelivery(tx: Transaction, where: Where): Promise<void> {
  await tx.run(updateAsUnheld, where)
  const [unread] = await tx.runNow(updateWakes, { ...where, wakes: 1 })
  if (unread) await tx.run(updateMode, { ...where, mode: "wake" })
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
