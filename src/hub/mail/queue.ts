import { sql } from "kysely"
import { priorityRank } from "../../contract/kinds.js"
import { MAX_COUNTED } from "../../contract/wording/backlog.js"
import { type Builder, query } from "../store/query.js"
import type { Flag } from "../store/tables/flag.js"
import type { DeliveryRow } from "../store/tables/mail.js"
import type { ReadTransaction } from "../store/transaction.js"

// A member's queue is its pending deliveries, ordered by rank and then by age. Passive mail is a lane of its own.
// This file reads queues. enqueue.ts adds to them, and leases.ts hands their messages out.

export interface Lane {
  recipient: number
  passive: Flag
}

/** `id` is the message's, and `attempts` counts only since the delivery was last queued. */
export type PendingDelivery = Omit<DeliveryRow, "mode" | "copied" | "outcome" | "pending" | "earlier_attempts"> & {
  id: string
}

/** A literal, since neither database uses a partial index for a parameter. */
export const IS_PENDING = sql<boolean>`pending = 1`

/** The same condition for a lookup by message. It matches no partial index, so no plan walks a whole queue. */
export const IS_STILL_PENDING = sql<boolean>`pending > 0`

export function messageId({ team }: Builder) {
  return sql<string>`(select id from messages where team = ${team} and seq = deliveries.message)`.as("id")
}

function selectDeliveries(builder: Builder, recipient: number, index?: string) {
  return builder
    .selectFrom("deliveries", index)
    .select(["message", "recipient", "sender", "wakes", "passive", "rank", "size", "sent_at", "held_by", "note"])
    .select(["failures", "holder", "lease_until", messageId(builder)])
    .select(sql<number>`attempts - earlier_attempts`.as("attempts"))
    .where("recipient", "=", recipient)
}

/** One reader's view of a lane. */
export interface ReaderLane extends Lane {
  reader: string
  /** Messages that are reserved for another call. */
  except: number[]
  exceptSenders: number[]
}

function selectAvailable(builder: Builder, p: ReaderLane) {
  // If another reader fails, what it holds comes again, and its sender's next message must not have gone ahead.
  const blockedSenders = builder
    .selectFrom("deliveries", "deliveries_leased")
    .select("sender")
    .where("recipient", "=", p.recipient)
    .where("lease_until", "is not", null)
    .where("holder", "!=", p.reader)
    .where("passive", "=", p.passive)
  return selectDeliveries(builder, p.recipient, "pending_in_order")
    .where(IS_PENDING)
    .where("passive", "=", p.passive)
    .where("lease_until", "is", null)
    .where("message", "not in", builder.each(p.except))
    .where("sender", "not in", builder.each(p.exceptSenders))
    .where("sender", "not in", blockedSenders)
    .orderBy("rank")
    .orderBy("message")
}

const selectNext = query((builder, p: ReaderLane & { limit: number }) => selectAvailable(builder, p).limit(p.limit))

/** What the reader could lease now, in order. */
export function listAvailable(tx: ReadTransaction, lane: ReaderLane, limit: number): Promise<PendingDelivery[]> {
  return tx.all(selectNext, { limit, ...lane })
}

const selectFirstWake = query((builder, p: ReaderLane) => selectAvailable(builder, p).where("wakes", "=", 1).limit(1))

export function findFirstWake(tx: ReadTransaction, lane: ReaderLane): Promise<PendingDelivery | undefined> {
  return tx.first(selectFirstWake, lane)
}

const selectCount = query((builder, p: ReaderLane) =>
  builder.db
    .selectFrom(selectAvailable(builder, p).clearSelect().select("message").limit(MAX_COUNTED).as("available"))
    .select((eb) => eb.fn.countAll<number>().as("count")),
)

/** Stops at `MAX_COUNTED`. A full count for every page would make draining a backlog quadratic. */
export async function countAvailable(tx: ReadTransaction, lane: ReaderLane): Promise<number> {
  return (await tx.first(selectCount, lane))?.count ?? 0
}

const selectLeased = query((builder, p: { recipient: number }) =>
  selectDeliveries(builder, p.recipient, "deliveries_leased")
    .where("lease_until", "is not", null)
    .orderBy("lease_until")
    .orderBy("message"),
)

/** What this member's readers hold, the first lease to end first. */
export function listLeased(tx: ReadTransaction, recipient: number): Promise<PendingDelivery[]> {
  return tx.all(selectLeased, { recipient })
}

/** A lane from a cursor on, leased or not. */
export const selectAfter = query((builder, p: Lane & { rank: number; message: number; limit: number }) =>
  selectDeliveries(builder, p.recipient, "pending_in_order")
    .where(IS_PENDING)
    .where("passive", "=", p.passive)
    .where((eb) => eb(eb.refTuple("rank", "message"), ">", eb.tuple(p.rank, p.message)))
    .orderBy("rank")
    .orderBy("message")
    .limit(p.limit),
)

const selectById = query((builder, p: { recipient: number; id: string }) =>
  selectDeliveries(builder, p.recipient)
    .where(IS_STILL_PENDING)
    .where("message", "=", (eb) =>
      eb.selectFrom("messages").select("seq").where("team", "=", builder.team).where("id", "=", p.id),
    ),
)

export function findPending(tx: ReadTransaction, recipient: number, id: string): Promise<PendingDelivery | undefined> {
  return tx.first(selectById, { recipient, id })
}

const selectFromSenders = query((builder, p: { recipient: number; senders: number[]; except: number }) =>
  selectDeliveries(builder, p.recipient, "pending_by_sender")
    .where(IS_PENDING)
    .where("sender", "in", builder.each(p.senders))
    .where("passive", "=", 0)
    .where("lease_until", "is", null)
    .where("message", "!=", p.except)
    .limit(100),
)

/** Up to a hundred messages from these senders that are neither passive nor leased, the oldest first. */
export async function listQueuedFrom(
  tx: ReadTransaction,
  recipient: number,
  senders: number[],
  except = 0,
): Promise<PendingDelivery[]> {
  if (senders.length === 0) return []
  return (await tx.all(selectFromSenders, { recipient, senders, except })).sort((a, b) => a.message - b.message)
}

const selectWithPressingMail = query(({ selectFrom, team, each, indexed }, p: { members: number[] }) =>
  selectFrom("members")
    .select("id")
    .where("id", "in", each(p.members))
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom(indexed("deliveries", "pending_in_order"))
          .select("message")
          .where("deliveries.team", "=", team)
          .whereRef("recipient", "=", "members.id")
          .where(IS_PENDING)
          .where("passive", "=", 0)
          .where((eb) => eb("wakes", "=", 1).or("rank", "<", priorityRank("low"))),
      ),
    ),
)

/** Those of these members who have mail, leased or not, that is worth showing in the middle of a turn. */
export async function membersWithPressingMail(tx: ReadTransaction, members: number[]): Promise<Set<number>> {
  return new Set(members.length > 0 ? (await tx.all(selectWithPressingMail, { members })).map(({ id }) => id) : [])
}
