// When the hub repeats a member's words, it records whose they are and where they stand, so that erasing finds them.

/** Whose words they are, and the task that they were written on, if any. */
export interface Source {
  member?: number
  task?: number
  /** Stands in for `member` on a task that was stored without authors: the log tells who wrote this field. */
  field?: string
}

export interface TextQuote {
  of: readonly Source[]
  start: number
  end: number
}

export interface DataQuote {
  of: readonly Source[]
  /** From the top of the message's content, as in `["data", "request"]`. An empty path stands for the whole message. */
  path: readonly (string | number)[]
}

export type Quote = TextQuote | DataQuote

/** Text that knows which of its parts are quoted. */
export interface Wording {
  readonly text: string
  readonly quotes: readonly TextQuote[]
}

export function quoteOf(text: string, of: readonly Source[]): Wording {
  return { text, quotes: text && of.length > 0 ? [{ of, start: 0, end: text.length }] : [] }
}

export function joined(parts: readonly (Wording | string)[], separator = ""): Wording {
  let text = ""
  const quotes: TextQuote[] = []
  for (const [index, part] of parts.entries()) {
    if (index > 0) text += separator
    if (typeof part !== "string") quotes.push(...shifted(part.quotes, text.length))
    text += typeof part === "string" ? part : part.text
  }
  return { text, quotes }
}

/** A template tag that keeps track of the quotes in its parts. */
export function worded(strings: TemplateStringsArray, ...parts: (Wording | string)[]): Wording {
  return joined(strings.flatMap((string, index) => [string, parts[index] ?? ""]))
}

/** For a text that a template has just been filled into, such as a voice's line: finds where its parts went. */
export function containing(text: string, parts: readonly Wording[]): Wording {
  const quotes: TextQuote[] = []
  for (const part of parts.filter(({ quotes }) => quotes.length > 0))
    for (let at = text.indexOf(part.text); at >= 0; at = text.indexOf(part.text, at + part.text.length))
      quotes.push(...shifted(part.quotes, at))
  return { text, quotes }
}

function shifted(quotes: readonly TextQuote[], by: number): TextQuote[] {
  return quotes.map(({ of, start, end }) => ({ of, start: start + by, end: end + by }))
}

/** Applies `change`, such as an escape, to each quote and to each piece between them. Quotes must not overlap. */
export function mapped({ text, quotes }: Wording, change: (piece: string) => string): Wording {
  const pieces = quotes.flatMap(({ of, start, end }, index) => [
    change(text.slice(quotes[index - 1]?.end ?? 0, start)),
    quoteOf(change(text.slice(start, end)), of),
  ])
  return joined([...pieces, change(text.slice(quotes.at(-1)?.end ?? 0))])
}
