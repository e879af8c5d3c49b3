import { type RawBuilder, sql } from "kysely"
import { indexWords, queryWords } from "../../core/search-words.js"
import { type Builder, query } from "./query.js"
import type { Transaction } from "./transaction.js"

// We split text into words ourselves, so that both databases find the same messages.

// PostgreSQL keeps less than 1 MiB of distinct words for one text.
const MAX_BYTES = 800_000

/** The words of a query, for `messagesMatching`. Each is its other forms and then its prefix, with bars between. */
export function wordsOf(query: string): string[] {
  return queryWords(query).map(({ prefix, forms }) => [...forms, prefix].join("|"))
}

const insert = query(({ db, team, dialect }, p: { message: number; words: string }) => ({
  compile: () =>
    (dialect === "sqlite"
      ? sql`insert into search (rowid, words) values (cast(${p.message} as integer), ${p.words})`
      : sql`insert into search values (${team}, ${p.message}, array_to_tsvector(string_to_array(${p.words}, ' ')))`
    ).compile(db),
}))

export async function indexText(tx: Transaction, message: number, text: string): Promise<void> {
  let bytes = 0
  const words = indexWords(text).filter((word) => {
    bytes += Buffer.byteLength(word) + 4
    return bytes < MAX_BYTES
  })
  if (words.length > 0) await tx.run(insert, { message, words: words.join(" ") })
}

const remove = query(({ db, team, dialect, each }, p: { messages: readonly number[] }) => ({
  compile: () =>
    (dialect === "sqlite"
      ? sql`delete from search where rowid in ${each(p.messages)}`
      : sql`delete from search where team = ${team} and message in ${each(p.messages)}`
    ).compile(db),
}))

export async function removeFromIndex(tx: Transaction, messages: readonly number[]): Promise<void> {
  await tx.run(remove, { messages })
}

/** The messages that match each of `words`, which come from `shellWords` and are joined by spaces. For use after `in`. */
export function messagesMatching({ team, dialect }: Builder, words: string): RawBuilder<number> {
  return dialect === "sqlite"
    ? sql`(select rowid from search
           where search match '("' || replace(replace(${words}, ' ', '"*) AND ("'), '|', '" OR "') || '"*)')`
    : sql`(select message from search where team = ${team}
           and words @@ ('(''' || replace(replace(${words}, ' ', ''':*)&('''), '|', '''|''') || ''':*)')::tsquery)`
}
