import { query } from "../store/query.js"
import {
  cancelTimer,
  dueTimeOf,
  findTimer,
  setTimer,
  setTimerSuspended,
  type TimerId,
  timeLeft,
} from "../store/timers.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { deliveriesOf, type StoredDelivery } from "./deliveries.js"
import { DEADLINE_TIMER } from "./messages.js"
import { cancelRecipientTimers, recipientTimer, recipientTimersOf } from "./recipient-timers.js"

interface OpenRequest {
  message: number
  asker: number
}

const selectOpen = query(({ db, team }) =>
  db
    .selectFrom("requests")
    .select(["message", "asker"])
    .where("team", "=", team)
    .where("state", "=", "open")
    .orderBy("message"),
)

const selectHeld = query(({ db, team }) =>
  db
    .selectFrom("timers")
    .innerJoin("requests", (on) => on.on("requests.team", "=", team).onRef("requests.message", "=", "timers.subject"))
    .select(["message", "asker"])
    .where("timers.team", "=", team)
    .where("kind", "=", DEADLINE_TIMER)
    .where("due", "is", null),
)

export function openRequests(tx: ReadTransaction): Promise<OpenRequest[]> {
  return tx.all(selectOpen)
}

/** The open requests whose deadline stands still. */
export function suspendedRequests(tx: ReadTransaction): Promise<OpenRequest[]> {
  return tx.all(selectHeld)
}

/** Those who were asked, and have neither answered nor retired. */
export function pendingResponders({ roster }: Context, deliveries: readonly StoredDelivery[]): Teammate[] {
  return deliveries
    .filter(({ copied, state }) => !copied && state !== "answered")
    .map(({ recipient }) => roster.get(recipient))
    .filter(({ retired }) => !retired)
}

function timerOf(request: number): TimerId {
  return { kind: DEADLINE_TIMER, subject: request }
}

/**
 * A deadline that was given is a time on the wall clock. The default one counts only time in which the hub ran, and
 * people get none. Returns it, or null if there is none or a pause holds it.
 */
export async function startDeadline(
  context: WriteContext,
  request: number,
  {
    asker,
    asked,
    given,
    isInStoppedChain = false,
  }: { asker: Teammate; asked: readonly Teammate[]; given: number | null; isInStoppedChain?: boolean },
): Promise<number | null> {
  const { tx, settings } = context
  if (given === null && asked.length > 0 && asked.every(({ human }) => human)) return null
  const due = asked.length === 0 ? tx.now : (given ?? tx.now + settings.timing.reply)
  await setTimer(tx, timerOf(request), due, { wakingTime: given === null })
  if (!isInStoppedChain && !asker.paused && !asked.some(({ paused }) => paused)) return due
  await rescheduleDeadline(context, { message: request, asker: asker.id })
  return dueTimeOf(tx, timerOf(request))
}

/** Returns when it would have been. */
export async function stopDeadline(tx: Transaction, request: number): Promise<number | null> {
  const due = await dueTimeOf(tx, timerOf(request))
  await cancelTimer(tx, timerOf(request))
  return due
}

/**
 * A recipient's time stands still while it or the asker is paused, or its copy is in a stopped chain. The request's
 * timer is that of whoever is due first, and a recipient whose time differs from that has a timer of its own.
 */
export async function rescheduleDeadline(context: WriteContext, { message, asker }: OpenRequest): Promise<void> {
  const { tx, roster } = context
  const [shared, own] = [await findTimer(tx, timerOf(message)), await recipientTimersOf(tx, message)]
  const deliveries = await deliveriesOf(tx, message)
  const inStoppedChain = new Set(deliveries.filter((one) => one.isInStoppedChain).map(({ recipient }) => recipient))
  const { paused: isAskerPaused, retired: isAskerGone } = roster.get(asker)
  const owing = (isAskerGone ? [] : pendingResponders(context, deliveries)).flatMap(({ id, paused, human }) => {
    const timer = own.get(id) ?? shared
    const isHeld = isAskerPaused || paused || inStoppedChain.has(id)
    return timer ? [{ id, human, isHeld, left: timeLeft(timer, tx.now), wakingTime: timer.waking_time === 1 }] : []
  })
  if (own.size > 0) await cancelRecipientTimers(tx, message)
  if (owing.length === 0) return shared && setTimerSuspended(tx, timerOf(message), isAskerPaused)

  // People have no default deadline, so they keep none running for agents that are held.
  const agents = owing.filter(({ human, wakingTime }) => !human || !wakingTime)
  const counted = agents.length > 0 ? agents : owing
  const [first] = counted.toSorted((a, b) => Number(a.isHeld) - Number(b.isHeld) || a.left - b.left)
  if (shared && first) await runOrHold(tx, timerOf(message), first)
  for (const one of counted) {
    const isShared = shared && one.left === first?.left && one.isHeld === first.isHeld
    if (!isShared) await runOrHold(tx, recipientTimer(message, one.id), one)
  }
}

async function runOrHold(
  tx: Transaction,
  id: TimerId,
  { left, wakingTime, isHeld }: { left: number; wakingTime: boolean; isHeld: boolean },
): Promise<void> {
  await setTimer(tx, id, tx.now + left, { wakingTime })
  if (isHeld) await setTimerSuspended(tx, id, true)
}
