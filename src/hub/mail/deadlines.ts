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
import { isDown } from "../team/launch-state.js"
import type { Teammate } from "../team/teammate.js"
import { deliveriesOf, type StoredDelivery } from "./deliveries.js"
import { DEADLINE_TIMER } from "./messages.js"
import { cancelRecipientTimers, recipientTimer, recipientTimersOf } from "./recipient-timers.js"

// An open request has one deadline timer. A recipient's clock is suspended while it or the asker is paused, or while its
// copy is in a stopped chain. Clocks can so drift apart: the request's timer follows whoever is due first, and each
// recipient whose clock differs gets a timer of its own.

interface OpenRequest {
  message: number
  asker: number
}

const selectOpen = query(({ selectFrom }) =>
  selectFrom("requests").select(["message", "asker"]).where("state", "=", "open").orderBy("message"),
)

const selectSuspended = query(({ selectFrom, team }) =>
  selectFrom("timers")
    .innerJoin("requests", (on) => on.on("requests.team", "=", team).onRef("requests.message", "=", "timers.subject"))
    .select(["message", "asker"])
    .where("kind", "=", DEADLINE_TIMER)
    .where("due", "is", null),
)

export function openRequests(tx: ReadTransaction): Promise<OpenRequest[]> {
  return tx.all(selectOpen)
}

export function suspendedRequests(tx: ReadTransaction): Promise<OpenRequest[]> {
  return tx.all(selectSuspended)
}

/** The members that were asked, and have neither answered nor retired. */
export function pendingResponders({ roster }: Context, deliveries: readonly StoredDelivery[]): Teammate[] {
  return deliveries
    .filter(({ copied, state }) => !copied && state !== "answered")
    .map(({ recipient }) => roster.get(recipient))
    .filter(({ retired }) => !retired)
}

function timerOf(request: number): TimerId {
  return { kind: DEADLINE_TIMER, subject: request }
}

interface DeadlineOptions {
  asker: Teammate
  asked: readonly Teammate[]
  /** A given deadline is wall-clock time. The default counts only time in which the hub ran, and humans get none. */
  given: number | null
  isInStoppedChain?: boolean
}

/** Returns the due time, or null if there is no deadline or it is suspended. */
export async function startDeadline(context: WriteContext, request: number, options: DeadlineOptions) {
  const { asker, asked, given, isInStoppedChain } = options
  const { tx, settings } = context
  if (given === null && asked.length > 0 && asked.every(({ human }) => human)) return null
  const due = asked.length === 0 ? tx.now : (given ?? tx.now + settings.timing.reply)
  await setTimer(tx, timerOf(request), due, { wakingTime: given === null })
  if (!isInStoppedChain && !asker.paused && !asked.some((one) => one.paused || isDown(one))) return due
  await rescheduleDeadline(context, { message: request, asker: asker.id })
  return dueTimeOf(tx, timerOf(request))
}

/** Returns the time at which the deadline was due. */
export async function stopDeadline(tx: Transaction, request: number): Promise<number | null> {
  const due = await dueTimeOf(tx, timerOf(request))
  await cancelTimer(tx, timerOf(request))
  return due
}

/** Recomputes the timers of a request, after a pause, a chain or the set of pending responders has changed. */
export async function rescheduleDeadline(context: WriteContext, { message, asker }: OpenRequest): Promise<void> {
  const { tx, roster } = context
  const [shared, own] = [await findTimer(tx, timerOf(message)), await recipientTimersOf(tx, message)]
  const deliveries = await deliveriesOf(tx, message)
  const inStoppedChain = new Set(deliveries.filter((one) => one.isInStoppedChain).map(({ recipient }) => recipient))
  const { paused: isAskerPaused, retired: isAskerGone } = roster.get(asker)
  const pending = (isAskerGone ? [] : pendingResponders(context, deliveries)).flatMap((responder) => {
    const { id, paused, human } = responder
    const timer = own.get(id) ?? shared
    // A deadline that the asker has chosen holds for a member that is down.
    const isExcused = paused || (isDown(responder) && timer?.waking_time === 1)
    const isSuspended = isAskerPaused || isExcused || inStoppedChain.has(id)
    return timer ? [{ id, human, isSuspended, left: timeLeft(timer, tx.now), wakingTime: timer.waking_time === 1 }] : []
  })
  if (own.size > 0) await cancelRecipientTimers(tx, message)
  if (pending.length === 0) return shared && setTimerSuspended(tx, timerOf(message), isAskerPaused)

  // Humans have no default deadline, so they don't keep it running for agents whose clocks are suspended.
  const agents = pending.filter(({ human, wakingTime }) => !human || !wakingTime)
  const counted = agents.length > 0 ? agents : pending
  const [first] = counted.toSorted((a, b) => Number(a.isSuspended) - Number(b.isSuspended) || a.left - b.left)
  if (shared && first) await restartTimer(tx, timerOf(message), first)
  for (const one of counted) {
    const isShared = shared && one.left === first?.left && one.isSuspended === first.isSuspended
    if (!isShared) await restartTimer(tx, recipientTimer(message, one.id), one)
  }
}

type Clock = { left: number; wakingTime: boolean; isSuspended: boolean }

async function restartTimer(tx: Transaction, id: TimerId, clock: Clock): Promise<void> {
  await setTimer(tx, id, tx.now + clock.left, { wakingTime: clock.wakingTime })
  if (clock.isSuspended) await setTimerSuspended(tx, id, true)
}
