import type { Token } from "./tokenize.js"

export interface Feature {
  weight: number
  /** The token that the feature is credited to when a decision is explained. */
  token: Token
}

const BIGRAM_WEIGHT = 0.7
const NGRAM_WEIGHT = 0.25
const STOP_WORD_WEIGHT = 0.7
const MIN_NGRAM = 3
const MAX_NGRAM = 5

export const unigramKey = (stem: string): string => `=${stem}`

export const isKeywordFeature = (key: string, token: Token): boolean =>
  token.isKeyword && key === unigramKey(token.stem)

/** A text's features, by key: stems (`=slow`), bigrams of stems (`slow+query`) and character n-grams (`<slo`). */
export function extractFeatures(tokens: readonly Token[]): Map<string, Feature> {
  const features = new Map<string, Feature>()
  let previous: Token | undefined
  for (const token of tokens) {
    const weight = token.isKeyword ? 1 : STOP_WORD_WEIGHT
    const bigram = { weight: BIGRAM_WEIGHT * weight, token: token.isKeyword ? token : (previous ?? token) }
    features.set(`${previous?.stem ?? ""}+${token.stem}`, bigram)
    previous = token
    features.set(unigramKey(token.stem), { weight, token })
    if (!token.isKeyword) continue
    const ngram = { weight: NGRAM_WEIGHT, token }
    const padded = `<${token.text}>`
    for (let length = MIN_NGRAM; length <= MAX_NGRAM; length++) {
      for (let at = 0; at + length <= padded.length; at++) features.set(padded.slice(at, at + length), ngram)
    }
  }
  if (previous) features.set(`${previous.stem}+`, { weight: BIGRAM_WEIGHT, token: previous })
  return features
}
