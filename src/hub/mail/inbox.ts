import type { mailOperations } from "../../contract/operations/mail.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import type { Flag } from "../store/tables/flag.js"
import type { Handlers, WriteCall } from "../team/context.js"
import { acknowledge, extendLeases, giveBack } from "./leases.js"
import { requireMessage, viewMessage } from "./messages.js"
import { listLeased, selectAfter } from "./queue.js"
import { cursorAt, loadMessagesOf, noteOn, withinPageBytes } from "./take.js"

export const inboxHandlers = {
  inbox: {
    async run(call, { limit, cursor, passive = true }) {
      const { tx, roster, speaker } = call
      const start = parseCursor(cursor)
      const rows = await tx.all(selectAfter, { recipient: speaker.id, ...start, limit: limit + 1 })
      if (passive && rows.length <= limit && !start.passive) {
        const passiveLane = { recipient: speaker.id, ...FIRST, passive: 1 as Flag }
        rows.push(...(await tx.all(selectAfter, { ...passiveLane, limit: limit + 1 - rows.length })))
      }
      const shown = withinPageBytes(rows.slice(0, limit))
      const stored = await loadMessagesOf(call, shown)
      const last = shown.at(-1)
      return {
        messages: stored.map((row, index) => ({ ...viewMessage(roster, row), ...noteOn(shown[index]) })),
        next: last && shown.length < rows.length ? cursorAt(last) : null,
      }
    },
  },

  ack: {
    run: async (call, { ids }) => resultFor(call, ids, await acknowledge(call, call.speaker, ids)),
    refusesBeforeWriting: true,
  },

  extend: {
    run: async (call, { ids, reader }) => resultFor(call, ids, await extendLeases(call, call.speaker.id, ids, reader)),
    refusesBeforeWriting: true,
  },

  release: {
    async run(call, { ids, reader, failed }) {
      const leased = new Map((await listLeased(call.tx, call.speaker.id)).map((row) => [row.id, row]))
      const rows = [...new Set(ids)]
        .flatMap((id) => leased.get(id) ?? [])
        .filter(({ holder }) => holder === (reader ?? holder))
      for (const row of rows) await giveBack(call, row, failed ? "failed" : "released")
      return resultFor(
        call,
        ids,
        rows.map(({ id }) => id),
      )
    },
  },

  stopReading: {
    async run(call, { reader }) {
      const { tx, speaker, waits } = call
      waits.dismiss(speaker.id, reader)
      const rows = (await listLeased(tx, speaker.id)).filter(({ holder }) => holder === reader)
      for (const row of rows) await giveBack(call, row, "released")
      return { ids: rows.map(({ id }) => id) }
    },
    skipsPresence: true,
  },
} satisfies Partial<Handlers<typeof mailOperations>>

/**
 * A message that has left the queue is skipped, since that can happen at any moment. An unknown id is refused. Only a
 * list that mixes such an id with good ones is refused after a write, and so costs a rerun of its batch.
 */
async function resultFor(call: WriteCall, ids: string[], changed: string[]): Promise<{ ids: string[] }> {
  const known = new Set(changed)
  for (const id of ids) if (!known.has(id)) await requireMessage(call, id)
  return { ids: changed }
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
