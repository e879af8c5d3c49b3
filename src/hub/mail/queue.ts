import { type Priority, priorityRank } from "../../contract/kinds.js"
import { type Builder, query } from "../store/query.js"
import { asColumn, type Flag } from "../store/tables/flag.js"
import type { MessageRow, QueueRow } from "../store/tables/mail.js"
import type { Notes, ReadTransaction, Transaction } from "../store/transaction.js"
import type { Recipient } from "./draft.js"

// A member's unconfirmed mail, in the order in which it is handed over: by rank, then by age. A message lends its rank
// to its sender's earlier ones, so urgent mail goes before other senders' and never overtakes its own sender's.
// Passive mail is a lane of its own.

export interface Lane {
  recipient: number
  passive: Flag
}

export type PendingDelivery = QueueRow & { id: string }

function selectQueued({ db, team }: Builder, recipient: number) {
  return db
    .selectFrom("queue")
    .selectAll("queue")
    .select((eb) =>
      eb
        .selectFrom("messages")
        .select("id")
        .where("team", "=", team)
        .whereRef("seq", "=", "queue.message")
        .$asScalar()
        .as("id"),
    )
    .where("queue.team", "=", team)
    .where("queue.recipient", "=", recipient)
}

type Lending = Pick<QueueRow, "message" | "sender" | "passive" | "rank"> & { recipients: number[] }

const lendRank = query(({ db, team, each }, p: Lending) =>
  db
    .updateTable("queue")
    .set({ rank: p.rank })
    .where("team", "=", team)
    .where("recipient", "in", each(p.recipients))
    .where("sender", "=", p.sender)
    .where("passive", "=", p.passive)
    .where("rank", ">", p.rank)
    .where("message", "<", p.message),
)

/** For each member, the senders from whom nothing waits. */
const NOTHING_FROM: Notes<Map<number, Set<number>>> = { table: "queue", blank: () => new Map() }
const HELD: Notes<Map<number, PendingDelivery[]>> = { table: "queue", blank: () => new Map() }

export async function enqueue(tx: Transaction, message: MessageRow, recipients: readonly Recipient[]): Promise<void> {
  const { seq, sender, sent_at } = message
  const rank = priorityRank(message.priority as Priority)
  const rows = recipients.map(({ member, mode, note }) => ({
    recipient: member.id,
    message: seq,
    sender,
    wakes: asColumn(mode === "wake"),
    passive: asColumn(mode === "passive"),
    rank,
    size: message.content.length,
    sent_at,
    attempts: 0,
    failures: 0,
    holder: null,
    lease_until: null,
    note: note === undefined ? null : JSON.stringify(note),
  }))
  for (const passive of new Set(rows.map((row) => row.passive))) {
    const inLane = rows.filter((row) => row.passive === passive).map((row) => row.recipient)
    const lending = { recipients: inLane, message: seq, sender, passive, rank }
    await tx.runMerged(lendRank, lending, `${sender} ${passive} ${rank} ${inLane}`)
  }
  await tx.insert("queue", rows)
  for (const { recipient } of rows) {
    tx.notes(NOTHING_FROM).get(recipient)?.delete(sender)
    tx.notes(HELD).delete(recipient)
  }
  for (const row of rows) if (row.wakes) tx.toNotify.add(row.recipient)
}

/** What a reader may not have: these messages, and everything from these senders. */
export interface Barred {
  messages: number[]
  senders: number[]
}

function selectFree(builder: Builder, p: Lane & Barred) {
  return selectQueued(builder, p.recipient)
    .where("passive", "=", p.passive)
    .where("lease_until", "is", null)
    .where("message", "not in", builder.each(p.messages))
    .where("sender", "not in", builder.each(p.senders))
}

export const selectNext = query((builder, p: Lane & Barred & { limit: number }) =>
  selectFree(builder, p).orderBy("rank").orderBy("message").limit(p.limit),
)

export const selectAnyWake = query((builder, p: Lane & Barred) =>
  selectFree(builder, p).where("wakes", "=", 1).limit(1),
)

export const countFree = query((builder, p: Lane & Barred) =>
  selectFree(builder, p)
    .clearSelect()
    .select((eb) => eb.fn.countAll<number>().as("count")),
)

const selectHeld = query((builder, p: { recipient: number }) =>
  selectQueued(builder, p.recipient).where("lease_until", "is not", null).orderBy("lease_until"),
)

/** What this member's readers hold, the first lease to end first. */
export async function listLeased(tx: ReadTransaction, recipient: number): Promise<readonly PendingDelivery[]> {
  const noted = tx.notes(HELD)
  const held = noted.get(recipient) ?? (await tx.all(selectHeld, { recipient }))
  noted.set(recipient, held)
  return held
}

export const selectAfter = query((builder, p: Lane & { rank: number; message: number; limit: number }) =>
  selectQueued(builder, p.recipient)
    .where("passive", "=", p.passive)
    .where((eb) => eb(eb.refTuple("rank", "message"), ">", eb.tuple(p.rank, p.message)))
    .orderBy("rank")
    .orderBy("message")
    .limit(p.limit),
)

const selectById = query((builder, p: { recipient: number; id: string }) =>
  selectQueued(builder, p.recipient).where("message", "=", (eb) =>
    eb.selectFrom("messages").select("seq").where("team", "=", builder.team).where("id", "=", p.id),
  ),
)

export function findPending(tx: ReadTransaction, recipient: number, id: string): Promise<PendingDelivery | undefined> {
  return tx.first(selectById, { recipient, id })
}

const selectFrom = query((builder, p: { recipient: number; senders: number[]; except: number }) =>
  selectQueued(builder, p.recipient)
    .where("sender", "in", builder.each(p.senders))
    .where("passive", "=", 0)
    .where("lease_until", "is", null)
    .where("message", "!=", p.except)
    .limit(100),
)

/** Up to a hundred of the messages from these senders that wait to be handed over, the oldest first. */
export async function listQueuedFrom(
  tx: ReadTransaction,
  recipient: number,
  senders: number[],
  except = 0,
): Promise<PendingDelivery[]> {
  const silent = tx.notes(NOTHING_FROM).get(recipient) ?? new Set()
  if (senders.every((sender) => silent.has(sender))) return []
  const waiting = await tx.all(selectFrom, { recipient, senders, except })
  if (waiting.length === 0 && except === 0) tx.notes(NOTHING_FROM).set(recipient, new Set([...silent, ...senders]))
  return waiting.sort((a, b) => a.message - b.message)
}

const selectPressed = query(({ db, team, each }, p: { members: number[] }) =>
  db
    .selectFrom("members")
    .select("id")
    .where("team", "=", team)
    .where("id", "in", each(p.members))
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("queue")
          .select("message")
          .where("queue.team", "=", team)
          .whereRef("recipient", "=", "members.id")
          .where("passive", "=", 0)
          .where((eb) => eb("wakes", "=", 1).or("rank", "<", priorityRank("low"))),
      ),
    ),
)

/** Those of these members who have mail that is worth a word in the middle of a turn, held by a reader or not. */
export async function membersWithPressingMail(tx: ReadTransaction, members: number[]): Promise<Set<number>> {
  return new Set(members.length > 0 ? (await tx.all(selectPressed, { members })).map(({ id }) => id) : [])
}

type Holding = Pick<QueueRow, "recipient" | "message" | "attempts" | "failures" | "holder" | "lease_until">

export const updateHolding = query(({ db, team }, p: Holding) =>
  db
    .updateTable("queue")
    .set({ attempts: p.attempts, failures: p.failures, holder: p.holder, lease_until: p.lease_until })
    .where("team", "=", team)
    .where("recipient", "=", p.recipient)
    .where("message", "=", p.message),
)
