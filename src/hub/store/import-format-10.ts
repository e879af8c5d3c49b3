import type { Table } from "./catalogue.js"
import type { Dialect, Statement } from "./database.js"
import { query } from "./query.js"
import type { DeliveryRow } from "./tables/mail.js"

// Format 10 kept unconfirmed mail in a table `queue`. An import merges each of its rows into the delivery, as
// migration 011 does. An export lists its tables by name, so the deliveries have been inserted by then.

const NUMBERS = [
  "recipient",
  "message",
  "sender",
  "wakes",
  "passive",
  "rank",
  "size",
  "sent_at",
  "attempts",
  "failures",
  "lease_until",
] as const
const TEXTS = ["holder", "note"] as const

type QueueRow = Pick<DeliveryRow, (typeof NUMBERS | typeof TEXTS)[number]>

export const QUEUE_TABLE: Table = {
  name: "queue",
  columns: [
    ...NUMBERS.map((name) => ({ name, type: "whole" as const })),
    ...TEXTS.map((name) => ({ name, type: "text" as const })),
  ],
  key: [],
}

const merge = query(({ updateTable }, p: QueueRow) => {
  const { wakes, passive, rank, size, sent_at, failures, holder, lease_until, note } = p
  return updateTable("deliveries")
    .set({ pending: 1, wakes, passive, rank, size, sent_at, failures, holder, lease_until, note })
    .set((eb) => ({ earlier_attempts: eb.ref("attempts"), attempts: eb("attempts", "+", p.attempts) }))
    .where("message", "=", p.message)
    .where("recipient", "=", p.recipient)
})

export function mergeQueueRow(dialect: Dialect, team: number, row: object): Statement {
  return merge.bind(dialect, team, row as QueueRow)
}
