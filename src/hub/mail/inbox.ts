import { messageRead } from "../../contract/events/mail.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import type { Flag } from "../store/tables/flag.js"
import type { Handlers, WriteCall } from "../team/context.js"
import { endDelivery } from "./deliveries.js"
import { giveBack, renewLease, subjectOf, watchLeases } from "./leases.js"
import { loadMessages, requireMessage, viewMessage } from "./messages.js"
import { findPending, listLeased, type PendingDelivery, selectAfter } from "./queue.js"
import { cursorAt, noteOn, withinPageBytes } from "./take.js"

export const inboxHandlers: Pick<
  Handlers<typeof mailOperations>,
  "inbox" | "ack" | "extend" | "release" | "stopReading"
> = {
  inbox: {
    async run({ tx, roster, speaker }, { limit, cursor, passive = true }) {
      const start = parseCursor(cursor)
      const rows = await tx.all(selectAfter, { recipient: speaker.id, ...start, limit: limit + 1 })
      if (passive && rows.length <= limit && !start.passive) {
        const passiveLane = { recipient: speaker.id, ...FIRST, passive: 1 as Flag }
        rows.push(...(await tx.all(selectAfter, { ...passiveLane, limit: limit + 1 - rows.length })))
      }
      const shown = withinPageBytes(rows.slice(0, limit))
      const stored = await loadMessages(
        tx,
        shown.map(({ message }) => message),
      )
      const last = shown.at(-1)
      return {
        messages: stored.map((row, index) => ({ ...viewMessage(roster, row), ...noteOn(shown[index]) })),
        next: last && shown.length < rows.length ? cursorAt(last) : null,
      }
    },
  },

  ack: {
    run: (call, { ids }) =>
      forEachQueued(call, ids, async (row) => {
        await endDelivery(call.tx, row, "read")
        call.tx.emit(messageRead, { actor: call.speaker, message: subjectOf(row) }, { to: call.speaker.name })
        return true
      }),
  },

  extend: {
    run: (call, { ids, reader }) =>
      forEachQueued(call, ids, async (row) => {
        if (!isHeldBy(row, reader)) return false
        await renewLease(call, row)
        return true
      }),
  },

  stopReading: {
    async run(call, { reader }) {
      const { tx, speaker, waits } = call
      waits.dismiss(speaker.id, reader)
      const held = (await listLeased(tx, speaker.id)).filter(({ holder }) => holder === reader)
      for (const row of held) await giveBack(call, row, "released")
      if (held.length > 0) await watchLeases(tx, speaker.id)
      return { ids: held.map(({ id }) => id) }
    },
    skipsPresence: true,
  },

  release: {
    run: (call, { ids, reader, failed }) =>
      forEachQueued(call, ids, async (row) => {
        if (!isHeldBy(row, reader)) return false
        await giveBack(call, row, failed ? "failed" : "released")
        return true
      }),
  },
}

/** A message that has left the queue is passed over, since that can happen at any moment. An unknown id is refused. */
async function forEachQueued(call: WriteCall, ids: string[], apply: (row: PendingDelivery) => Promise<boolean>) {
  const changed: string[] = []
  // All are looked up first, so that they share a round trip, and the writes another.
  const lookUp = async (id: string) => ({ id, row: await findPending(call.tx, call.speaker.id, id) })
  for (const { id, row } of await Promise.all([...new Set(ids)].map(lookUp))) {
    if (!row) await requireMessage(call, id)
    else if (await apply(row)) changed.push(id)
  }
  if (changed.length > 0) await watchLeases(call.tx, call.speaker.id)
  return { ids: changed }
}

function isHeldBy({ holder }: PendingDelivery, reader: string | undefined): boolean {
  return holder !== null && (reader === undefined || holder === reader)
}

const FIRST = { passive: 0 as Flag, rank: -1, message: 0 }

function parseCursor(cursor: string | undefined): typeof FIRST {
  if (cursor === undefined) return FIRST
  const [, passive, rank, message] = /^([01])\.(\d)\.(\d{1,15})$/.exec(cursor) ?? []
  if (!message)
    throw new EarshotError(
      "invalid_input",
      `${quoted(cursor)} is not a cursor of the inbox.`,
      "Pass `next` of the page before.",
    )
  return { passive: Number(passive) as Flag, rank: Number(rank), message: Number(message) }
}
