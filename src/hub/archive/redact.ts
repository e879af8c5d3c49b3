import type { Content } from "../../contract/message.js"
import type { Quote, TextQuote } from "../../contract/quote.js"

export const ERASED = "(erased)"

/** Replaces the quotes in `toErase` with the placeholder, and shifts the offsets of the other quotes to match. */
export function redact(content: Content, quotes: readonly Quote[], toErase: readonly Quote[]): Content {
  const result = structuredClone(content)
  for (const quote of toErase) if ("path" in quote) replaceAt(result, quote.path)

  let kept = quotes.filter((quote) => !toErase.includes(quote))
  // The last range is replaced first, so that the offsets of earlier ranges stay valid.
  for (const { start, end } of mergeRanges(toErase.filter((quote) => "start" in quote)).reverse()) {
    result.text = result.text.slice(0, start) + ERASED + result.text.slice(end)
    const shift = (at: number) => (at <= start ? at : Math.max(at, end) - end + start + ERASED.length)
    kept = kept.map((quote) =>
      "path" in quote ? quote : { ...quote, start: shift(quote.start), end: shift(quote.end) },
    )
  }
  return { ...result, quotes: kept }
}

function mergeRanges(quotes: readonly TextQuote[]): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = []
  for (const { start, end } of quotes.toSorted((a, b) => a.start - b.start)) {
    const last = ranges.at(-1)
    if (last && start < last.end) last.end = Math.max(last.end, end)
    else ranges.push({ start, end })
  }
  return ranges
}

function replaceAt(holder: unknown, [key, ...rest]: readonly (string | number)[]): void {
  if (key === undefined || typeof holder !== "object" || holder === null || !(key in holder)) return
  if (rest.length > 0) replaceAt(Reflect.get(holder, key), rest)
  else Reflect.set(holder, key, ERASED)
}
