import { createHash } from "node:crypto"
import { CANARY } from "../history.js"
import { copyKey, groupBy, type IndexedRun } from "./evidence.js"

// Both hash formats are frozen. They are reimplemented here, so that the hub is not checked by its own code.
const EVENT_HASH_COLUMNS = ["seq", "at", "type", "actor", "actor_name", "message", "message_id", "data"]
const MESSAGE_DIGEST_COLUMNS =
  "seq id sender audience kind priority via sent_at thread reply_to replaces ref_seq tags retain".split(" ")

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex")

/** Every message has its true sender and `via`, and the hash chain and the message digests verify. */
export function* accountable(run: IndexedRun): Iterable<string> {
  yield* senderAndVia(run)
  yield* chain(run)
  yield* digests(run)
}

function* senderAndVia(run: IndexedRun): Iterable<string> {
  for (const message of run.messages) {
    const { id, from, via } = message
    const send = run.sendOf(message)
    if (!send && via !== "hub") yield `${id} is from ${from}, who never sent it`
    if (send && (from !== send.member || via !== "api"))
      yield `${id} is stamped ${from} by ${via}, but ${send.member} sent it by the API`
    if (send?.from) yield `${id} named a false sender, and was accepted`
  }
  for (const { id, from, via, member } of run.observations) {
    const stored = run.byId.get(id)
    if (stored && (stored.from !== from || stored.via !== via)) yield `${member} was shown ${id} with another stamp`
  }
}

function* chain(run: IndexedRun): Iterable<string> {
  const { events, head } = run.records
  let last = { seq: 0, hash: "0".repeat(64) }
  for (const event of events) {
    if (event.seq !== last.seq + 1) yield `the log has a gap after event ${last.seq}`
    else if (event.hash !== sha256(last.hash + JSON.stringify(EVENT_HASH_COLUMNS.map((column) => event[column]))))
      yield `the chain is broken at event ${event.seq}`
    if (event.data.includes(CANARY)) yield `event ${event.seq} holds a message's content`
    last = event
  }
  if (last.seq !== head.seq || last.hash !== head.hash) yield "the log doesn't end at the team's head"

  const hashes = new Map(events.map(({ seq, hash }) => [seq, hash]))
  for (const { events: followed } of run.callsOf("follow")) {
    for (const [index, { seq, hash }] of followed.entries()) {
      if (hashes.get(seq) !== hash) yield `event ${seq} is not the one that a follower saw`
      if (index > 0 && seq !== followed[index - 1].seq + 1)
        yield `a follower got event ${seq} after ${followed[index - 1].seq}`
    }
  }
  for (const { problem } of run.callsOf("verify")) if (problem) yield `audit verify says: ${problem}`
}

function* digests(run: IndexedRun): Iterable<string> {
  const logged = new Map(
    run.log.filter(({ type }) => type === "message.sent").map(({ seq, data }) => [seq, data.digest]),
  )
  const deliveries = groupBy(run.records.deliveries, ({ message }) => message)
  // A message's last `message.erased` event holds the digest of what remains, computed without recipients.
  const erased = new Map(run.eventsOf("message.erased").map(({ message, data }) => [message.seq, data.digest]))
  const salts = new Set<string>()
  for (const row of run.records.messages) {
    const isErased = erased.has(row.seq)
    const recipients = (deliveries.get(row.seq) ?? [])
      .map(({ recipient }) => recipient)
      .filter((recipient) => !isErased && !run.passedOn.has(copyKey(row.id, run.nameOf(recipient))))
    const digest = sha256(
      row.salt + JSON.stringify([MESSAGE_DIGEST_COLUMNS.map((column) => row[column]), recipients]) + row.content,
    )
    if ((isErased ? erased : logged).get(row.seq) !== digest) yield `${row.id} doesn't match its digest in the log`
    if (!isErased && (!row.salt || salts.has(row.salt))) yield `${row.id} has no salt of its own`
    salts.add(row.salt)
    logged.delete(row.seq)
  }
  for (const seq of logged.keys()) yield `the message of event ${seq} is gone`
}
