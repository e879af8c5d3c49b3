import { messagesThatFit } from "../../contract/wording/frame.js"
import { loadMessage, type StoredMessage } from "../mail/messages.js"
import { findPending, listLeased, type PendingDelivery, selectNext } from "../mail/queue.js"
import { viewPending, withinPageBytes } from "../mail/take.js"
import { query } from "../store/query.js"
import type { Context } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { answerTarget, isModelDriven, isRequest } from "./answers.js"

// Picks the mail for one turn: the first wake message, the quiet mail before it, and as much later mail as fits. A turn
// has one answer, so a batch ends before a message that needs an answer of its own.

const MAX_BATCH_SIZE = 200
/** No client truncates a turn's prompt, so a batch may be this many times `limits.context`. */
const BUDGET_FACTOR = 4

const selectFirstWake = query(({ db, team, each }, p: { recipient: number; senders: number[] }) =>
  db
    .selectFrom("queue")
    .select("message")
    .where("team", "=", team)
    .where("recipient", "=", p.recipient)
    .where("passive", "=", 0)
    .where("wakes", "=", 1)
    .where("lease_until", "is", null)
    .where("sender", "not in", each(p.senders))
    .orderBy("rank")
    .orderBy("message")
    .limit(1),
)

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
  const recipient = member.id
  // As for any reader, a sender's next message waits while another reader holds one.
  const senders = (await listLeased(tx, recipient)).filter(({ passive }) => !passive).map(({ sender }) => sender)
  // A program would take the hub's notice for an order.
  if (!isModelDriven(member)) senders.push(SYSTEM_MEMBER.id)
  const wake = await tx.first(selectFirstWake, { recipient, senders })
  if (!wake) return null
  const message = await loadMessage(tx, wake.message)
  const main = (await findPending(tx, recipient, message.id)) as PendingDelivery
  const single = { rows: [main], main, target: await answerTarget(context, member, message) }
  if (run?.by === "a2a" || (run?.by === "command" && run.input === "text")) return single

  const waiting = await tx.all(selectNext, { recipient, passive: 0, senders, messages: [], limit: MAX_BATCH_SIZE })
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
