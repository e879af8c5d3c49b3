import { sql } from "kysely"
import { mailPruned } from "../../contract/events/archive.js"
import { settingsApplied } from "../../contract/events/team.js"
import { HOUR, MINUTE } from "../../core/duration.js"
import { nowForExpiry } from "../store/clock-jumps.js"
import { removeKeysOfPruned } from "../store/kept-results.js"
import { query } from "../store/query.js"
import { removeFromIndex } from "../store/search-index.js"
import { cancelTimer, dueTimeOf, setTimer } from "../store/timers.js"
import { type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import { printedWordsReactions, printedWordsTimers } from "./printed-words.js"
import { dropUnusedSnapshots, filesOf } from "./snapshots.js"

// Retention deletes old, finished mail. A pass starts every hour, and goes through the messages in batches of one
// transaction each. A timer starts the next batch, and its subject is the message to continue after.
const PASS_TIMER = { kind: "retention", subject: 0 }
const BATCH_TIMER = "retention_step"
const KEYS_TIMER = { kind: "retention_keys", subject: 0 }
const BATCH_SIZE = 500
const CAN_WAIT = { canWait: true }

/** SQL for whether a message is unread or unanswered. That includes one that was set aside or has timed out. */
function isUnfinished(team: number, seq: string) {
  const message = sql.ref(seq)
  return sql`(
    exists (
      select 1 from deliveries where team = ${team} and message = ${message} and (pending > 0 or outcome = 'set_aside')
    ) or exists (select 1 from requests where team = ${team} and message = ${message} and state in ('open', 'timed_out'))
  )`
}

const selectNext = query(({ selectFrom, team }, p: { after: number }) => {
  // Also kept: a message that a kept one refers to, a post that is being routed, and a post that a lesson replays.
  const isNeeded = sql<number>`case when retain = 1 or ${isUnfinished(team, "messages.seq")}
    or exists (
      select 1 from messages passing where passing.team = ${team} and passing.ref_seq = messages.seq
        and (passing.retain = 1 or ${isUnfinished(team, "passing.seq")})
    )
    or exists (select 1 from routings where team = ${team} and message = messages.seq and ongoing = 1)
    or seq in (select message from lessons where team = ${team})
    then 1 else 0 end`
  return selectFrom("messages")
    .select(["seq", "sent_at", isNeeded.as("is_needed")])
    .where("seq", ">", p.after)
    .orderBy("seq")
    .limit(BATCH_SIZE)
})

const selectWithSnapshot = query(({ selectFrom, each }, p: { seqs: number[] }) =>
  selectFrom("messages").select("content").where("seq", "in", each(p.seqs)).where("content", "like", '%"snapshot":%'),
)

const removals = [
  query(({ deleteFrom, each }, p: { seqs: number[] }) => deleteFrom("messages").where("seq", "in", each(p.seqs))),
  ...(["deliveries", "requests", "tags", "routings"] as const).map((table) =>
    query(({ deleteFrom, each }, p: { seqs: number[] }) => deleteFrom(table).where("message", "in", each(p.seqs))),
  ),
]

async function pruneBatch({ tx, settings }: WriteContext, after: number): Promise<void> {
  const { retention } = settings
  if (retention === null) return
  const cutOff = nowForExpiry(tx, retention) - retention
  // Mail that was sent while the clock was ahead is kept, and doesn't end the pass.
  const next = (await tx.all(selectNext, { after })).map((row) =>
    row.sent_at > tx.now ? { ...row, is_needed: 1 } : row,
  )
  const firstRecent = next.findIndex(({ sent_at }) => sent_at > cutOff && sent_at <= tx.now)
  const old = firstRecent < 0 ? next : next.slice(0, firstRecent)
  const last = old.at(-1)
  // The next batch is due a millisecond later, so that it gets its own transaction.
  if (last && old.length === BATCH_SIZE)
    await setTimer(tx, { kind: BATCH_TIMER, subject: last.seq }, tx.now + 1, CAN_WAIT)

  const ranges: [number, number][] = []
  for (const [index, { seq, is_needed }] of old.entries()) {
    if (is_needed) continue
    const adjoining = old[index - 1]?.is_needed === 0 && ranges.at(-1)
    if (adjoining) adjoining[1] = seq
    else ranges.push([seq, seq])
  }
  const seqs = old.filter(({ is_needed }) => !is_needed).map(({ seq }) => seq)
  if (seqs.length === 0) return
  const withFiles = await tx.all(selectWithSnapshot, { seqs })
  for (const removal of removals) await tx.run(removal, { seqs })
  await removeFromIndex(tx, seqs)
  await dropUnusedSnapshots(tx, filesOf(withFiles))
  tx.team.pruned_seq = Math.max(tx.team.pruned_seq, ...seqs)
  tx.emit(mailPruned, {}, { count: seqs.length, ranges })
  // Each batch postpones this timer, so the keys are cleaned up once, after the last batch.
  await setTimer(tx, KEYS_TIMER, tx.now + MINUTE, CAN_WAIT)
}

export const retentionTimers: TimerHandlers = {
  async [PASS_TIMER.kind](context) {
    const { tx, settings } = context
    if (settings.retention === null) return
    await setTimer(tx, PASS_TIMER, tx.now + Math.min(HOUR, settings.retention), CAN_WAIT)
    await pruneBatch(context, 0)
  },
  ...printedWordsTimers,
  [BATCH_TIMER]: pruneBatch,
  [KEYS_TIMER.kind]: ({ tx }) => removeKeysOfPruned(tx),
}

export const retentionReactions: Reaction[] = [
  ...printedWordsReactions,
  reaction(settingsApplied, async ({ tx, settings }) => {
    if (settings.retention !== null) await setTimer(tx, PASS_TIMER, tx.now, CAN_WAIT)
    else if ((await dueTimeOf(tx, PASS_TIMER)) !== null) await cancelTimer(tx, PASS_TIMER)
  }),
]
