import { sql } from "kysely"
import { type Priority, priorityRank } from "../../contract/kinds.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { DeliveryRow, MessageRow } from "../store/tables/mail.js"
import type { Transaction } from "../store/transaction.js"
import type { Recipient } from "./draft.js"
import { linkOf } from "./messages.js"
import { IS_PENDING } from "./queue.js"

// A new message raises its sender's earlier ones to its own rank. So urgent mail goes before other senders' mail, and
// never overtakes its own sender's.

type Promotion = Pick<DeliveryRow, "message" | "sender" | "passive" | "rank"> & { recipients: number[] }

const promoteEarlier = query(({ updateTable, each, isOneOf }, p: Promotion) =>
  updateTable("deliveries", "pending_by_sender")
    .set({ rank: p.rank })
    .where(isOneOf("recipient", each(p.recipients)))
    .where("sender", "=", p.sender)
    .where("passive", "=", p.passive)
    .where(IS_PENDING)
    .where("rank", ">", p.rank)
    // Without the + 0, PostgreSQL may walk all that the pair has ever exchanged.
    .where(sql<boolean>`message + 0 < ${p.message}`),
)

const NOTHING_PENDING = -1

/**
 * By sender, recipient and lane: a rank that nothing pending between them exceeds. Only adding to a queue can make such
 * a bound wrong. With these, the sends of a batch share one query, and nearly all skip `promoteEarlier`.
 */
const rankBounds = () => new Map<string, number>()

function pairKey(sender: number, recipient: number, passive = 0): string {
  return `${sender} ${recipient} ${passive}`
}

const selectRankBounds = query(({ db, team, each }, p: { member: number; others: number[] }) => {
  const other = sql.ref("other.value")
  const maxRank = (sender: unknown, recipient: unknown) => sql<number | null>`(select max(rank) from deliveries
    where team = ${team} and recipient = ${recipient} and sender = ${sender} and passive = 0 and ${IS_PENDING})`
  return db
    .selectFrom(each(p.others).$castTo<{ value: number }>().as("other"))
    .select(["value", maxRank(other, p.member).as("incoming"), maxRank(p.member, other).as("outgoing")])
})

/** Those of `others` from whom `member` may have pending mail. A send asks this of its recipients, before it writes. */
export async function sendersWithPendingMail(tx: Transaction, member: number, others: number[]): Promise<number[]> {
  const bounds = tx.memo(rankBounds)
  const unknown = others.filter((other) => !bounds.has(pairKey(other, member)))
  const rows = unknown.length > 0 ? await tx.all(selectRankBounds, { member, others: unknown }) : []
  for (const { value: other, incoming, outgoing } of rows) {
    bounds.set(pairKey(other, member), incoming ?? NOTHING_PENDING)
    bounds.set(pairKey(member, other), outgoing ?? NOTHING_PENDING)
  }
  return others.filter((other) => bounds.get(pairKey(other, member)) !== NOTHING_PENDING)
}

/** Queues a message for recipients that have no delivery of it yet. */
export async function enqueue(tx: Transaction, message: MessageRow, recipients: readonly Recipient[]): Promise<void> {
  const rows = recipients.map((recipient) => newDelivery(message, recipient))
  await makeWayFor(tx, rows)
  await tx.insert("deliveries", rows)
}

const updateAsQueued = query(({ updateTable }, p: DeliveryRow) => {
  const { mode, copied, outcome, pending, wakes, passive, rank, size, sent_at, failures, note } = p
  return updateTable("deliveries")
    .set({ mode, copied, outcome, pending, wakes, passive, rank, size, sent_at, failures, note })
    .set({ attempts: p.attempts, earlier_attempts: p.attempts })
    .where("message", "=", p.message)
    .where("recipient", "=", p.recipient)
})

/** Queues a message afresh for a recipient whose delivery is not leased. `attempts` is that delivery's total so far. */
export async function requeue(
  tx: Transaction,
  message: MessageRow,
  recipient: Recipient,
  attempts: number,
): Promise<void> {
  const row = { ...newDelivery(message, recipient), attempts }
  await makeWayFor(tx, [row])
  await tx.run(updateAsQueued, row)
}

type Returned = Pick<DeliveryRow, "message" | "recipient" | "sender" | "rank" | "wakes">

const selectBestRank = query(({ selectFrom }, p: Returned) =>
  selectFrom("deliveries", "pending_by_sender")
    .select((eb) => eb.fn.min("rank").as("rank"))
    .where("recipient", "=", p.recipient)
    .where("sender", "=", p.sender)
    .where("passive", "=", 0)
    .where(IS_PENDING),
)

const updateAsPendingAgain = query(({ updateTable }, p: Returned) =>
  updateTable("deliveries")
    .set({ outcome: null, pending: 1, rank: p.rank, wakes: p.wakes })
    .where("message", "=", p.message)
    .where("recipient", "=", p.recipient),
)

/** Makes a message that was read pending again, ahead of all that its sender has sent since. Its attempts count on. */
export async function returnToQueue(tx: Transaction, row: Returned): Promise<void> {
  const rank = Math.min(row.rank, (await tx.first(selectBestRank, row))?.rank ?? row.rank)
  await tx.run(updateAsPendingAgain, { ...row, rank })
  tx.memo(rankBounds).delete(pairKey(row.sender, row.recipient))
  if (row.wakes) tx.toNotify.add(row.recipient)
}

async function makeWayFor(tx: Transaction, rows: readonly DeliveryRow[]): Promise<void> {
  const bounds = tx.memo(rankBounds)
  const toPromote: DeliveryRow[] = []
  for (const row of rows) {
    const pair = pairKey(row.sender, row.recipient, row.passive)
    if ((bounds.get(pair) ?? Number.POSITIVE_INFINITY) > row.rank) toPromote.push(row)
    // A message that is queued late promotes none of those that were sent after it.
    if (row.message === tx.head.seq) bounds.set(pair, row.rank)
    else bounds.delete(pair)
    if (row.wakes) tx.toNotify.add(row.recipient)
  }
  for (const passive of [0, 1]) {
    const inLane = toPromote.filter((row) => row.passive === passive)
    if (inLane[0]) await tx.run(promoteEarlier, { recipients: inLane.map(({ recipient }) => recipient), ...inLane[0] })
  }
}

function newDelivery(message: MessageRow, { member, mode, copied, note, isInStoppedChain }: Recipient): DeliveryRow {
  return {
    message: message.seq,
    recipient: member.id,
    sender: message.sender,
    mode,
    copied: asColumn(copied),
    outcome: null,
    attempts: 0,
    held_by: isInStoppedChain ? linkOf(message).chain : null,
    pending: 1,
    wakes: asColumn(mode === "wake"),
    passive: asColumn(mode === "passive"),
    rank: priorityRank(message.priority as Priority),
    size: message.content.length,
    sent_at: message.sent_at,
    earlier_attempts: 0,
    failures: 0,
    holder: null,
    lease_until: null,
    note: note === undefined ? null : JSON.stringify(note),
  }
}
