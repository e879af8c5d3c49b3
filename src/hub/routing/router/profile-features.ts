// A profile, read into the same features as a post.
import { featuresOf, wordKey } from "./features.js"
import { tradeOf } from "./role-vocabulary.js"
import { contentOf, wordsOf } from "./tokenize.js"
import type { Profile } from "./types.js"

export interface Reading {
  /** How strongly the profile claims each feature. */
  claims: ReadonlyMap<string, number>
  /** The stems of its own words, without the name. */
  stems: ReadonlySet<string>
  /** The stems that its trade brings along, each with the word that names the trade. */
  trades: ReadonlyMap<string, string>
}

const NAME_WEIGHT = 0.7
const TRADE_WEIGHT = 0.8
const LONGEST_PROFILE = 4000
const MOST_KEPT = 512

// Profiles seldom change, and reading ten takes longer than a decision.
const readings = new Map<string, Reading>()

export function readingOf({ name, role, description, skills, subjects }: Profile): Reading {
  const labels = [role ?? "", ...skills, ...subjects].join("\n").slice(0, LONGEST_PROFILE)
  const prose = (description ?? "").slice(0, LONGEST_PROFILE)
  const key = `${name}\0${labels}\0${prose}`
  const known = readings.get(key)
  if (known) return known
  if (readings.size >= MOST_KEPT) readings.clear()
  const reading = read(name, labels, prose)
  readings.set(key, reading)
  return reading
}

function read(name: string, labels: string, prose: string): Reading {
  const [nameWords, labelWords, proseWords] = [wordsOf(name), wordsOf(labels), wordsOf(prose)]
  const claims = new Map<string, number>()
  const claim = (key: string, weight: number) => claims.set(key, Math.max(weight, claims.get(key) ?? 0))
  for (const words of [labelWords, proseWords, nameWords]) {
    for (const [key, { weight, word }] of featuresOf(words)) {
      if (word.isContent) claim(key, words === nameWords ? weight * NAME_WEIGHT : weight)
    }
  }
  const trades = new Map<string, string>()
  for (const words of [labelWords, nameWords, proseWords]) {
    // A description of a word or two is a role by another name.
    const isLabel = words !== proseWords || words.length <= 3
    for (const { text } of words) for (const stem of tradeOf(text, isLabel)) trades.set(stem, trades.get(stem) ?? text)
  }
  for (const stem of trades.keys()) claim(wordKey(stem), TRADE_WEIGHT)
  return { claims, stems: new Set(contentOf([...labelWords, ...proseWords]).map(({ stem }) => stem)), trades }
}
