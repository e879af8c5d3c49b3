// When the hub repeats a member's words, it records the author and the position, so that erasing can find the copy.

/** The author of quoted words, and the task that they were written on, if any. */
export interface QuoteSource {
  member?: number
  task?: number
  /** Replaces `member` on a task that was stored without authors. The log tells who wrote this field. */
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
