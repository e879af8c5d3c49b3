// When the hub repeats a member's words, it records whose they are and where they stand, so that erasing finds them.

/** Whose words they are, and the task that they were written on, if any. */
export interface QuoteSource {
  member?: number
  task?: number
  /** Stands in for `member` on a task that was stored without authors: the log tells who wrote this field. */
  field?: string
}

export interface TextQuote {
  of: readonly QuoteSource[]
  start: number
  end: number
}

export interface DataQuote {
  of: readonly QuoteSource[]
  /** From the top of the message's content, as in `["data", "request"]`. An empty path stands for the whole message. */
  path: readonly (string | number)[]
}

export type Quote = TextQuote | DataQuote
