import { formatDuration } from "../../core/duration.js"
import { listed } from "../../core/text.js"
import type { Delivery, Receipt } from "../message.js"

const MAX_INLINE_ABSENCES = 3

/** One line for the receipt, and one for each note. `due` formats a deadline. */
export function describeReceipt(receipt: Receipt, due = dueIn): string[] {
  const { id, deliveries, request, duplicate, room } = receipt
  const recipients = listed(deliveries.map(describeDelivery))
  const deadline = request?.deadline ? ` Answer due ${due(request.deadline)}.` : ""
  const posted = room && `posted in ${room}${recipients && ", and "}`
  const headline = duplicate
    ? `${id} was already sent with this key, to ${room ?? recipients}.`
    : `${id} ${posted ?? ""}${recipients && `queued for ${recipients}`}.${deadline}`
  const alreadySaid = new Set(deliveries.length <= MAX_INLINE_ABSENCES ? deliveries.map(absenceNote) : [])
  return [headline, ...receipt.notes.filter((note) => !alreadySaid.has(note))]
}

export function absenceNote({ to, absence }: Delivery): string {
  return `${to} is ${absence}.`
}

function describeDelivery({ to, mode, absence }: Delivery, _: number, all: Delivery[]): string {
  const facts = [mode !== "wake" && mode, all.length <= MAX_INLINE_ABSENCES && absence].filter(Boolean)
  return facts.length > 0 ? `${to} (${facts.join(", ")})` : to
}

function dueIn(deadline: string): string {
  return `in ${formatDuration(Date.parse(deadline) - Date.now())}`
}
