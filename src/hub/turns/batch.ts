import { messagesThatFit } from "../../contract/wording/frame.js"
import { uniqueKey } from "../../core/ids.js"
import { loadMessage, type StoredMessage } from "../mail/messages.js"
import { findFirstWake, listAvailable, type PendingDelivery, type ReaderLane } from "../mail/queue.js"
import { isolateFailing, keepsFailing, laneOf, viewPending, withinPageBytes } from "../mail/take.js"
import type { Context } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { answerTarget, isModelDriven, isRequest } from "./answers.js"

// Picks the mail for one turn: the first wake message, the quiet mail before it, and as much later mail as fits. A turn
// has one answer, so a batch ends before a message that needs an answer of its own.
//
// A wake message must not overtake its sender's quiet mail, so if the two don't fit together, the quiet mail gets an
// earlier turn, with no answer. Other senders' quiet mail waits for a turn that has room, unless it keeps failing.

const MAX_BATCH_SIZE = 200
/** No client truncates a turn's prompt, so a batch may be this many times `limits.context`. */
const BUDGET_FACTOR = 4

export interface TurnBatch {
  rows: PendingDelivery[]
  /** The row that the turn is for. */
  main: PendingDelivery
  /** The message that the answer goes to. */
  target: StoredMessage | null
}

export function batchBudget({ settings }: Context): number {
  return settings.limits.context * BUDGET_FACTOR
}

export async function hasMailForTurn(context: Context, member: Teammate): Promise<boolean> {
  return !member.paused && (await findFirstWake(context.tx, await turnLane(context, member))) !== undefined
}

async function turnLane(context: Context, member: Teammate): Promise<ReaderLane> {
  // A program would take the hub's notice for an order.
  const exceptSenders = isModelDriven(member) ? [] : [SYSTEM_MEMBER.id]
  // Each turn is a new reader.
  return { ...(await laneOf(context, member, uniqueKey())), exceptSenders }
}

/** Null if nothing is worth a turn. */
export async function nextBatch(context: Context, member: Teammate): Promise<TurnBatch | null> {
  const { tx, roster } = context
  const run = member.declared?.run
  const lane = await turnLane(context, member)
  const stalled = member.turns.retry?.stalledSenders ?? []
  const main = await findNextWake(context, lane, stalled)
  if (!main) return null
  const message = await loadMessage(tx, main.message)
  const single = { rows: [main], main, target: await answerTarget(context, member, message) }
  if (run?.by === "a2a" || (run?.by === "command" && run.input === "text")) return single

  const otherSenders = [SYSTEM_MEMBER, ...roster.all].map(({ id }) => id).filter((id) => id !== main.sender)
  const fromSender = await listAvailable(tx, { ...lane, exceptSenders: otherSenders }, MAX_BATCH_SIZE)
  // While turns keep failing, each has only one sender's mail, so that no message can spoil them all.
  const waiting = stalled.length > 0 ? fromSender : await listAvailable(tx, lane, MAX_BATCH_SIZE)
  const isEarlier = (row: PendingDelivery) => inQueueOrder(row, main) < 0
  const own = fromSender.filter(isEarlier)
  const others = waiting.filter((row) => isEarlier(row) && row.sender !== main.sender)
  if (!isModelDriven(member))
    return { ...single, rows: [...withinPageBytes([...own, ...others]).sort(inQueueOrder), main] }

  // Quiet mail that may have spoilt earlier turns would otherwise stay in the way of all that follows it.
  const suspect = others.find(keepsFailing)
  if (suspect) return { rows: [suspect], main: suspect, target: null }

  const later = waiting.filter((row) => inQueueOrder(row, main) > 0)
  const candidates = withinPageBytes(isolateFailing([...own, main, ...others, ...later].slice(0, MAX_BATCH_SIZE)))
  const options = { budget: batchBudget(context), now: tx.now }
  const rows = candidates.slice(0, messagesThatFit(await viewPending(context, candidates), options).length)
  if (!rows.includes(main)) return { rows, main: rows.at(-1) as PendingDelivery, target: null }

  const batch = { ...single, rows: [...rows.filter(isEarlier).sort(inQueueOrder), main] }
  for (const row of rows.slice(batch.rows.length)) {
    // A retry is for the same mail as the first try.
    if (main.attempts > 0 && row.attempts === 0) break
    const next = row.wakes ? await answerTarget(context, member, await loadMessage(tx, row.message)) : null
    if (next && batch.target && !canShareAnswer(batch.target, next)) break
    // The answer goes to the request among them, or else to the latest message.
    if (next && !(batch.target && isRequest(batch.target))) Object.assign(batch, { main: row, target: next })
    batch.rows.push(row)
  }
  return batch
}

/** Stalled senders come after all others, and among them the one that has waited longest since its last try. */
async function findNextWake({ tx }: Context, lane: ReaderLane, stalled: readonly number[]) {
  for (let admitted = 0; admitted <= stalled.length; admitted++) {
    const row = await findFirstWake(tx, { ...lane, exceptSenders: [...lane.exceptSenders, ...stalled.slice(admitted)] })
    if (row) return row
  }
  return undefined
}

function inQueueOrder(a: PendingDelivery, b: PendingDelivery): number {
  return a.rank - b.rank || a.message - b.message
}

function canShareAnswer(a: StoredMessage, b: StoredMessage): boolean {
  return a.seq === b.seq || (a.sender === b.sender && a.room === b.room && !(isRequest(a) && isRequest(b)))
}
