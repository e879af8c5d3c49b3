import { sql } from "kysely"
import { messageRead, messageReturned } from "../../contract/events/mail.js"
import { query } from "../store/query.js"
import type { WriteContext } from "../team/context.js"
import { returnToQueue } from "./enqueue.js"
import { loadMessages } from "./messages.js"

// A client's hook confirms mail once it is written out, which is before the model has seen it. So when a turn dies,
// what it read goes back into the queue.

/** A long turn has dealt with its early mail, and a page of it is all that a prompt can bring. */
const MAX_BROUGHT_AGAIN = 50

const selectReadAfter = query(({ selectFrom, team, isOneOf }, p: { member: number; after: number }) => {
  const read = sql`(select message from events
    where team = ${team} and seq > ${p.after} and type = ${messageRead.name} and actor = ${p.member})`
  return selectFrom("deliveries")
    .select(["message", "sender", "rank", "wakes"])
    .where(isOneOf("message", read))
    .where("recipient", "=", p.member)
    .where("outcome", "=", "read")
    .where("passive", "=", 0)
    .orderBy("message", "desc")
    .limit(MAX_BROUGHT_AGAIN)
})

interface Options {
  /** The last event before the turn. */
  after: number
  /** Whether wake mail still wakes. If not, it waits for the next turn. */
  wakes: boolean
  except?: number | null
  /** The ids of the only messages to bring. */
  only?: readonly string[]
}

/** Queues again what the member has read since `after` and not answered. Returns the numbers of the wake mail. */
export async function bringAgain(change: WriteContext, member: number, options: Options): Promise<number[]> {
  const { tx, roster } = change
  const rows = (await tx.all(selectReadAfter, { member, after: options.after })).filter(
    ({ message }) => message !== options.except,
  )
  const seqs = rows.map(({ message }) => message)
  const messages = new Map((await loadMessages(tx, seqs)).map((message) => [message.seq, message]))
  const woken: number[] = []
  // The newest goes first, so that each earlier message can take the rank of its sender's later ones.
  for (const row of rows) {
    const message = messages.get(row.message)
    if (!message || message.withdrawn) continue
    if (options.only && !options.only.includes(message.id)) continue
    await returnToQueue(tx, { ...row, recipient: member, wakes: options.wakes ? row.wakes : 0 })
    tx.emit(messageReturned, { message }, { to: roster.get(member).name, why: "turn_died" })
    if (row.wakes) woken.push(message.seq)
  }
  return woken
}
