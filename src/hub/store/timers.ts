import { sql } from "kysely"
import type { ClockJump } from "./clock-jumps.js"
import { NO_BOUND, query } from "./query.js"
import { asColumn, type Flag } from "./tables/flag.js"
import type { TeamRow, TimerRow } from "./tables.js"
import type { ReadTransaction, Transaction } from "./transaction.js"

// Time is data. Deadlines and leases are rows, read against an injected clock, so they outlast a restart. scheduler.ts
// fires them. A timer in `wakingTime` counts only the time in which a hub runs, and one that `canWait` keeps no idle hub
// running. When the clock is set back, the store moves the timers, and archive/stored-times.ts all other stored times.

/** There is at most one timer for each kind and subject. */
export interface TimerId {
  kind: string
  subject: number
}

type Setting = TimerId & { due: number; now: number; waking_time: Flag; can_wait: Flag; keepsDueUpTo: number }

const upsert = query(({ db, team }, p: Setting) => {
  const columns = { due: p.due, remaining: null, waking_time: p.waking_time, can_wait: p.can_wait, set_at: p.now }
  return db
    .insertInto("timers")
    .values({ team, kind: p.kind, subject: p.subject, ...columns })
    .onConflict((conflict) =>
      conflict
        .columns(["team", "kind", "subject"])
        .doUpdateSet(columns)
        .where((eb) => eb("timers.due", "is", null).or("timers.due", ">", p.keepsDueUpTo)),
    )
})

function isTimer(team: number, { kind, subject }: TimerId) {
  return sql<boolean>`team = ${team} and kind = ${kind} and subject = ${subject}`
}

const remove = query(({ db, team }, p: TimerId) => db.deleteFrom("timers").where(isTimer(team, p)))

const suspend = query(({ db, team }, p: TimerId & { now: number }) =>
  db
    .updateTable("timers")
    .set((eb) => ({ remaining: eb("due", "-", p.now), due: null }))
    .where(isTimer(team, p))
    .where("due", "is not", null),
)

const restart = query(({ db, team }, p: TimerId & { now: number }) =>
  db
    .updateTable("timers")
    .set((eb) => ({ due: eb("remaining", "+", p.now), remaining: null, set_at: p.now }))
    .where(isTimer(team, p))
    .where("due", "is", null),
)

const postpone = query(({ updateTable }, p: { by: number }) =>
  updateTable("timers")
    .set((eb) => ({ due: eb("due", "+", p.by) }))
    .where("waking_time", "=", 1),
)

const moveSetAfter = query(({ updateTable }, p: { by: number; after: number }) =>
  updateTable("timers")
    .set((eb) => ({ due: eb("due", "+", p.by), set_at: eb("set_at", "+", p.by) }))
    .where("waking_time", "=", 0)
    .where("set_at", ">", p.after),
)

const firstDue = query(({ selectFrom }, p: { now: number }) =>
  selectFrom("timers").selectAll().where("due", "<=", p.now).orderBy("due").orderBy("subject").limit(1),
)

const selectOne = query(({ db, team }, p: TimerId) => db.selectFrom("timers").selectAll().where(isTimer(team, p)))

const earliest = query(({ selectFrom, db }) => {
  const running = selectFrom("timers").select(sql<number | null>`min(due)`.as("due"))
  return db.selectNoFrom([
    running.as("any"),
    running.where("waking_time", "=", 1).as("inWakingTime"),
    running.where("can_wait", "=", 0).as("binding"),
  ])
})

export async function setTimer(
  tx: Transaction,
  id: TimerId,
  due: number,
  { wakingTime = false, canWait = false } = {},
): Promise<void> {
  tx.timersChanged = true
  const flags = { waking_time: asColumn(wakingTime), can_wait: asColumn(canWait) }
  await tx.run(upsert, { ...id, due, now: tx.now, ...flags, keepsDueUpTo: -NO_BOUND })
}

/** Leaves a timer that is due earlier as it is. Unlike after `setTimer`, the next alarm is known without a query. */
export async function setTimerNoLaterThan(tx: Transaction, id: TimerId, due: number): Promise<void> {
  tx.newTimerDue = Math.min(tx.newTimerDue, due)
  await tx.run(upsert, { ...id, due, now: tx.now, waking_time: 0, can_wait: 0, keepsDueUpTo: due })
}

export async function cancelTimer(tx: Transaction, id: TimerId): Promise<void> {
  tx.timersChanged = true
  await tx.run(remove, id)
}

/** A suspended timer keeps the time that it has left. */
export async function setTimerSuspended(tx: Transaction, id: TimerId, suspended: boolean): Promise<void> {
  tx.timersChanged = true
  await tx.run(suspended ? suspend : restart, { ...id, now: tx.now })
}

export async function postponeWakingTimers(tx: Transaction, by: number): Promise<void> {
  tx.timersChanged = true
  await tx.run(postpone, { by })
}

/** Timers that count only the hub's running time are postponed over any gap ahead anyway, so here they only move back. */
export async function moveTimers(tx: Transaction, { by, isReturn }: ClockJump): Promise<void> {
  tx.timersChanged = true
  await tx.run(moveSetAfter, { by, after: isReturn ? tx.now : -NO_BOUND })
  if (by < 0) await tx.run(postpone, { by })
}

export function findTimer(tx: ReadTransaction, id: TimerId): Promise<TimerRow | undefined> {
  return tx.first(selectOne, id)
}

export function timeLeft({ due, remaining }: TimerRow, now: number): number {
  return due === null ? (remaining ?? 0) : due - now
}

export async function dueTimeOf(tx: ReadTransaction, id: TimerId): Promise<number | null> {
  return (await findTimer(tx, id))?.due ?? null
}

export function nextDueTimer(tx: ReadTransaction): Promise<TimerRow | undefined> {
  return tx.first(firstDue, { now: tx.now })
}

export interface Alarm {
  nextAlarm: number | null
  hasWorkAhead: boolean
}

export interface EarliestTimers {
  any: number | null
  /** The earliest of the timers that count only the hub's running time. */
  inWakingTime: number | null
  /** The earliest of the timers that keep a hub running. */
  binding: number | null
}

/** When the hub next has something to do by itself, and whether any of that must happen on time. */
export function alarmOf({ any, binding }: EarliestTimers, { expected_by }: TeamRow): Alarm {
  return { nextAlarm: any === null ? null : Math.min(any, expected_by ?? any), hasWorkAhead: binding !== null }
}

export async function earliestTimers(tx: ReadTransaction): Promise<EarliestTimers> {
  return (await tx.first(earliest)) as EarliestTimers
}

/** The earliest timers at the end of `tx`, given those at its start. */
export async function updateEarliestTimers(
  tx: Transaction,
  before: EarliestTimers | undefined,
): Promise<EarliestTimers> {
  if (tx.timersChanged || !before) return earliestTimers(tx)
  const due = tx.newTimerDue
  if (due === NO_BOUND) return before
  return { ...before, any: Math.min(before.any ?? due, due), binding: Math.min(before.binding ?? due, due) }
}
