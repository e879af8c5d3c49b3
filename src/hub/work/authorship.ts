import type { QuoteSource } from "../../contract/quote.js"
import { escapeMarkdown, oneLine } from "../../core/text.js"
import { mapText, type QuotingText, quoteOf, quoting } from "../mail/quotes.js"
import type { Teammate } from "../team/teammate.js"
import { formatTaskId, type StoredTask, type WrittenField } from "./tasks.js"

// Records who wrote each field of a task, and quotes those fields so that erasing can find the copies.

/** A field that was copied from another task has both tasks as sources. */
export function sourcesOf(task: StoredTask, field: WrittenField): QuoteSource[] {
  const recorded = task.authors?.[field] ?? [{ field }]
  return recorded.flatMap((source) =>
    source.task === undefined ? [{ ...source, task: task.number }] : [source, { task: task.number }],
  )
}

/** The task's authors, once `member` has written these fields. */
export function withAuthor(
  { authors }: Pick<StoredTask, "authors">,
  member: Teammate,
  fields: readonly WrittenField[],
): StoredTask["authors"] {
  return { ...authors, ...Object.fromEntries(fields.map((field) => [field, [{ member: member.id }]])) }
}

/** Undefined once the reason is erased, and for a block that format 10 stored. */
export function whoBlocked({ block, authors }: StoredTask): number | undefined {
  return block ? authors?.block?.[0]?.member : undefined
}

export function quoteField(task: StoredTask, field: WrittenField, text: string): QuotingText {
  return quoteOf(text, sourcesOf(task, field))
}

/** As in `t12 "Write the API"`. */
export function quoteTitle(task: StoredTask): QuotingText {
  return quoting`${formatTaskId(task)} "${quoteField(task, "title", oneLine(task.title, 80))}"`
}

export function quoteResult(task: StoredTask, longest?: number): QuotingText {
  return quoteField(task, "result", excerpt(task.result ?? "", longest))
}

export function quoteBlockReason(task: StoredTask): QuotingText {
  return quoteField(task, "block", excerpt(task.block?.why ?? "", 400))
}

export function describeBlock(task: StoredTask): QuotingText {
  return quoting`It is blocked: ${quoteBlockReason(task)}`
}

/** The start of a text, as one sentence. */
export function excerpt(text: string, longest = 200): string {
  const line = oneLine(text, longest)
  return /[.!?…]$/.test(line) ? line : `${line}.`
}

export function escapeQuotingText(text: QuotingText): QuotingText {
  return mapText(text, escapeMarkdown)
}
