import { sql } from "kysely"
import type { Tokens } from "../../contract/usage.js"
import { type Builder, NO_BOUND, query } from "../store/query.js"
import type { UsageRow } from "../store/tables/usage.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Spending } from "./count-once.js"
import { addTokens, type Bucket, bucketAt, GAP, MEMBER_TOTAL, mapTokens, NO_TOKENS } from "./rows.js"

// Adds a conversation's requests to the spans in which they were made, whichever member had the conversation then.

const INDEX = "usage_by_conversation"

type Until = { conversation: number; at: number }

function lastStart({ selectFrom }: Builder, p: Until) {
  return selectFrom("usage", INDEX)
    .select(sql<number>`coalesce(max(at), 0)`.as("at"))
    .where("conversation", "=", p.conversation)
    .where("at", "<=", p.at)
}

const selectFromLastStart = query((builder, p: Until) =>
  builder
    .selectFrom("usage", INDEX)
    .selectAll()
    .where("conversation", "=", p.conversation)
    .where("at", ">=", lastStart(builder, p))
    .orderBy("at")
    .orderBy("span")
    .orderBy("task"),
)

const selectUnread = query(({ selectFrom }, p: Until) =>
  selectFrom("usage", INDEX)
    .select("span")
    .where("conversation", "=", p.conversation)
    .where("at", "<=", p.at)
    .where("gap", "=", GAP.unread)
    .limit(1),
)

const setRead = query(({ updateTable }, p: Until) =>
  updateTable("usage", INDEX)
    .set({ gap: GAP.none })
    .where("conversation", "=", p.conversation)
    .where("at", "<=", p.at)
    .where("gap", "=", GAP.unread),
)

const setLastUnread = query((builder, p: Until) =>
  builder
    .updateTable("usage", INDEX)
    .set({ gap: GAP.unread })
    .where("conversation", "=", p.conversation)
    .where("at", ">=", lastStart(builder, p))
    .where("gap", "=", GAP.none),
)

export async function hasUnreadSpans(tx: ReadTransaction, conversation: number, at: number): Promise<boolean> {
  return (await tx.first(selectUnread, { conversation, at })) !== undefined
}

export function markRead(tx: Transaction, conversation: number, at: number): Promise<void> {
  return tx.run(setRead, { conversation, at })
}

export function markUnread(tx: Transaction, conversation: number): Promise<void> {
  return tx.run(setLastUnread, { conversation, at: NO_BOUND })
}

/** `added` is oldest first. */
export async function addSpending(tx: Transaction, conversation: number, added: readonly Spending[]): Promise<void> {
  if (!added[0]) return
  const starts = groupShares(await tx.all(selectFromLastStart, { conversation, at: added[0].at }))
  const sums = new Map<string, { bucket: Bucket; tasks: number[]; tokens: Tokens; gap: number }>()
  let index = 0
  for (const { at, tokens } of added) {
    while ((starts[index + 1]?.row.at ?? NO_BOUND) <= at) index++
    const start = starts[index]
    if (!start) return
    const bucket = bucketAt(start.row, Math.min(at, tx.now))
    const key = `${bucket.member} ${bucket.span} ${bucket.part}`
    const sum = sums.get(key) ?? { bucket, tasks: start.tasks, tokens: NO_TOKENS, gap: GAP.none }
    const more = tokens && { tokens: mapTokens((kind) => sum.tokens[kind] + tokens[kind]) }
    sums.set(key, { ...sum, ...(more ?? { gap: GAP.unreported }) })
  }
  for (const { bucket, tasks, tokens, gap } of sums.values()) await addTokens(tx, bucket, tasks, tokens, gap)
}

/** The members' own rows, each with the tasks that share it. */
function groupShares(rows: readonly UsageRow[]): { row: UsageRow; tasks: number[] }[] {
  const groups = new Map<string, { row: UsageRow; tasks: number[] }>()
  for (const row of rows) {
    const key = `${row.member} ${row.span} ${row.part}`
    if (row.task === MEMBER_TOTAL) groups.set(key, { row, tasks: [] })
    else groups.get(key)?.tasks.push(row.task)
  }
  return [...groups.values()]
}
