// Text as the router reads it: words, their stems, and the clauses of a post.

import { normalized, UNSPACED_SCRIPTS } from "../../../core/text.js"

export interface Word {
  /** In lower case, as it was written. */
  text: string
  stem: string
  /** False for the small words that any sentence has. */
  isContent: boolean
}

const LONGEST_WORD = 32
const HEAD = 450
const TAIL = 150

const UNSPACED = `${UNSPACED_SCRIPTS}ー`
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu")
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu
const CLAUSE_END = /[.?!]+\s+|[;\n。？！；]+|,?\s+(?:and|but|plus|also)\s+/i

export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/))

const SMALL_WORDS = setOf(`
  a about after again all also am an and any anybody anyone anything are arent as at be because been before being
  both but by can cant could couldnt did didnt do does doesnt doing done dont each else for from get gets getting go
  going got had has hasnt have havent having he hello her here hers hey hi him his how hows i if im in into is isnt it
  its ive just let lets like look looks may me might more most much must my need needs no nor not now of off ok okay on
  one only onto or other our out over own owns please really same shall she should so some somebody someone something
  still such take than thank thanks that thats the their them then there theres these they think this those to too up
  us very want was wasnt we well were what whats when where which while who whom whose why will with wont would yes yet
  you your youre handle handles know knows help helps check see tell try give make seem seems thing things today yesterday
`)

/** A post says what it is about at its start and its end. The middle of a long one is mostly what was pasted. */
export function gistOf(text: string): string {
  if (text.length <= HEAD + TAIL) return text
  return `${text.slice(0, HEAD).replace(/\s\S{0,32}$/, "")}\n${text.slice(-TAIL).replace(/^\S{0,32}\s/, "")}`
}

export function wordsOf(text: string): Word[] {
  const plain = normalized(text, "NFKC").replace(CAMEL_HUMP, " ").toLowerCase().replace(/['’]/g, "")
  const words: Word[] = []
  for (const [run, unspaced] of plain.matchAll(WORD)) {
    for (const word of unspaced ? pairsOf(run) : [run]) {
      if (word.length > LONGEST_WORD) continue
      const isContent = word.length > 1 && !SMALL_WORDS.has(word) && !/^\d+$/.test(word)
      words.push({ text: word, stem: stemOf(word), isContent })
    }
  }
  return words
}

/** The words that say what a text is about, each once. */
export function contentOf(words: readonly Word[]): Word[] {
  const byStem = new Map<string, Word>()
  for (const word of words) if (word.isContent && !byStem.has(word.stem)) byStem.set(word.stem, word)
  return [...byStem.values()]
}

export function clausesOf(text: string): string[] {
  return text.split(CLAUSE_END).filter((clause) => clause.trim())
}

/** In a script without spaces, two characters are the nearest thing to a word. */
function pairsOf(run: string): string[] {
  const characters = [...run]
  return characters.length < 2 ? characters : characters.slice(1).map((second, at) => characters[at] + second)
}

/** Joins the commonest English forms. Pieces of words make up for what it misses, and for other languages. */
export function stemOf(word: string): string {
  if (word.length < 4) return word
  return word
    .replace(/ie[sd]$/, "y")
    .replace(/(?<![su])s$/, "")
    .replace(/(?<=.{3})(?:ing|ed)$|(?<=.{4})(?:er|ion|ment)$/, "")
    .replace(/(?<=.{3})e$/, "")
    .replace(/(?<=..)(.)\1$/, "$1")
}
