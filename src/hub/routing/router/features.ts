// What the digest and the profiles compare: a text's words, its pairs of words, and pieces of its words.
import type { Word } from "./tokenize.js"

export interface Feature {
  weight: number
  /** The word that it came from. */
  word: Word
}

const PAIR_WEIGHT = 0.7
const PIECE_WEIGHT = 0.25
const SMALL_WORD_WEIGHT = 0.7
const SHORTEST_PIECE = 3
const LONGEST_PIECE = 5

export const wordKey = (stem: string): string => `=${stem}`

export function featuresOf(words: readonly Word[]): Map<string, Feature> {
  const features = new Map<string, Feature>()
  let previous: Word | undefined
  for (const word of words) {
    const weight = word.isContent ? 1 : SMALL_WORD_WEIGHT
    const pair = { weight: PAIR_WEIGHT * weight, word: word.isContent ? word : (previous ?? word) }
    features.set(`${previous?.stem ?? ""}+${word.stem}`, pair)
    previous = word
    features.set(wordKey(word.stem), { weight, word })
    if (!word.isContent) continue
    const piece = { weight: PIECE_WEIGHT, word }
    const padded = `<${word.text}>`
    for (let length = SHORTEST_PIECE; length <= LONGEST_PIECE; length++) {
      for (let at = 0; at + length <= padded.length; at++) features.set(padded.slice(at, at + length), piece)
    }
  }
  if (previous) features.set(`${previous.stem}+`, { weight: PAIR_WEIGHT, word: previous })
  return features
}
