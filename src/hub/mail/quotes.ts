import type { QuoteSource, TextQuote } from "../../contract/quote.js"

// Builds the text of the hub's messages, and records where it repeats members' words, so that erasing can find them.

/** Text that knows which of its parts are quoted. */
export interface QuotingText {
  readonly text: string
  readonly quotes: readonly TextQuote[]
}

export function plainText(text: QuotingText | string): string {
  return typeof text === "string" ? text : text.text
}

export function quoteOf(text: string, of: readonly QuoteSource[]): QuotingText {
  return { text, quotes: text && of.length > 0 ? [{ of, start: 0, end: text.length }] : [] }
}

export function joinTexts(parts: readonly (QuotingText | string)[], separator = ""): QuotingText {
  let text = ""
  const quotes: TextQuote[] = []
  for (const [index, part] of parts.entries()) {
    if (index > 0) text += separator
    if (typeof part !== "string") quotes.push(...shifted(part.quotes, text.length))
    text += plainText(part)
  }
  return { text, quotes }
}

/** A template tag that keeps track of the quotes in its parts. */
export function quoting(strings: TemplateStringsArray, ...parts: (QuotingText | string)[]): QuotingText {
  return joinTexts(strings.flatMap((string, index) => [string, parts[index] ?? ""]))
}

/** Finds the `parts` in a text that was built from them by other means, such as a filled-in voice line. */
export function locateQuotes(text: string, parts: readonly QuotingText[]): QuotingText {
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
export function mapText({ text, quotes }: QuotingText, change: (piece: string) => string): QuotingText {
  const pieces = quotes.flatMap(({ of, start, end }, index) => [
    change(text.slice(quotes[index - 1]?.end ?? 0, start)),
    quoteOf(change(text.slice(start, end)), of),
  ])
  return joinTexts([...pieces, change(text.slice(quotes.at(-1)?.end ?? 0))])
}
