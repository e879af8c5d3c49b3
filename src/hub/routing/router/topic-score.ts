// How well the words of a post fit each agent, by its profile and by what the digest has learned.

import { isOpen, type Learner, type Memory, type Trace } from "./digest-state.js"
import { featuresOf, wordKey } from "./features.js"
import { type Reading, readingOf } from "./profile-features.js"
import type { Word } from "./tokenize.js"
import type { Profile } from "./types.js"

/** A feature of a post, weighted by its rarity. Together, a post's terms have length 1. */
export interface Term {
  key: string
  value: number
  word: Word
  trace: Trace | undefined
}

/** All three are log odds, and add up. */
export interface Fit {
  id: number
  profile: number
  /** From the weights that mistakes have corrected. */
  learned: number
  /** From how often these words were this agent's. */
  familiar: number
  /** For having had much of the latest work. */
  habit: number
  /** What each word of the post adds. */
  byProfile: Map<Word, number>
  byDigest: Map<Word, number>
}

const PROFILE_WEIGHT = 4.5
/** A profile's very word counts in a post of any length, until lessons have shown what the agent handles. */
const WHOLE_WORD = 2
const WHOLE_WORD_LESSONS = 5
const FAMILIAR_WEIGHT = 1
const HABIT_WEIGHT = 0.3
const RARITY_POWER = 1.5
const IMAGINED_LESSONS = 10
/** With this much evidence, in log odds, a topic counts as plain. */
export const PLAIN_TOPIC = 2

export const totalOf = ({ profile, learned, familiar, habit }: Fit): number => profile + learned + familiar + habit

/** The evidence that comes from words that say something, and not from the way that a question is put. */
export function wordedPart(fit: Fit, trust = 1): number {
  return fit.profile + trust * [...fit.byDigest.values()].reduce((a, b) => a + b, 0)
}

export function termsOf(words: readonly Word[], memory: Memory): Term[] {
  const terms: Term[] = []
  let squares = 0
  for (const [key, { weight, word }] of featuresOf(words)) {
    const known = memory.traces.get(key)
    const trace = known && isOpen(memory, known) ? known : undefined
    const rarity = 1 + Math.log((memory.lessons + IMAGINED_LESSONS) / ((trace?.seen ?? 0) + 1))
    const value = weight * rarity ** RARITY_POWER
    terms.push({ key, value, word, trace })
    squares += value * value
  }
  const length = Math.sqrt(squares)
  for (const term of terms) term.value /= length
  return terms
}

/** One for each of the team, in its order. */
export function fitsOf(terms: readonly Term[], team: readonly Profile[], memory: Memory): Fit[] {
  const agents = team.map((profile) => {
    const [reading, learner] = [readingOf(profile), memory.learners.get(profile.id)]
    const kept = shareStillTrue(learner, reading)
    const habit = HABIT_WEIGHT * Math.log1p(kept * (learner?.recent ?? 0))
    const sums = { profile: 0, learned: 0, familiar: 0, habit }
    const fit: Fit = { id: profile.id, ...sums, byProfile: new Map(), byDigest: new Map() }
    const wholeWord = WHOLE_WORD / (1 + (kept * (learner?.lessons ?? 0)) / WHOLE_WORD_LESSONS)
    return { fit, kept, wholeWord, credit: kept < 1 ? 1 : (learner?.credit ?? 1), claims: reading.claims }
  })
  const byId = new Map(agents.map((agent) => [agent.fit.id, agent]))
  for (const { key, value, word, trace } of terms) {
    // What several profiles claim tells less about each.
    const claimants = agents.filter(({ claims }) => claims.has(key))
    const isWholeWord = claimants.length > 0 && word.isContent && key === wordKey(word.stem)
    for (const { fit, claims, credit, wholeWord } of claimants) {
      const bonus = isWholeWord ? wholeWord : 0
      const part = (credit * (PROFILE_WEIGHT * value + bonus) * (claims.get(key) ?? 0)) / Math.sqrt(claimants.length)
      fit.profile += part
      add(fit.byProfile, word, part)
    }
    for (const { id, weight, count } of trace?.ties ?? []) {
      const agent = byId.get(id)
      if (!agent) continue
      const learned = agent.kept * weight * value
      const familiar = FAMILIAR_WEIGHT * value * value * Math.log1p(agent.kept * count)
      agent.fit.learned += learned
      agent.fit.familiar += familiar
      if (count > 0 && word.isContent) add(agent.fit.byDigest, word, learned + familiar)
    }
  }
  return agents.map(({ fit }) => fit)
}

export function stemsOf({ stems, trades }: Reading): string[] {
  return [...new Set([...stems, ...trades.keys()])]
}

/** What was learned holds while half of the profile stands. A new role leaves little of it. */
export function shareStillTrue(learner: Learner | undefined, { stems, trades }: Reading): number {
  if (!learner?.stems.length || stems.size === 0) return 1
  const standing = learner.stems.filter((stem) => stems.has(stem) || trades.has(stem)).length
  return Math.min(1, 0.05 + (2 * standing) / learner.stems.length)
}

export function softmax(logits: readonly number[]): number[] {
  const highest = Math.max(...logits)
  const odds = logits.map((logit) => Math.exp(logit - highest))
  const sum = odds.reduce((a, b) => a + b, 0)
  return odds.map((each) => each / sum)
}

function add(parts: Map<Word, number>, word: Word, part: number): void {
  parts.set(word, (parts.get(word) ?? 0) + part)
}
