import { sql } from "kysely"
import type { Entry } from "../../../contract/entry.js"
import type { Page } from "../../../contract/message.js"
import type { pageOperations } from "../../../contract/operations/page.js"
import { isoTime } from "../../../core/clock.js"
import { selectLatestBetween } from "../../mail/deliveries.js"
import { historyHandlers } from "../../mail/history.js"
import { loadMessages } from "../../mail/messages.js"
import { NO_BOUND, query } from "../../store/query.js"
import type { Call, Handlers } from "../../team/context.js"
import { SYSTEM_MEMBER } from "../../team/teammate.js"
import { findEntry, loadEntries } from "./entries.js"
import { neighboursHandler } from "./neighbours.js"

const selectPassive = query(({ selectFrom }, p: { before: number; limit: number }) =>
  selectFrom("deliveries")
    .select("message")
    .distinct()
    // A literal, not a parameter, so that the partial index applies.
    .where("mode", "=", sql.lit("passive"))
    .where("message", "<", p.before)
    .orderBy("message", "desc")
    .limit(p.limit),
)
const countUnread = query(({ selectFrom }, p: { recipient: number }) =>
  selectFrom("deliveries", "pending_by_sender")
    .select((eb) => ["sender", eb.fn.countAll<number>().as("count")])
    .where("recipient", "=", p.recipient)
    .where((eb) => eb("pending", "=", eb.lit(1)))
    .where("passive", "=", 0)
    .groupBy("sender"),
)

const { history, search } = historyHandlers

export const conversationHandlers = {
  conversations: {
    async run({ tx, roster, speaker }) {
      const unread = new Map(
        (await tx.all(countUnread, { recipient: speaker.id })).map((row) => [row.sender, row.count]),
      )
      const partners = []
      for (const { id, name, retired } of [...roster.all, SYSTEM_MEMBER].filter(({ id }) => id !== speaker.id)) {
        const both = [
          await tx.first(selectLatestBetween, { sender: id, recipient: speaker.id }),
          await tx.first(selectLatestBetween, { sender: speaker.id, recipient: id }),
        ]
        const [latest] = await loadMessages(tx, [Math.max(...both.map((row) => row?.message ?? 0))])
        if (!latest && (retired || id === SYSTEM_MEMBER.id)) continue
        partners.push({ name, unread: unread.get(id) ?? 0, lastAt: isoTime(latest?.sent_at ?? null) })
      }
      return { partners }
    },
  },

  conversation: {
    async run(call, { passive, ...filter }) {
      if (!passive) return asEntries(call, (await history.run(call, filter)) as Page)
      const { cursor, limit } = filter
      const rows = await call.tx.all(selectPassive, { before: Number(cursor) || NO_BOUND, limit: limit + 1 })
      const seqs = rows.slice(0, limit).map(({ message }) => message)
      return { entries: await loadEntries(call, seqs), next: rows.length > limit ? String(seqs.at(-1)) : null }
    },
  },

  neighbours: neighboursHandler,

  findEntries: {
    prepare: search.prepare,
    run: async (call, input) => asEntries(call, (await search.run(call, input)) as Page),
  },
} satisfies Partial<Handlers<typeof pageOperations>>

async function asEntries(call: Call, { messages, next }: Page): Promise<{ entries: Entry[]; next: string | null }> {
  const entries: Entry[] = []
  for (const { id } of messages) entries.push((await findEntry(call, id)) as Entry)
  return { entries, next }
}
