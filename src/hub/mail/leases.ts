import { sql } from "kysely"
import { messageDelivered, messageRead, messageReturned, messageSetAside } from "../../contract/events/mail.js"
import { counted } from "../../core/text.js"
import { type Builder, NO_BOUND, query } from "../store/query.js"
import { setTimerNoLaterThan } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { asEnded, endDelivery } from "./deliveries.js"
import { loadMessage } from "./messages.js"
import { IS_STILL_PENDING, listLeased, messageId, type PendingDelivery } from "./queue.js"
import { escalate } from "./requests.js"

// Delivery is at least once. A reader leases messages, and they stay in the queue until it acknowledges them. It may
// extend a lease or give a message back. If the reader fails or its lease ends, the message is offered again, and after
// `MAX_FAILURES` it is set aside and the humans are told.
//
// Each member has one lease timer, due no later than its first lease ends. The timer is only ever moved to an earlier
// time, so after an acknowledgement or an extension it may fire with nothing to do, and then sets itself again.

export const LEASE_TIMER = "lease"

export const MAX_FAILURES = 5

function updatePending({ updateTable }: Builder, recipient: number) {
  return updateTable("deliveries").where("recipient", "=", recipient).where(IS_STILL_PENDING)
}

function updateByIds(builder: Builder, p: { recipient: number; ids: readonly string[] }) {
  const { team, given, isOneOf } = builder
  const seqs = sql`(select (select seq from messages where team = ${team} and id = given.value) from ${given(p.ids)})`
  return updatePending(builder, p.recipient)
    .where(isOneOf("message", seqs))
    .returning(["message as seq", messageId(builder)])
}

const updateAsLeased = query((builder, p: { recipient: number; messages: number[]; holder: string; until: number }) =>
  updatePending(builder, p.recipient)
    .where(builder.isOneOf("message", builder.each(p.messages)))
    .set((eb) => ({ attempts: eb("attempts", "+", 1), holder: p.holder, lease_until: p.until })),
)

/** Leases these deliveries, which are all one member's, to a reader. Returns them as they are now. */
export async function leaseMessages(
  { tx, roster, settings }: WriteContext,
  rows: readonly PendingDelivery[],
  holder: string,
): Promise<PendingDelivery[]> {
  if (!rows[0]) return []
  const actor = roster.get(rows[0].recipient)
  const until = tx.now + settings.timing.lease
  await tx.run(updateAsLeased, { recipient: actor.id, messages: rows.map(({ message }) => message), holder, until })
  await setTimerNoLaterThan(tx, { kind: LEASE_TIMER, subject: actor.id }, until)
  const leased = rows.map((row) => ({ ...row, attempts: row.attempts + 1, holder, lease_until: until }))
  for (const row of leased)
    tx.emit(messageDelivered, { actor, message: subjectOf(row) }, { to: actor.name, attempt: row.attempts })
  return leased
}

const updateAsRead = query((builder, p: { recipient: number; ids: readonly string[] }) =>
  updateByIds(builder, p).set(asEnded("read")),
)

/** Marks these messages as read by the member, leased or not. Returns the ids of those that were pending. */
export async function acknowledge({ tx }: WriteContext, member: Teammate, ids: readonly string[]): Promise<string[]> {
  const messages = inOrderOf(ids, await tx.runReturning(updateAsRead, { recipient: member.id, ids }))
  for (const message of messages) tx.emit(messageRead, { actor: member, message }, { to: member.name })
  // A sender's next message may have been blocked for other readers by one of these.
  if (messages.length > 0) tx.toNotify.add(member.id)
  return messages.map(({ id }) => id)
}

const updateLeaseEnd = query(
  (builder, p: { recipient: number; ids: readonly string[]; holder: string | null; until: number; endsBy: number }) =>
    updateByIds(builder, p)
      .where(sql<boolean>`holder = coalesce(${p.holder}, holder)`)
      .where("lease_until", "<=", p.endsBy)
      .set({ lease_until: p.until }),
)

/** Renews the leases that `reader` holds, or any reader if none is given. Returns the ids of those renewed. */
export async function extendLeases(
  { tx, settings }: WriteContext,
  recipient: number,
  ids: readonly string[],
  reader?: string,
): Promise<string[]> {
  const until = tx.now + settings.timing.lease
  const renew = (endsBy: number) =>
    tx.runReturning(updateLeaseEnd, { recipient, ids, holder: reader ?? null, until, endsBy })
  let renewed = await renew(until)
  // The rest may be leases from before `timing.lease` was shortened, and only those need an earlier timer.
  if (renewed.length < ids.length) {
    renewed = await renew(NO_BOUND)
    if (renewed.length > 0) await setTimerNoLaterThan(tx, { kind: LEASE_TIMER, subject: recipient }, until)
  }
  return inOrderOf(ids, renewed).map(({ id }) => id)
}

const updateAsReturned = query((builder, p: { recipient: number; message: number; failures: number }) =>
  updatePending(builder, p.recipient)
    .where("message", "=", p.message)
    .set({ failures: p.failures, holder: null, lease_until: null }),
)

/** Ends a lease, so that the message is offered again. */
export async function giveBack(
  change: WriteContext,
  row: PendingDelivery,
  why: "lease_over" | "failed" | "released",
): Promise<void> {
  const { tx, roster } = change
  const failures = row.failures + (why === "released" ? 0 : 1)
  if (failures >= MAX_FAILURES) return setAside(change, row, failures)
  await tx.run(updateAsReturned, { ...row, failures })
  tx.emit(messageReturned, { message: subjectOf(row) }, { to: roster.get(row.recipient).name, why })
  tx.toNotify.add(row.recipient)
}

/** The lease timer's handler. */
export async function endExpiredLeases(change: WriteContext, recipient: number): Promise<void> {
  const { tx, roster } = change
  for (const row of await listLeased(tx, recipient)) {
    // An open turn keeps its mail for as long as the turn's own timer allows.
    if (row.holder === roster.get(recipient).turns.open?.id) continue
    const until = row.lease_until ?? 0
    if (until > tx.now) return setTimerNoLaterThan(tx, { kind: LEASE_TIMER, subject: recipient }, until)
    await giveBack(change, row, "lease_over")
  }
}

async function setAside(change: WriteContext, row: PendingDelivery, failures: number): Promise<void> {
  const { tx, roster } = change
  const to = roster.get(row.recipient).name
  const message = await loadMessage(tx, row.message)
  await endDelivery(tx, row, "set_aside")
  tx.emit(messageSetAside, { message }, { to, failures })
  // The hub's own escalation is on the humans' list already, and escalating it would never end.
  if (message.sender === SYSTEM_MEMBER.id && message.kind === "escalation") return
  const what = `${roster.get(message.sender).name}'s ${message.kind} ${message.id}`
  const text = `${what} was set aside: ${to} took it ${counted(failures, "time")} and never confirmed it.`
  await escalate(change, message, text)
}

function subjectOf({ message, id }: PendingDelivery): { seq: number; id: string } {
  return { seq: message, id }
}

/** `returning` gives its rows in no particular order. */
function inOrderOf<Row extends { id: string }>(ids: readonly string[], rows: readonly Row[]): Row[] {
  const byId = new Map(rows.map((row) => [row.id, row]))
  return [...new Set(ids)].flatMap((id) => byId.get(id) ?? [])
}
