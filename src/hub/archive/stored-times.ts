import { sql } from "kysely"
import { settingsApplied } from "../../contract/events/team.js"
import { conditionOf, updateCondition } from "../character/condition.js"
import type { ClockJump } from "../store/clock-jumps.js"
import { query } from "../store/query.js"
import type { Rows } from "../store/tables.js"
import type { Transaction } from "../store/transaction.js"
import type { WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { moveTurnTimes } from "../team/turn-state.js"
import { unfinishedTasks, updateTask } from "../work/tasks.js"

// When the system clock is set back, every stored time that something waits for or counts from is shifted with it.
// The store shifts its own timers. Records of what happened, such as the time of a message, stay as they were written.

/** Shifts the columns of the rows whose first column is later than `after`. */
function moving<Table extends keyof Rows>(table: Table, ...columns: (keyof Rows[Table] & string)[]) {
  return query(({ db, team }, p: { by: number; after: number }) => {
    const moved = sql.join(columns.map((column) => sql`${sql.ref(column)} = ${sql.ref(column)} + ${p.by}`))
    const where = sql`team = ${team} and ${sql.ref(columns[0] ?? "")} > ${p.after}`
    return { compile: () => sql`update ${sql.table(table)} set ${moved} where ${where}`.compile(db) }
  })
}

/** Near times are in the past or just ahead when they are stored. Far times may be hours or days ahead. */
const NEAR_TIMES = [
  moving("deliveries", "lease_until"),
  moving("tokens", "created_at", "expires_at"),
  moving("webhook_calls", "due"),
  moving("usage", "at"),
  moving("conversations", "counted_until"),
  moving("conversations", "closed_at"),
]
const FAR_TIMES = [moving("reservations", "expires_at"), moving("requests", "given_deadline")]

export async function shiftStoredTimes(
  tx: Transaction,
  { by, isReturn }: ClockJump,
  withContext: (work: (context: WriteContext) => Promise<void>) => Promise<void>,
): Promise<void> {
  // If the clock returns from a jump ahead, only times that were stored during the jump move. A far time is taken to be
  // one of those if it is nearer to the wrong clock than to the right one.
  const [near, far] = isReturn ? [tx.now, Math.round(tx.now - by / 2)] : [0, 0]
  for (const move of NEAR_TIMES) await tx.run(move, { by, after: near })
  for (const move of FAR_TIMES) await tx.run(move, { by, after: far })
  tx.invalidateCaches()

  const mover =
    (after: number) =>
    <Time extends number | null>(time: Time) =>
      (time !== null && time > after ? time + by : time) as Time
  const move = { near: mover(near), far: mover(far) }
  await withContext(async (context) => {
    for (const member of context.roster.all) await moveMember(context, member, move)
    await moveSessions(context, move)
    await moveTasks(context, move)
    // This reschedules whatever goes by the calendar, such as the standup.
    tx.emit(settingsApplied, {}, {})
  })
}

type Move = Record<"near" | "far", <Time extends number | null>(time: Time) => Time>

async function moveMember(
  { tx, roster, lastSeen }: WriteContext,
  member: Teammate,
  { near, far }: Move,
): Promise<void> {
  const { id, seenAt, leftAt, rest, report, hosting, stall } = member
  await roster.save(tx, {
    ...member,
    seenAt: near(seenAt),
    leftAt: near(leftAt),
    rest: rest && { ...rest, since: near(rest.since), until: far(rest.until) },
    report: { ...report, headroomUntil: far(report.headroomUntil) },
    hosting: hosting && { ...hosting, idleSince: near(hosting.idleSince) },
    turns: moveTurnTimes(member.turns, { near, far }),
    stall: stall && {
      ...stall,
      since: near(stall.since),
      report: stall.report && { ...stall.report, at: near(stall.report.at) },
    },
  })

  const { at, lastTimes } = await conditionOf(tx, id)
  const cooldowns = Object.fromEntries(Object.entries(lastTimes).map(([what, time]) => [what, near(time)]))
  if (at > 0) await updateCondition(tx, id, { at: near(at), lastTimes: cooldowns })

  // Last-seen times are in memory, so they are checked first: a transaction that is rerun must not shift them twice.
  const { sighting, idleSince } = lastSeen.onThisHub(id)
  if (sighting && sighting.at > tx.now) lastSeen.record(id, Math.min(near(sighting.at), tx.now), sighting)
  if (idleSince !== undefined && idleSince > tx.now) {
    lastSeen.markBusy(id)
    lastSeen.markIdle(id, Math.min(near(idleSince), tx.now))
  }
}

async function moveSessions({ tx, sessions }: WriteContext, { near, far }: Move): Promise<void> {
  for (const session of sessions.all) {
    const { seenAt, since, openedAt, retrying, wake, remote, heldDialogs } = session
    await sessions.update(tx, session, {
      seenAt: near(seenAt),
      since: near(since),
      openedAt: near(openedAt),
      retrying: retrying && { ...retrying, since: near(retrying.since), until: far(retrying.until) },
      heldDialogs: heldDialogs?.map((dialog) => ({ ...dialog, since: near(dialog.since) })),
      wake: wake && { ...wake, at: near(wake.at) },
      remote: remote && { ...remote, aliveUntil: near(remote.aliveUntil) },
    })
  }
}

async function moveTasks({ tx }: WriteContext, { near }: Move): Promise<void> {
  for (const task of await unfinishedTasks(tx)) {
    const { readySince, assignment, nudge } = task
    await updateTask(tx, task, {
      readySince: near(readySince),
      assignment: assignment && { ...assignment, at: near(assignment.at) },
      nudge: nudge && { ...nudge, at: near(nudge.at) },
    })
  }
}
