import { HOUR } from "../../core/duration.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { UsageRow } from "../store/tables/usage.js"
import type { Transaction } from "../store/transaction.js"
import type { WriteContext } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import type { Teammate } from "../team/teammate.js"
import { activeTasksOf, requireTask } from "../work/tasks.js"
import { enterConversation } from "./conversations.js"
import type { ReportedSpending } from "./hosted-tokens.js"
import { addRow, addTokens, bucketAt, FOLDED, foldOldRows, GAP, MEMBER_TOTAL, NO_TOKENS, shareOf } from "./rows.js"

// A span is a stretch of one member's turn with the same tasks in hand. Spans are written as things happen, and tokens
// are added to them later, by the time of each request. So it doesn't matter how late a client's records are read.
//
//   turn ─────── claim t1 ─────── done t1 ─────── claim t2 ─────── done t2 ─────── end
//   │ t1                          │ t2                             │ t2, not held
//
// A span with no task in hand goes to the next task that is claimed in its turn, and until then to the last one.

/** The spans of a turn that has had more rows than this are forgotten, which at worst counts the turn again for a task. */
const MAX_ROWS_OF_TURN = 200

const selectLatestStarts = query(({ selectFrom }, p: { member: number }) =>
  selectFrom("usage")
    .selectAll()
    .where("member", "=", p.member)
    .where("span", ">", FOLDED)
    .where("part", "=", 0)
    .orderBy("span", "desc")
    .limit(MAX_ROWS_OF_TURN),
)

const selectLatest = query(({ selectFrom }, p: { member: number }) =>
  selectFrom("usage").select(["span", "at"]).where("member", "=", p.member).orderBy("span", "desc").limit(1),
)

const selectSpenders = query(({ selectFrom }, p: { task: number }) =>
  selectFrom("usage", "usage_by_task").select("member").distinct().where("task", "=", p.task),
)

type SpanKey = Pick<UsageRow, "member" | "span">

const selectTotals = query(({ selectFrom }, p: SpanKey) =>
  selectFrom("usage")
    .selectAll()
    .where("member", "=", p.member)
    .where("span", "=", p.span)
    .where("task", "=", MEMBER_TOTAL),
)

const removeShares = query(({ deleteFrom }, p: SpanKey) =>
  deleteFrom("usage").where("member", "=", p.member).where("span", "=", p.span).where("task", ">", MEMBER_TOTAL),
)

const closeGaps = query(({ updateTable }, p: SpanKey) =>
  updateTable("usage").set({ gap: GAP.none }).where("member", "=", p.member).where("span", ">=", p.span),
)

interface Turn {
  /** The member's own first row of the turn's first span, and of its latest. */
  first: UsageRow
  latest: UsageRow
  /** The tasks' first rows in all its spans. */
  shares: UsageRow[]
}

export async function beginTurn(change: WriteContext, member: number): Promise<void> {
  const { tx, roster, sessions } = change
  const { open } = roster.get(member).turns
  const session = open ? undefined : sessions.of(member)
  const conversation = session ? await enterConversation(change, session) : 0
  const by = open?.host && roster.get(member).declared?.run?.by
  const gap = by === "model" ? GAP.none : conversation || by === "acp" ? GAP.unread : GAP.unreported
  await openSpan(tx, { member, conversation, gap, turns: 1 }, await tasksInHand(tx, member))
}

/** Brings up to date the spans of all who have, or have had, the task. */
export async function followTask({ tx, roster }: WriteContext, number: number): Promise<void> {
  const { owner, state, finishedAt } = await requireTask(tx, number)
  const spenders = (await tx.all(selectSpenders, { task: number })).map(({ member }) => member)
  const isJustFinished = state === "checking" || (state !== "cancelled" && finishedAt === tx.now)
  for (const member of new Set([...spenders, ...(owner === null ? [] : [owner])])) {
    if (!isInTurn(roster.get(member))) continue
    const held = await tasksInHand(tx, member)
    // A task may be finished without ever being claimed.
    if (isJustFinished && held.length === 0 && !spenders.includes(member)) await hold(tx, member, [number])
    await hold(tx, member, held)
  }
}

/** The hub sees no turns of a bot, and no tokens. A task that one claims must not pass for free. */
export async function noteClaim({ tx, roster, sessions }: WriteContext, member: number, task: number): Promise<void> {
  const teammate = roster.get(member)
  const hasKnownTurns = isInTurn(teammate) || isHosted(teammate) || sessions.of(member)?.hasHadTurn
  if (!teammate.human && !hasKnownTurns) await openUnknownSpan(tx, member, [task])
}

/** Adds what one request of a hosted agent has cost, or its whole turn. */
export async function addHostedTokens({ tx }: WriteContext, member: number, spending: ReportedSpending) {
  const { tokens, isWholeTurn, isPartial } = spending
  const turn = await latestTurn(tx, member)
  if (!turn) return
  const { first, latest, shares } = turn
  if (isWholeTurn && tokens) await tx.run(closeGaps, first)
  const tasks = new Set(shares.filter(({ span }) => isWholeTurn || span === latest.span).map(({ task }) => task))
  const gap = tokens && !isPartial ? GAP.none : GAP.unreported
  await addTokens(tx, bucketAt(latest, tx.now), [...tasks], tokens ?? NO_TOKENS, gap)
}

function isInTurn({ human, turns }: Teammate): boolean {
  return !human && turns.latest?.ending === null
}

/** Has the rest of the member's turn count for these tasks. */
async function hold(tx: Transaction, member: number, tasks: number[]): Promise<void> {
  const turn = await latestTurn(tx, member)
  const before =
    turn?.shares.filter(({ span, held }) => held && span === turn.latest.span).map(({ task }) => task) ?? []
  if (before.length === tasks.length && before.every((task) => tasks.includes(task))) return
  // The turn began before usage was counted.
  if (!turn) return openUnknownSpan(tx, member, tasks)

  const counted = turn.shares.filter(({ turns }) => turns > 0).map(({ task }) => task)
  const { conversation, gap } = turn.latest
  const next = { member, conversation, gap: conversation ? GAP.unread : gap, turns: 0 }
  if (before.length === 0) await giveSpanTo(tx, turn.latest, tasks, counted)
  else await openSpan(tx, next, tasks.length > 0 ? tasks : before, counted, tasks.length > 0)
}

function openUnknownSpan(tx: Transaction, member: number, tasks: readonly number[]): Promise<void> {
  return openSpan(tx, { member, conversation: 0, gap: GAP.unreported, turns: 0 }, tasks, tasks)
}

/** `counted` are the tasks for which this turn has been counted already. */
async function openSpan(
  tx: Transaction,
  start: Pick<UsageRow, "member" | "conversation" | "gap" | "turns">,
  tasks: readonly number[],
  counted: readonly number[] = [],
  isHeld = true,
): Promise<void> {
  const last = await tx.first(selectLatest, start)
  if (last && Math.floor(last.at / HOUR) !== Math.floor(tx.now / HOUR)) await foldOldRows(tx)
  const row = { ...start, ...NO_TOKENS, span: (last?.span ?? FOLDED) + 1, part: 0, at: tx.now }
  await addRow(tx, { ...row, task: MEMBER_TOTAL, held: 0 })
  for (const task of tasks)
    await addRow(tx, { ...row, task, held: asColumn(isHeld), turns: counted.includes(task) ? 0 : 1 })
}

async function giveSpanTo(tx: Transaction, span: SpanKey, tasks: readonly number[], counted: readonly number[]) {
  await tx.run(removeShares, span)
  for (const whole of await tx.all(selectTotals, span))
    for (const [index, task] of tasks.entries()) {
      const turns = whole.part > 0 || counted.includes(task) ? 0 : 1
      await addRow(tx, { ...whole, ...shareOf(whole, index, tasks.length), task, held: 1, turns })
    }
}

async function latestTurn(tx: Transaction, member: number): Promise<Turn | undefined> {
  const rows = await tx.all(selectLatestStarts, { member })
  const wholes = rows.filter(({ task }) => task === MEMBER_TOTAL)
  const [latest] = wholes
  if (!latest) return undefined
  const first = wholes.find(({ turns }) => turns > 0) ?? latest
  return { first, latest, shares: rows.filter(({ task, span }) => task !== MEMBER_TOTAL && span >= first.span) }
}

async function tasksInHand(tx: Transaction, member: number): Promise<number[]> {
  return (await activeTasksOf(tx, member)).map(({ number }) => number)
}
