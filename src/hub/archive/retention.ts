import { sql } from "kysely"
import { mailPruned } from "../../contract/events/archive.js"
import { settingsApplied } from "../../contract/events/team.js"
import { HOUR, MINUTE } from "../../core/duration.js"
import { removeKeysOfPruned } from "../store/call-keys.js"
import { nowForExpiry } from "../store/clock-jumps.js"
import { query } from "../store/query.js"
import { removeFromIndex } from "../store/search-index.js"
import { cancelTimer, dueTimeOf, setTimer } from "../store/timers.js"
import { type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import { dropUnusedSnapshots, filesOf } from "./snapshots.js"

// A pass begins every hour, and walks the old mail in steps. A step's timer has the place to go on from as its subject.
const PASS = { kind: "retention", subject: 0 }
const STEP_TIMER = "retention_step"
const KEYS = { kind: "retention_keys", subject: 0 }
const STEP = 500
const CAN_WAIT = { canWait: true }

/** Whether a message is unread or open. One that was set aside has never been read, and one that timed out is open. */
function isUnfinished(team: number, seq: string) {
  const message = sql.ref(seq)
  return sql`(
    exists (
      select 1 from deliveries left join queue
        on queue.team = deliveries.team and queue.recipient = deliveries.recipient and queue.message = deliveries.message
      where deliveries.team = ${team} and deliveries.message = ${message}
        and (queue.message is not null or outcome = 'set_aside')
    ) or exists (select 1 from requests where team = ${team} and message = ${message} and state in ('open', 'timed_out'))
  )`
}

const selectNext = query(({ db, team }, p: { after: number }) => {
  // What is still needed keeps the message that it passes on, and the router the posts that it is working with.
  const isNeeded = sql<number>`case when retain = 1 or ${isUnfinished(team, "messages.seq")}
    or exists (
      select 1 from messages passing where passing.team = ${team} and passing.ref_seq = messages.seq
        and (passing.retain = 1 or ${isUnfinished(team, "passing.seq")})
    )
    or exists (select 1 from routings where team = ${team} and message = messages.seq and ongoing = 1)
    or seq in (select message from lessons where team = ${team})
    then 1 else 0 end`
  return db
    .selectFrom("messages")
    .select(["seq", "sent_at", isNeeded.as("is_needed")])
    .where("team", "=", team)
    .where("seq", ">", p.after)
    .orderBy("seq")
    .limit(STEP)
})

const selectWithSnapshot = query(({ db, team, each }, p: { seqs: number[] }) =>
  db
    .selectFrom("messages")
    .select("content")
    .where("team", "=", team)
    .where("seq", "in", each(p.seqs))
    .where("content", "like", '%"snapshot":%'),
)

const removals = [
  query(({ db, team, each }, p: { seqs: number[] }) =>
    db.deleteFrom("messages").where("team", "=", team).where("seq", "in", each(p.seqs)),
  ),
  ...(["deliveries", "requests", "tags", "routings"] as const).map((table) =>
    query(({ db, team, each }, p: { seqs: number[] }) =>
      db.deleteFrom(table).where("team", "=", team).where("message", "in", each(p.seqs)),
    ),
  ),
]

async function pruneSome({ tx, settings }: WriteContext, after: number): Promise<void> {
  const { retention } = settings
  if (retention === null) return
  const cutOff = nowForExpiry(tx, retention) - retention
  // Mail that was sent while the clock was ahead is kept, and doesn't end the pass.
  const next = (await tx.all(selectNext, { after })).map((row) =>
    row.sent_at > tx.now ? { ...row, is_needed: 1 } : row,
  )
  const young = next.findIndex(({ sent_at }) => sent_at > cutOff && sent_at <= tx.now)
  const old = young < 0 ? next : next.slice(0, young)
  const last = old.at(-1)
  // A moment later, so that it is a transaction of its own.
  if (last && old.length === STEP) await setTimer(tx, { kind: STEP_TIMER, subject: last.seq }, tx.now + 1, CAN_WAIT)

  const ranges: [number, number][] = []
  for (const [index, { seq, is_needed }] of old.entries()) {
    const open = old[index - 1]?.is_needed === 0 && ranges.at(-1)
    if (is_needed) continue
    if (open) open[1] = seq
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
  // Each step puts this off, so the keys are gone through once.
  await setTimer(tx, KEYS, tx.now + MINUTE, CAN_WAIT)
}

export const retentionTimers: TimerHandlers = {
  async [PASS.kind](change) {
    const { tx, settings } = change
    if (settings.retention === null) return
    await setTimer(tx, PASS, tx.now + Math.min(HOUR, settings.retention), CAN_WAIT)
    await pruneSome(change, 0)
  },
  [STEP_TIMER]: pruneSome,
  [KEYS.kind]: ({ tx }) => removeKeysOfPruned(tx),
}

export const retentionReactions: Reaction[] = [
  reaction(settingsApplied, async ({ tx, settings }) => {
    if (settings.retention !== null) await setTimer(tx, PASS, tx.now, CAN_WAIT)
    else if ((await dueTimeOf(tx, PASS)) !== null) await cancelTimer(tx, PASS)
  }),
]
