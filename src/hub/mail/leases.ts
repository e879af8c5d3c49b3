import { messageDelivered, messageReturned, messageSetAside } from "../../contract/events/mail.js"
import { counted } from "../../core/text.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { Transaction } from "../store/transaction.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { endDelivery } from "./deliveries.js"
import { loadMessage } from "./messages.js"
import { listLeased, type PendingDelivery, updateHolding } from "./queue.js"
import { escalate } from "./requests.js"

/** One for each member, due when the first of its leases ends. */
export const LEASE_TIMER = "lease"

export const MAX_FAILURES = 5

export function subjectOf({ message, id }: PendingDelivery): { seq: number; id: string } {
  return { seq: message, id }
}

/** Makes `reader` the holder of these messages. Returns them as they are now. */
export async function leaseMessages(
  change: WriteContext,
  rows: readonly PendingDelivery[],
  reader: string,
): Promise<PendingDelivery[]> {
  const { tx, roster, settings } = change
  const lease_until = tx.now + settings.timing.lease
  const held = rows.map((row) => ({ ...row, attempts: row.attempts + 1, holder: reader, lease_until }))
  for (const row of held) {
    const actor = roster.get(row.recipient)
    await tx.run(updateHolding, row)
    tx.emit(messageDelivered, { actor, message: subjectOf(row) }, { to: actor.name, attempt: row.attempts })
  }
  if (held[0]) await watchLeases(tx, held[0].recipient)
  return held
}

export async function renewLease({ tx, settings }: WriteContext, row: PendingDelivery): Promise<void> {
  await tx.run(updateHolding, { ...row, lease_until: tx.now + settings.timing.lease })
}

export async function giveBack(
  change: WriteContext,
  row: PendingDelivery,
  why: "lease_over" | "failed" | "released",
): Promise<void> {
  const { tx, roster } = change
  const failures = row.failures + (why === "released" ? 0 : 1)
  if (failures >= MAX_FAILURES) return setAside(change, row, failures)
  await tx.run(updateHolding, { ...row, failures, holder: null, lease_until: null })
  tx.emit(messageReturned, { message: subjectOf(row) }, { to: roster.get(row.recipient).name, why })
  tx.toNotify.add(row.recipient)
}

export async function endExpiredLeases(change: WriteContext, recipient: number): Promise<void> {
  const { tx } = change
  for (const row of await listLeased(tx, recipient)) {
    if ((row.lease_until ?? 0) <= tx.now) await giveBack(change, row, "lease_over")
  }
  await watchLeases(tx, recipient)
}

export async function watchLeases(tx: Transaction, recipient: number): Promise<void> {
  const timer = { kind: LEASE_TIMER, subject: recipient }
  const firstToEnd = (await listLeased(tx, recipient))[0]?.lease_until
  await (firstToEnd ? setTimer(tx, timer, firstToEnd) : cancelTimer(tx, timer))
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
