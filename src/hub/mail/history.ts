import { sql } from "kysely"
import type { Page } from "../../contract/message.js"
import type { ParsedInputOf } from "../../contract/operation.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { EarshotError } from "../../core/errors.js"
import { HUB, nameKey } from "../../core/names.js"
import { quoted } from "../../core/text.js"
import { type Builder, NO_BOUND, query } from "../store/query.js"
import { messagesMatching, wordsOf } from "../store/search-index.js"
import type { Call, Handlers } from "../team/context.js"
import { requireInRoom } from "../team/rooms.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { catchUpIndex } from "./indexing.js"
import { isVisibleTo, loadMessages, requireMessage, viewerOf, viewMessage } from "./messages.js"
import { withinPageBytes } from "./take.js"

interface PageBounds {
  viewer: number
  before: number
  limit: number
}

interface Hit {
  seq: number
  size: number
}

const SIZE = sql<number>`octet_length(messages.content)`.as("size")

function visibleMessages(builder: Builder, p: PageBounds) {
  return builder
    .selectFrom("messages")
    .select(["seq", SIZE])
    .where("seq", "<", p.before)
    .where((eb) => isVisibleTo(builder, eb, p.viewer))
    .orderBy("seq", "desc")
    .limit(p.limit)
}

function visibleDeliveries(builder: Builder, p: PageBounds & { recipient: number }) {
  return builder
    .selectFrom("deliveries")
    .innerJoin("messages", (on) =>
      on.on("messages.team", "=", builder.team).onRef("messages.seq", "=", "deliveries.message"),
    )
    .select(["messages.seq", SIZE])
    .where("deliveries.recipient", "=", p.recipient)
    .where("deliveries.message", "<", p.before)
    .where((eb) => isVisibleTo(builder, eb as never, p.viewer))
    .orderBy("deliveries.message", "desc")
    .limit(p.limit)
}

const selectAll = query(visibleMessages)
const selectSent = query((builder, p: PageBounds & { sender: number }) =>
  visibleMessages(builder, p).where("sender", "=", p.sender),
)
const selectThread = query((builder, p: PageBounds & { thread: string }) =>
  visibleMessages(builder, p).where("thread", "=", p.thread),
)
const selectRoom = query((builder, p: PageBounds & { room: number }) =>
  visibleMessages(builder, p).where("room", "=", p.room),
)
const selectMatching = query((builder, p: PageBounds & { words: string }) =>
  visibleMessages(builder, p).where("seq", "in", messagesMatching(builder, p.words)),
)
const selectReceived = query(visibleDeliveries)
const selectBetween = query((builder, p: PageBounds & { sender: number; recipient: number }) =>
  visibleDeliveries(builder, p).where("deliveries.sender", "=", p.sender),
)

export const historyHandlers = {
  history: {
    run: async (call, input) => pageOf(call, await findHistory(call, input), input.limit),
  },

  search: {
    prepare: ({ store }) => catchUpIndex(store),
    async run(call, { words, limit, cursor }) {
      const wanted = wordsOf(words).join(" ")
      if (!wanted) throw new EarshotError("invalid_input", `${quoted(words)} has no letters or digits to search for.`)
      return pageOf(call, await call.tx.all(selectMatching, { ...boundsOf(call, limit, cursor), words: wanted }), limit)
    },
  },
} satisfies Partial<Handlers<typeof mailOperations>>

async function findHistory(call: Call, input: ParsedInputOf<typeof mailOperations.history>): Promise<Hit[]> {
  const { tx, roster, speaker } = call
  const { member, with: other, thread } = input
  const bounds = boundsOf(call, input.limit, input.cursor)
  if (thread !== undefined) {
    // The id is tried as a thread's first, since a member that joined later may not see the message that began it.
    const hits = await tx.all(selectThread, { ...bounds, thread })
    if (hits.length > 0) return hits
    return tx.all(selectThread, { ...bounds, thread: (await requireMessage(call, thread)).thread })
  }
  const room = roster.findRoom(member ?? "") ?? roster.findRoom(other ?? "")
  if (room) {
    if (member !== undefined && other !== undefined)
      throw new EarshotError("invalid_input", `${room.name} is a room, so its history takes no second name.`)
    requireInRoom(room, speaker)
    return tx.all(selectRoom, { ...bounds, room: room.id })
  }
  if (member === undefined && other === undefined && speaker.human) return tx.all(selectAll, bounds)

  const a = member === undefined ? speaker.id : idOf(call, member)
  if (other === undefined) {
    const sent = await tx.all(selectSent, { ...bounds, sender: a })
    return [...sent, ...(await tx.all(selectReceived, { ...bounds, recipient: a }))]
  }
  const b = idOf(call, other)
  const between = (sender: number, recipient: number) => tx.all(selectBetween, { ...bounds, sender, recipient })
  return [...(await between(a, b)), ...(await between(b, a))]
}

function idOf({ roster }: Call, name: string): number {
  return nameKey(name) === HUB ? SYSTEM_MEMBER.id : roster.requireByAnyName(name).id
}

function boundsOf({ speaker }: Call, limit: number, cursor: string | undefined): PageBounds {
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) {
    throw new EarshotError("invalid_input", `${quoted(cursor)} is not a cursor.`, "Pass `next` of the page before.")
  }
  return { viewer: viewerOf(speaker), before: cursor === undefined ? NO_BOUND : Number(cursor), limit: limit + 1 }
}

async function pageOf({ tx, roster }: Call, found: Hit[], limit: number): Promise<Page> {
  const newestFirst = [...new Map(found.map((row) => [row.seq, row])).values()].sort((a, b) => b.seq - a.seq)
  const seqs = withinPageBytes(newestFirst.slice(0, limit)).map(({ seq }) => seq)
  const messages = (await loadMessages(tx, seqs)).map((row) => viewMessage(roster, row))
  return { messages, next: seqs.length < newestFirst.length ? String(seqs.at(-1)) : null }
}
