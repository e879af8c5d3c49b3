import { extractFeatures, unigramKey } from "./features.js"
import { impliedStems } from "./role-vocabulary.js"
import { keywordsOf, tokenize } from "./tokenize.js"
import type { Profile } from "./types.js"

/** An agent's profile, in the same feature space as a post. */
export interface ProfileFeatures {
  /** By feature key. */
  weights: ReadonlyMap<string, number>
  /** The stems of the profile's keywords, without the agent's name. */
  stems: ReadonlySet<string>
  /** The stems that the role vocabulary adds, each with the word of the profile that implied it. */
  implied: ReadonlyMap<string, string>
}

const NAME_WEIGHT = 0.7
const IMPLIED_WEIGHT = 0.8
const MAX_PROFILE_LENGTH = 4000
const MAX_CACHED = 512

// Profiles seldom change, and extracting the features of ten takes longer than a decision.
const cache = new Map<string, ProfileFeatures>()

export function profileFeatures({ name, role, description, skills, subjects }: Profile): ProfileFeatures {
  const labels = [role ?? "", ...skills, ...subjects].join("\n").slice(0, MAX_PROFILE_LENGTH)
  const prose = (description ?? "").slice(0, MAX_PROFILE_LENGTH)
  const key = `${name}\0${labels}\0${prose}`
  const features = cache.get(key) ?? extract(name, labels, prose)
  if (cache.size >= MAX_CACHED) cache.clear()
  cache.set(key, features)
  return features
}

function extract(name: string, labels: string, prose: string): ProfileFeatures {
  const [nameTokens, labelTokens, proseTokens] = [tokenize(name), tokenize(labels), tokenize(prose)]
  const weights = new Map<string, number>()
  const implied = new Map<string, string>()
  const raise = (key: string, weight: number) => weights.set(key, Math.max(weight, weights.get(key) ?? 0))
  for (const tokens of [labelTokens, nameTokens, proseTokens]) {
    for (const [key, { weight, token }] of extractFeatures(tokens))
      if (token.isKeyword) raise(key, tokens === nameTokens ? weight * NAME_WEIGHT : weight)
    // A description of up to three words is read as a role.
    const isLabel = tokens !== proseTokens || tokens.length <= 3
    for (const { text } of tokens)
      for (const stem of impliedStems(text, isLabel)) implied.set(stem, implied.get(stem) ?? text)
  }
  for (const stem of implied.keys()) raise(unigramKey(stem), IMPLIED_WEIGHT)
  return { weights, stems: new Set(keywordsOf([...labelTokens, ...proseTokens]).map(({ stem }) => stem)), implied }
}
