import { messagesThatFit } from "../../contract/wording/frame.js"
import { uniqueKey } from "../../core/ids.js"
import { loadMessage, type StoredMessage } from "../mail/messages.js"
import { findFirstWake, listAvailable, type PendingDelivery, type ReaderLane } from "../mail/queue.js"
import { viewPending, withinPageBytes } from "../mail/take.js"
import type { Context } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { answerTarget, isModelDriven, isRequest } from "./answers.js"

// Picks the mail for one turn: the first wake message, the quiet mail before it, and as much later mail as fits. A turn
// has one answer, so a batch ends before a message that needs an answer of its own.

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

/** Null if nothing is worth a turn. */
export async function nextBatch(context: Context, member: Teammate): Promise<TurnBatch | null> {
  const { tx } = context
  const run = member.declared?.run
  // A program would take the hub's notice for an order.
  const exceptSenders = isModelDriven(member) ? [] : [SYSTEM_MEMBER.id]
  // Each turn is a new reader.
  const lane: ReaderLane = { recipient: member.id, passive: 0, reader: uniqueKey(), except: [], exceptSenders }
  const main = await findFirstWake(tx, lane)
  if (!main) return null
  const message = await loadMessage(tx, main.message)
  const single = { rows: [main], main, target: await answerTarget(context, member, message) }
  if (run?.by === "a2a" || (run?.by === "command" && run.input === "text")) return single

  const waiting = await listAvailable(tx, lane, MAX_BATCH_SIZE)
  const index = waiting.findIndex((row) => row.message === main.message)
  const earlier = withinPageBytes(index < 0 ? waiting : waiting.slice(0, index))
  if (!isModelDriven(member)) return { ...single, rows: [...earlier, main] }

  const later = index < 0 ? [] : waiting.slice(index + 1)
  const candidates = withinPageBytes([main, ...earlier, ...later])
  const options = { budget: batchBudget(context), now: tx.now }
  const { length } = messagesThatFit(await viewPending(context, candidates), options)
  const batch = { ...single, rows: [...earlier.slice(0, length - 1), main] }
  for (const row of candidates.slice(1 + earlier.length, length)) {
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

function canShareAnswer(a: StoredMessage, b: StoredMessage): boolean {
  return a.seq === b.seq || (a.sender === b.sender && a.room === b.room && !(isRequest(a) && isRequest(b)))
}
