import { withoutEscapeCodes } from "../../../core/escape-codes.js"
import { UNSPACED_SCRIPTS } from "../../../core/text.js"

const WORD_CHARACTER = String.raw`[\p{L}\p{N}]`
const UNSPACED = new RegExp(`[${UNSPACED_SCRIPTS}]`, "u")

const compiled = new WeakMap<readonly string[], RegExp>()

/**
 * Whether `text` contains any of the phrases as whole words, ignoring case and colour codes. A space also matches `_`,
 * `-` and a line break, and `*` at the end of a word matches any ending.
 */
export function containsPhrase(text: string, phrases: readonly string[]): boolean {
  const pattern = compiled.get(phrases) ?? new RegExp(phrases.map(patternOf).join("|") || "(?!)", "iu")
  compiled.set(phrases, pattern)
  const plain = withoutEscapeCodes(text)
  return pattern.test(text) || (plain !== text && pattern.test(plain))
}

function patternOf(written: string): string {
  const phrase = written.normalize("NFKC")
  const body = phrase
    .replace(/[\\^$.*+?()[\]{}|/]/g, String.raw`\$&`)
    .replace(/(?<=[\p{L}\p{N}])\\\*(?= |$)/gu, `${WORD_CHARACTER}*`)
    .replaceAll(" ", String.raw`[\s_\-]+`)
  const characters = [...phrase]
  const before = isWordEdge(characters[0]) ? `(?<!${WORD_CHARACTER})` : ""
  const after = isWordEdge(characters.at(-1)) ? `(?!${WORD_CHARACTER})` : ""
  return before + body + after
}

function isWordEdge(character = ""): boolean {
  return /[\p{L}\p{N}]/u.test(character) && !UNSPACED.test(character)
}
