import { sql } from "kysely"
import type { Tokens } from "../../contract/usage.js"
import { DAY, HOUR, MINUTE } from "../../core/duration.js"
import { nowForExpiry } from "../store/clock-jumps.js"
import { query } from "../store/query.js"
import type { UsageRow } from "../store/tables/usage.js"
import type { Transaction } from "../store/transaction.js"

/** Whether a row's counts lack something: the client's records have yet to be read, or don't have it. */
export const GAP = { none: 0, unread: 1, unreported: 2 }
/** In the column `task`: the row has all that the member spent, and not one task's share. */
export const MEMBER_TOTAL = 0
/** In the column `span`: the row is the sum of an hour's old rows. spans.ts explains spans. */
export const FOLDED = 0
export const NO_TOKENS: Tokens = { input: 0, cached: 0, output: 0 }

const KINDS = ["input", "cached", "output"] as const
const KEEP_MINUTES_FOR = 2 * DAY

/** One minute of one of a member's spans. */
export type Bucket = Pick<UsageRow, "member" | "span" | "part" | "at" | "conversation">

const plus = (column: string) => sql<number>`${sql.ref(`usage.${column}`)} + ${sql.ref(`excluded.${column}`)}`

const upsert = query(({ db, team }, p: UsageRow) =>
  db
    .insertInto("usage")
    .values({
      team,
      member: p.member,
      span: p.span,
      part: p.part,
      task: p.task,
      at: p.at,
      conversation: p.conversation,
      held: p.held,
      turns: p.turns,
      input: p.input,
      cached: p.cached,
      output: p.output,
      gap: p.gap,
    })
    .onConflict((conflict) =>
      conflict.columns(["team", "member", "span", "part", "task"]).doUpdateSet({
        turns: plus("turns"),
        input: plus("input"),
        cached: plus("cached"),
        output: plus("output"),
        gap: sql`case when excluded.gap > usage.gap then excluded.gap else usage.gap end`,
      }),
    ),
)

const sumOf = (column: string) => sql<number>`cast(sum(${sql.ref(column)}) as bigint)`.as(column)
export const TOTALS = [...["turns", ...KINDS].map(sumOf), sql<number>`max(gap)`.as("gap")]
export type Totals = Tokens & Pick<UsageRow, "turns" | "gap">

const hour = sql<number>`at / ${sql.lit(HOUR)}`

/** A conversation that may still be read keeps its rows from the last one that its requests can fall into. */
const isOld = (
  team: number,
  before: number,
) => sql<boolean>`span > ${sql.lit(FOLDED)} and at < ${before} and not exists (
  select 1 from conversations where team = ${team} and id = usage.conversation and finished = 0 and not exists (
    select 1 from usage later
    where later.team = ${team} and later.conversation = usage.conversation
      and later.at > usage.at and later.at <= conversations.counted_until
  )
)`

const selectOld = query(({ selectFrom, team }, p: { before: number }) =>
  selectFrom("usage")
    .select(["member", "task", hour.as("part"), ...TOTALS])
    .where(isOld(team, p.before))
    .groupBy(["member", "task", hour])
    .$castTo<Totals & Pick<UsageRow, "member" | "task" | "part">>(),
)

const removeOld = query(({ deleteFrom, team }, p: { before: number }) =>
  deleteFrom("usage").where(isOld(team, p.before)),
)

export function addRow(tx: Transaction, row: UsageRow): Promise<void> {
  return tx.run(upsert, row)
}

/** Adds to the member's whole, and shares the same among the tasks. */
export async function addTokens(
  tx: Transaction,
  bucket: Bucket,
  tasks: readonly number[],
  tokens: Tokens,
  gap: number,
) {
  const row = { ...bucket, held: 0, turns: 0, gap } as const
  await addRow(tx, { ...row, task: MEMBER_TOTAL, ...tokens })
  for (const [index, task] of tasks.entries())
    await addRow(tx, { ...row, task, ...shareOf(tokens, index, tasks.length) })
}

/** Even shares in whole numbers, which add up to the tokens. */
export function shareOf(tokens: Tokens, index: number, shares: number): Tokens {
  return mapTokens((kind) => Math.floor((tokens[kind] + index) / shares))
}

export function mapTokens(count: (kind: keyof Tokens) => number): Tokens {
  return { input: count("input"), cached: count("cached"), output: count("output") }
}

/** The minute of a span into which a time falls. `start` is any row of the span from before that time. */
export function bucketAt(start: Bucket, at: number): Bucket {
  const { member, span, conversation } = start
  const minutes = Math.max(0, Math.floor((at - start.at) / MINUTE))
  return { member, span, conversation, part: start.part + minutes, at: start.at + minutes * MINUTE }
}

/** Keeps the table small: old rows become one for each hour, member and task. */
export async function foldOldRows(tx: Transaction): Promise<void> {
  const before = nowForExpiry(tx) - KEEP_MINUTES_FOR
  const old = await tx.all(selectOld, { before })
  if (old.length > 0) await tx.run(removeOld, { before })
  for (const row of old) await addRow(tx, { ...row, span: FOLDED, at: row.part * HOUR, conversation: 0, held: 0 })
}
