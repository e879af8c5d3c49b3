import type { ClientName } from "../../contract/client-names.js"
import { DAY } from "../../core/duration.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { query } from "../store/query.js"
import type { ConversationRow } from "../store/tables/usage.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Context, WriteContext } from "../team/context.js"
import type { Session } from "../team/sessions.js"
import type { Counted } from "./count-once.js"

// A conversation's records are counted from the first turn that a member has in it until the last window leaves it.
// There is one row for each, however many members and sessions have had it, so its records are read once.

const KEEP_FINISHED_FOR = 60 * DAY

export interface Conversation extends Omit<ConversationRow, "details" | "client"> {
  client: ClientName
  transcript: string
  /** On a shared database: the machine that has the transcript. */
  machine?: string
  cursor?: unknown
  recent: Counted
  /** Until a request has been found in its records, they may be in a form that the reader doesn't know. */
  hasRequests?: true
  /** How the conversation stood at the last reading. Undefined if that failed. */
  lastRead?: "mid-turn" | "idle" | "closed"
}

const selectUnfinished = query(({ selectFrom }) => selectFrom("conversations").selectAll().where("finished", "=", 0))

const selectOne = query(({ selectFrom }, p: Pick<ConversationRow, "client" | "native_id">) =>
  selectFrom("conversations").selectAll().where("client", "=", p.client).where("native_id", "=", p.native_id),
)

const selectLastId = query(({ selectFrom }) => selectFrom("conversations").select((eb) => eb.fn.max("id").as("id")))

const update = query(({ updateTable }, p: ConversationRow) =>
  updateTable("conversations")
    .set({ counted_until: p.counted_until, closed_at: p.closed_at, finished: p.finished, details: p.details })
    .where("client", "=", p.client)
    .where("native_id", "=", p.native_id),
)

const removeOld = query(({ deleteFrom }, p: { before: number }) =>
  deleteFrom("conversations").where("closed_at", "<", p.before),
)

export async function unfinishedConversations(tx: ReadTransaction): Promise<Conversation[]> {
  return (await tx.all(selectUnfinished)).map(fromRow)
}

export async function findConversation(tx: ReadTransaction, key: Pick<Conversation, "client" | "native_id">) {
  const row = await tx.first(selectOne, key)
  return row && fromRow(row)
}

export function saveConversation(tx: Transaction, conversation: Conversation): Promise<void> {
  return tx.run(update, toRow(conversation))
}

/** Call it when a turn begins. Returns the conversation's id, or 0 if no hub can read its records. */
export async function enterConversation(change: WriteContext, session: Session): Promise<number> {
  const { tx } = change
  const { client, nativeId: native_id, transcript, machine, remote } = session
  if (remote || !native_id || !transcript || !ADAPTERS[client].loadUsageReader) return 0
  const known = await findConversation(tx, { client, native_id })
  if (known?.closed_at === null && known.transcript === transcript && known.machine === machine) return known.id

  await closeLeftConversations(change)
  const open = { client, native_id, transcript, machine, closed_at: null, finished: 0, lastRead: undefined } as const
  const fromNow = { counted_until: tx.now - 1, recent: {} }
  if (known) {
    // Whatever was added while no member had it is skipped, unless the last member's part has yet to be read.
    const isCaughtUp = known.lastRead === "closed" || known.finished
    await saveConversation(tx, { ...known, ...open, ...(isCaughtUp && fromNow) })
    return known.id
  }
  const id = ((await tx.first(selectLastId))?.id ?? 0) + 1
  await tx.run(removeOld, { before: tx.now - KEEP_FINISHED_FOR })
  await tx.insert("conversations", [toRow({ id, ...open, ...fromNow })])
  return id
}

export async function closeLeftConversations(change: WriteContext): Promise<void> {
  const { tx } = change
  for (const conversation of await unfinishedConversations(tx))
    if (conversation.closed_at === null && sessionsIn(change, conversation).length === 0)
      await saveConversation(tx, { ...conversation, closed_at: tx.now })
}

export function sessionsIn({ sessions }: Context, { client, native_id }: Conversation): Session[] {
  return sessions.all.filter((session) => session.client === client && session.nativeId === native_id)
}

export function isSameConversation(a: Conversation, b: Conversation): boolean {
  return JSON.stringify(toRow(a)) === JSON.stringify(toRow(b))
}

function fromRow({
  id,
  client,
  native_id,
  counted_until,
  closed_at,
  finished,
  details,
}: ConversationRow): Conversation {
  return { ...JSON.parse(details), id, client, native_id, counted_until, closed_at, finished }
}

function toRow(conversation: Conversation): ConversationRow {
  const { id, client, native_id, counted_until, closed_at, finished } = conversation
  const { transcript, machine, cursor, recent, hasRequests, lastRead } = conversation
  const details = JSON.stringify({ transcript, machine, cursor, recent, hasRequests, lastRead })
  return { id, client, native_id, counted_until, closed_at, finished, details }
}
