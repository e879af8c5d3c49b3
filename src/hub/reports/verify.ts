import { mailPruned, messageErased } from "../../contract/events/archive.js"
import { type MessageSent, messagePassedOn, messageSent, messageWithdrawn } from "../../contract/events/mail.js"
import type { reportOperations } from "../../contract/operations/reports.js"
import { messageDigest } from "../mail/message-digest.js"
import { CHAIN_START, chainHash } from "../store/event-chain.js"
import { NO_BOUND, query } from "../store/query.js"
import type { EventRow } from "../store/tables.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Handler } from "../team/context.js"

// Verifies the audit log in batches: that the events form an unbroken hash chain, and that the stored messages, their
// recipients and their tags are exactly what those events recorded.

interface Range {
  after: number
  upTo: number
}

const BATCH_SIZE = 200

const selectEvents = query(({ selectFrom }, p: { after: number }) =>
  selectFrom("events").selectAll().where("seq", ">", p.after).orderBy("seq").limit(BATCH_SIZE),
)

const selectMessages = query(({ selectFrom }, p: Range) =>
  selectFrom("messages")
    .selectAll()
    .where("seq", ">", p.after)
    .where("seq", "<=", p.upTo)
    .limit(BATCH_SIZE + 1),
)

const selectDeliveries = query(({ selectFrom }, p: Range) =>
  selectFrom("deliveries")
    .select(["message", "recipient", "outcome", "pending"])
    .where("deliveries.message", ">", p.after)
    .where("deliveries.message", "<=", p.upTo),
)

const selectTags = query(({ selectFrom }, p: Range) =>
  selectFrom("tags").select(["message", "tag"]).where("message", ">", p.after).where("message", "<=", p.upTo),
)

/** The events that change a message after it was sent. */
const selectChanges = query(({ selectFrom }, p: Range) =>
  selectFrom("events")
    .select(["seq", "message", "type", "data"])
    .where("message", ">", p.after)
    .where("message", "<=", p.upTo)
    .where("type", "in", [messageWithdrawn.name, messageErased.name, messagePassedOn.name]),
)

const selectPrunings = query(({ selectFrom }) =>
  selectFrom("events").select("data").where("type", "=", mailPruned.name),
)

/** Returns a test of whether the log says that a message was pruned. A byte for each event is smaller than a set. */
async function prunedMessages(tx: ReadTransaction): Promise<(seq: number) => boolean> {
  const marks = new Uint8Array(Math.min(tx.team.pruned_seq, tx.team.head_seq) + 1)
  for (const { data } of marks.length > 1 ? await tx.all(selectPrunings) : [])
    for (const [first, last] of JSON.parse(data).ranges) marks.fill(1, first, last + 1)
  return (seq) => marks[seq] === 1
}

export const verifyHandler: Handler<typeof reportOperations.verify> = {
  async run({ tx }, { head }) {
    const saved = head?.toLowerCase()
    const isPruned = await prunedMessages(tx)
    let last = { seq: 0, hash: CHAIN_START }
    let hasSavedHead = saved === undefined || saved === CHAIN_START
    const result = (problem: string | null) => ({
      ok: !problem,
      count: last.seq,
      head: last.hash,
      ...(problem && { problem }),
    })

    for (let events = await tx.all(selectEvents, { after: 0 }); events.length > 0; ) {
      const after = last.seq
      for (const event of events) {
        if (event.seq !== last.seq + 1) return result(`event ${last.seq + 1} was removed.`)
        if (event.hash !== chainHash(last.hash, event)) return result(`event ${event.seq} was edited.`)
        hasSavedHead ||= event.hash === saved
        last = event
      }
      const problem = await checkMessages(tx, events, { after, upTo: last.seq }, isPruned)
      if (problem) return result(problem)
      // Yield to the event loop, so that a long log doesn't block the hub.
      await new Promise(setImmediate)
      events = await tx.all(selectEvents, { after: last.seq })
    }

    if (last.seq < tx.team.head_seq) return result(`the events after ${last.seq} were removed.`)
    if (last.hash !== tx.team.head_hash)
      return result(`the log doesn't end where the hub left it, at event ${tx.team.head_seq}.`)
    const problem = await checkMessages(tx, [], { after: last.seq, upTo: NO_BOUND }, isPruned)
    if (problem || hasSavedHead) return result(problem)
    return result("the head that you gave is not in the log, so the log was cut short or rewritten.")
  },
}

/** Returns the first difference between the stored messages in a range and what the events recorded, if any. */
async function checkMessages(
  tx: ReadTransaction,
  events: readonly EventRow[],
  range: Range,
  isPruned: (seq: number) => boolean,
): Promise<string | null> {
  const messages = new Map((await tx.all(selectMessages, range)).map((row) => [row.seq, row]))
  const recipients = new Map<number, number[]>()
  for (const { message, recipient, outcome, pending } of await tx.all(selectDeliveries, range)) {
    if (outcome === null && !pending)
      return `message ${messages.get(message)?.id ?? message} was removed from an inbox.`
    recipients.set(message, [...(recipients.get(message) ?? []), recipient])
  }
  const tags = await tx.all(selectTags, range)
  const changes = (await tx.all(selectChanges, range)).sort((a, b) => a.seq - b.seq)
  for (const event of events.filter(({ type }) => type === messageSent.name)) {
    const message = messages.get(event.seq)
    if (!message && isPruned(event.seq)) continue
    if (!message) return `message ${event.message_id} (event ${event.seq}) was removed.`
    const sent: MessageSent = JSON.parse(event.data)
    const storedTags = tags.filter((row) => row.message === event.seq).map(({ tag }) => tag)
    const changesOf = ({ name }: { name: string }) =>
      changes.filter((row) => row.message === event.seq && row.type === name).map(({ data }) => JSON.parse(data))
    const all = recipients.get(event.seq) ?? []
    const later: number[] = changesOf(messagePassedOn).map(({ memberId }) => memberId)
    // The digest logged on sending covers the original recipients. An erasure logs a new one, which covers none.
    const erasure = changesOf(messageErased).at(-1)
    const original = erasure ? [] : all.filter((id) => !later.includes(id))
    const isWithdrawn = changesOf(messageWithdrawn).length > 0
    const isIntact =
      (erasure ?? sent).digest === messageDigest(message, original) &&
      later.every((id) => all.includes(id)) &&
      isWithdrawn === (message.withdrawn === 1) &&
      String(storedTags.sort()) === String(sent.tags.sort())
    if (!isIntact) return `message ${event.message_id} (event ${event.seq}) was edited.`
    messages.delete(event.seq)
  }
  const [stray] = messages.values()
  return stray ? `message ${stray.id} was added with no event.` : null
}
