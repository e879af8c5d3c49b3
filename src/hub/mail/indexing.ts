import { query } from "../store/query.js"
import { indexText } from "../store/search-index.js"
import type { Store } from "../store/store.js"
import type { MessageRow } from "../store/tables/mail.js"
import type { Transaction } from "../store/transaction.js"
import { textsIn } from "./json-texts.js"
import { contentOf } from "./messages.js"

// Indexing in the transaction that sends would more than halve the rate of sending, so a search catches up first.

const STEP = 100
/** A step blocks the event loop, and a hub that answers no probe for seconds is taken for dead. */
const MAX_CHARACTERS_PER_STEP = 1_000_000

const selectUnindexed = query(({ selectFrom }, p: { after: number }) =>
  selectFrom("messages").select(["seq", "content", "tags"]).where("seq", ">", p.after).orderBy("seq").limit(STEP),
)

/** Indexes the messages sent since the last search, in small steps between which other writes get their turn. */
export async function catchUpIndex(store: Store): Promise<void> {
  while (await store.write(indexSome));
}

/** Returns whether more may be left. */
async function indexSome(tx: Transaction): Promise<boolean> {
  const rows = await tx.all(selectUnindexed, { after: tx.team.indexed_seq })
  let characters = 0
  for (const row of rows) {
    if (characters > MAX_CHARACTERS_PER_STEP) return true
    characters += row.content.length
    await indexMessage(tx, row)
    tx.team.indexed_seq = row.seq
  }
  return rows.length === STEP
}

export async function indexMessage(tx: Transaction, row: Pick<MessageRow, "seq" | "content" | "tags">): Promise<void> {
  const { subject, text, display, data, ref, options = [] } = contentOf(row)
  await indexText(tx, row.seq, [subject, text, display, ...textsIn(data), ref?.value, ...options, row.tags].join("\n"))
}
