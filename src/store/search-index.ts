import { type RawBuilder, sql } from "kysely"
import { normalized, UNSPACED_SCRIPTS } from "../core/text.js"
import { type Builder, query } from "./query.js"
import type { Transaction } from "./transaction.js"

// We split text into words ourselves, so that both databases find the same messages.

const UNSPACED = new RegExp(`[${UNSPACED_SCRIPTS}]+`, "gu")
const LONGEST_WORD = 40
// PostgreSQL keeps less than 1 MiB of distinct words for one text.
const MOST_BYTES = 800_000

/** The distinct words of a text, without case or accents. Scripts that have no spaces are cut into pairs. */
export function wordsOf(text: string): string[] {
  const bare = normalized(text, "NFKD").replace(/[\u0300-\u036f]/g, "")
  const plain = normalized(bare, "NFC")
    .toLowerCase()
    .replace(UNSPACED, (run) => ` ${[...run].map((first, at, all) => first + (all[at + 1] ?? "")).join(" ")} `)
  const words = plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  return [...new Set(words.map((word) => word.slice(0, LONGEST_WORD).toWellFormed()))]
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
  const words = wordsOf(text).filter((word) => {
    bytes += Buffer.byteLength(word) + 4
    return bytes < MOST_BYTES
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

/** The messages that have a word starting with each of `words`, which are joined by spaces. For use after `in`. */
export function messagesMatching({ team, dialect }: Builder, words: string): RawBuilder<number> {
  return dialect === "sqlite"
    ? sql`(select rowid from search where search match '"' || replace(${words}, ' ', '"* "') || '"*')`
    : sql`(select message from search where team = ${team}
           and words @@ ('''' || replace(${words}, ' ', ''':* & ''') || ''':*')::tsquery)`
}
