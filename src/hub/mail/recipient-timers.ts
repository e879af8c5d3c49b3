import { sql } from "kysely"
import { NO_BOUND, query } from "../store/query.js"
import type { TimerRow } from "../store/tables.js"
import type { TimerId } from "../store/timers.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"

/** For a recipient whose time to answer differs from the request's, because a pause or a stopped chain has held it. */
export const RECIPIENT_TIMER = "recipient_deadline"

// A timer's subject is one number, so it encodes both the request and the member.
const MEMBER_IDS = 2 ** 20

interface Range {
  from: number
  before: number
}

function isInRange(team: number, { from, before }: Range) {
  return sql<boolean>`team = ${team} and kind = ${RECIPIENT_TIMER} and subject >= ${from} and subject < ${before}`
}

const select = query(({ db, team }, p: Range) => db.selectFrom("timers").selectAll().where(isInRange(team, p)))

const remove = query(({ db, team }, p: Range) => db.deleteFrom("timers").where(isInRange(team, p)))

function rangeOf(request: number): Range {
  return { from: request * MEMBER_IDS, before: (request + 1) * MEMBER_IDS }
}

export function recipientTimer(request: number, member: number): TimerId {
  return { kind: RECIPIENT_TIMER, subject: request * MEMBER_IDS + member }
}

export function parseRecipientSubject(subject: number): { request: number; member: number } {
  return { request: Math.floor(subject / MEMBER_IDS), member: subject % MEMBER_IDS }
}

/** A request's recipient timers, by member. */
export async function recipientTimersOf(tx: ReadTransaction, request: number): Promise<Map<number, TimerRow>> {
  return new Map(
    (await tx.all(select, rangeOf(request))).map((timer) => [parseRecipientSubject(timer.subject).member, timer]),
  )
}

export async function requestsWithRecipientTimers(tx: ReadTransaction): Promise<Set<number>> {
  return new Set(
    (await tx.all(select, { from: 0, before: NO_BOUND })).map(({ subject }) => parseRecipientSubject(subject).request),
  )
}

export async function cancelRecipientTimers(tx: Transaction, request: number): Promise<void> {
  tx.timersChanged = true
  await tx.run(remove, rangeOf(request))
}
