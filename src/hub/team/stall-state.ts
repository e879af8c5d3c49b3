import type { Stall, StallCause } from "../../contract/stall.js"
import { isoTime } from "../../core/clock.js"
import { endOf, oneLine, truncate } from "../../core/text.js"

// The JSON in a member's `stall` column, which hub/stalls writes.

const MAX_QUOTE_IN_VIEW = 300

export interface StoredStall {
  readonly cause: StallCause
  readonly since: number
  readonly until: number | null
  /** In the hub's own words, so it may be shown to anyone. It follows the member's name. */
  readonly detail: string
  /** What the agent or its client said. It may hold secrets, so it reaches no guest, webhook or event. */
  readonly quote: string | null
  readonly command: string
  /** For a team that stands still: the tasks that nobody is moving. */
  readonly idleTasks?: readonly number[]
  /** Who has been told, and by which messages. */
  readonly report: { readonly at: number; readonly to: readonly number[]; readonly notices: readonly number[] } | null
  /** When it went onto the humans' list. Stalls that went there together are one item. */
  readonly listedAt: number | null
}

export function viewStall(stall: StoredStall, { withQuote }: { withQuote: boolean }): Stall {
  const { cause, since, until, detail, quote, command } = stall
  const introduction = cause === "dialog" ? "" : `. ${introduceQuote(stall)}`
  const said = withQuote && quote ? `${introduction}: "${oneLine(shortQuote(stall, MAX_QUOTE_IN_VIEW))}"` : ""
  return { cause, since: isoTime(since), until: isoTime(until), detail: detail + said, command }
}

export function introduceQuote({ cause }: StoredStall): string {
  return cause === "stopped" ? "Its last words" : cause === "silent" ? "The call" : "The error"
}

/** Last words keep their end, which is where the question is. */
export function shortQuote({ cause, quote }: StoredStall, length: number): string {
  const text = quote?.trim() ?? ""
  if (cause === "stopped") return endOf(text, length)
  return text.length <= length ? text : `${truncate(text, length)}…`
}

export function isEndedByAnyCall(stall: StoredStall | null): boolean {
  return stall?.cause === "silent" || stall?.cause === "ended" || stall?.cause === "stopped"
}
