import { query } from "../store/query.js"
import { cancelTimer, dueTimeOf, setTimer, setTimerSuspended, type TimerId } from "../store/timers.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Change, Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { deliveriesOf, type StoredDelivery } from "./deliveries.js"
import { DEADLINE_TIMER } from "./messages.js"

const selectOpen = query(({ db, team }) =>
  db
    .selectFrom("requests")
    .select(["message", "asker"])
    .where("team", "=", team)
    .where("state", "=", "open")
    .orderBy("message"),
)

export function openRequests(tx: ReadTransaction): Promise<{ message: number; asker: number }[]> {
  return tx.all(selectOpen)
}

/** Those who were asked, and have neither answered nor retired. */
export function stillOwing({ roster }: Context, deliveries: readonly StoredDelivery[]): Teammate[] {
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
  { tx, settings }: Change,
  request: number,
  {
    asker,
    asked,
    given,
    isInStoppedChain = false,
  }: { asker: Teammate; asked: readonly Teammate[]; given: number | null; isInStoppedChain?: boolean },
): Promise<number | null> {
  if (given === null && asked.length > 0 && asked.every(({ human }) => human)) return null
  const due = asked.length === 0 ? tx.now : (given ?? tx.now + settings.timing.reply)
  await setTimer(tx, timerOf(request), due, { wakingTime: given === null })
  if (!isInStoppedChain && !isPaused(asker, asked)) return due
  await setTimerSuspended(tx, timerOf(request), true)
  return null
}

/** Returns when it would have been. */
export async function stopDeadline(tx: Transaction, request: number): Promise<number | null> {
  const due = await dueTimeOf(tx, timerOf(request))
  await cancelTimer(tx, timerOf(request))
  return due
}

/** Holds a deadline while anyone who has a part in the request is paused or its chain is stopped, and lets it run on afterwards. */
export async function reviewDeadline(
  change: Change,
  { message, asker }: { message: number; asker: number },
): Promise<void> {
  const deliveries = await deliveriesOf(change.tx, message)
  const isInStoppedChain = deliveries.some((delivery) => delivery.isInStoppedChain && !delivery.copied)
  await setTimerSuspended(
    change.tx,
    timerOf(message),
    isInStoppedChain || isPaused(change.roster.get(asker), stillOwing(change, deliveries)),
  )
}

function isPaused(asker: Teammate, asked: readonly Teammate[]): boolean {
  return asker.paused || asked.some(({ paused }) => paused)
}
