import { normalized, UNSPACED_SCRIPTS } from "../../../core/text.js"

export interface Token {
  /** The word in lower case. */
  text: string
  stem: string
  /** False for stop words, numbers and single characters. */
  isKeyword: boolean
}

const MAX_WORD_LENGTH = 32
const EXCERPT_HEAD = 450
const EXCERPT_TAIL = 150

const UNSPACED = `${UNSPACED_SCRIPTS}ー`
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu")
const CAMEL_CASE_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu
const CLAUSE_END = /[.?!]+\s+|[;\n。？！；]+|,?\s+(?:and|but|plus|also)\s+/i

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/))

const STOP_WORDS = wordSet(`
  a about after again all also am an and any anybody anyone anything are arent as at be because been before being
  both but by can cant could couldnt did didnt do does doesnt doing done dont each else for from get gets getting go
  going got had has hasnt have havent having he hello her here hers hey hi him his how hows i if im in into is isnt it
  its ive just let lets like look looks may me might more most much must my need needs no nor not now of off ok okay on
  one only onto or other our out over own owns please really same shall she should so some somebody someone something
  still such take than thank thanks that thats the their them then there theres these they think this those to too up
  us very want was wasnt we well were what whats when where which while who whom whose why will with wont would yes yet
  you your youre handle handles know knows help helps check see tell try give make seem seems thing things today yesterday
`)

/** The start and the end of a text, which give its topic. The middle of a long post is mostly pasted material. */
export function excerpt(text: string): string {
  if (text.length <= EXCERPT_HEAD + EXCERPT_TAIL) return text
  return `${text.slice(0, EXCERPT_HEAD).replace(/\s\S{0,32}$/, "")}\n${text.slice(-EXCERPT_TAIL).replace(/^\S{0,32}\s/, "")}`
}

export function tokenize(text: string): Token[] {
  const plain = normalized(text, "NFKC").replace(CAMEL_CASE_BOUNDARY, " ").toLowerCase().replace(/['’]/g, "")
  const tokens: Token[] = []
  for (const [run, unspaced] of plain.matchAll(WORD)) {
    for (const word of unspaced ? characterBigrams(run) : [run]) {
      if (word.length > MAX_WORD_LENGTH) continue
      const isKeyword = word.length > 1 && !STOP_WORDS.has(word) && !/^\d+$/.test(word)
      tokens.push({ text: word, stem: stemOf(word), isKeyword })
    }
  }
  return tokens
}

/** The tokens that carry the topic, one for each stem. */
export function keywordsOf(tokens: readonly Token[]): Token[] {
  const byStem = new Map<string, Token>()
  for (const token of tokens) if (token.isKeyword && !byStem.has(token.stem)) byStem.set(token.stem, token)
  return [...byStem.values()]
}

export function splitClauses(text: string): string[] {
  return text.split(CLAUSE_END).filter((clause) => clause.trim())
}

/** Scripts without spaces are tokenized into overlapping pairs of characters. */
function characterBigrams(run: string): string[] {
  const characters = [...run]
  return characters.length < 2 ? characters : characters.slice(1).map((second, at) => characters[at] + second)
}

/**
 * A light stemmer for English. Character n-grams make up for the forms that it misses, and for other languages.
 * Stored digests are keyed by these stems, so a change here would hide learned words from routing and from erasing.
 */
export function stemOf(word: string): string {
  if (word.length < 4) return word
  return word
    .replace(/ie[sd]$/, "y")
    .replace(/(?<![su])s$/, "")
    .replace(/(?<=.{3})(?:ing|ed)$|(?<=.{4})(?:er|ion|ment)$/, "")
    .replace(/(?<=.{3})e$/, "")
    .replace(/(?<=..)(.)\1$/, "$1")
}
