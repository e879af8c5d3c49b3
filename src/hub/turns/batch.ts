import { messagesThatFit } from "../../contract/wording/frame.js"
import { loadMessage, type StoredMessage } from "../mail/messages.js"
import { findPending, listLeased, type PendingDelivery, selectNext } from "../mail/queue.js"
import { viewPending, withinPageBytes } from "../mail/take.js"
import { query } from "../store/query.js"
import type { Context } from "../team/context.js"
import type { HostedMember } from "../team/hosting.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { isRequest, targetOf } from "./answers.js"
import { isModelDriven } from "../hosted/driver.js"

// Which mail one turn is for. A turn has one answer, so it never has two messages that each want their own.

const MOST_AT_ONCE = 200
/** No client cuts what the hub gives its own agents, so they get more at once than `limits.context`. */
const ROOM = 4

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
  main: PendingDelivery
  target: StoredMessage | null
}

export function roomForMail({ settings }: Context): number {
  return settings.limits.context * ROOM
}

/** Null if nothing is worth a turn. */
export async function nextBatch(context: Context, member: HostedMember): Promise<TurnBatch | null> {
  const { tx } = context
  const { run } = member.declared
  const recipient = member.id
  // As for any reader, a sender's next message waits while another reader holds one.
  const senders = (await listLeased(tx, recipient)).filter(({ passive }) => !passive).map(({ sender }) => sender)
  // A program would take the hub's notice for an order.
  if (!isModelDriven(run)) senders.push(SYSTEM_MEMBER.id)
  const wake = await tx.first(selectFirstWake, { recipient, senders })
  if (!wake) return null
  const message = await loadMessage(tx, wake.message)
  const main = (await findPending(tx, recipient, message.id)) as PendingDelivery
  const alone = { rows: [main], main, target: await targetOf(context, member, message) }
  if (run.by === "a2a" || (run.by === "command" && run.input === "text")) return alone

  const waiting = await tx.all(selectNext, { recipient, passive: 0, senders, messages: [], limit: MOST_AT_ONCE })
  const place = waiting.findIndex((row) => row.message === main.message)
  const earlier = withinPageBytes(place < 0 ? waiting : waiting.slice(0, place))
  if (!isModelDriven(run)) return { ...alone, rows: [...earlier, main] }

  const later = place < 0 ? [] : waiting.slice(place + 1)
  const candidates = withinPageBytes([main, ...earlier, ...later])
  const { length } = messagesThatFit(await viewPending(context, candidates), {
    budget: roomForMail(context),
    now: tx.now,
  })
  const handful = { ...alone, rows: [...earlier.slice(0, length - 1), main] }
  for (const row of candidates.slice(1 + earlier.length, length)) {
    // Another try is at the same mail as the first.
    if (main.attempts > 0 && row.attempts === 0) break
    const next = row.wakes ? await targetOf(context, member, await loadMessage(tx, row.message)) : null
    const { target } = handful
    if (next && target && next.seq !== target.seq) {
      const isSameTalk = next.sender === target.sender && next.room === target.room
      if (!isSameTalk || (isRequest(next) && isRequest(target))) break
    }
    if (next && !(target && isRequest(target))) Object.assign(handful, { main: row, target: next })
    handful.rows.push(row)
  }
  return handful
}
