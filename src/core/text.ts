// Control characters, and the marks that reorder or hide text on screen.
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu
const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/

/** Spells out whatever a terminal would obey, so that text stays text. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`)
}

/** Splits at everything that a terminal or a model might take for the end of a line. */
export function linesOf(text: string): string[] {
  return text.split(LINE_BREAK).map(printable)
}

export function oneLine(text: string, longest = Number.POSITIVE_INFINITY): string {
  const start = text.trimStart().slice(0, longest * 8)
  const line = printable(start.replace(/[\s\u0085]+/g, " ").trim())
  return line.length <= longest ? line : `${truncate(line, longest - 1)}…`
}

/**
 * `normalize` in linear time. Sorting a run of accents is quadratic, so a joiner breaks up any run that is longer than
 * a language needs, as in Unicode's stream-safe format.
 */
export function normalized(text: string, form: "NFC" | "NFKC" | "NFKD"): string {
  if (!/[^\0-\x7f]/.test(text)) return text
  return text.replace(/[\p{M}\uff9e\uff9f]{30}/gu, "$&\u034f").normalize(form)
}

/** The first `length` UTF-16 units, without half a character at the end. */
export function truncate(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, "")
}

/** As `truncate`, from the other side. */
export function keepEnd(text: string, length: number): string {
  return text.slice(Math.max(0, text.length - length)).replace(/^[\udc00-\udfff]/, "")
}

/** At most `length` UTF-16 units of the text's end, after an ellipsis if it is cut. */
export function endOf(text: string, length: number): string {
  return text.length <= length ? text : `…${keepEnd(text, length - 1)}`
}

/** Quotes and shortens a user's value for an error message. */
export function quoted(value: string): string {
  return `"${oneLine(value, 80)}"`
}

/** As in "a, b and c". A list of more than `most` items ends in a count of the rest. */
export function listed(items: readonly string[], conjunction: "and" | "or" = "and", most = 8): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`
}

/** As in "1 task" and "1,200 tasks". */
export function counted(count: number, noun: string): string {
  return `${withCommas(count)} ${count === 1 ? noun : `${noun}s`}`
}

// By hand, because the first use of Intl costs a short-lived command several milliseconds.
export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",")
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`
}

/** Escapes someone's words for our own Markdown, so that they can't become a link, a tag or emphasis. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*[\]<~&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
}

/** The scripts that put no spaces between words, for use in a character class. */
export const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{sc=${script}}`)
  .join("")
