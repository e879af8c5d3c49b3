// Scores how well a post's topic fits each agent, by the agent's profile and by the digest.
import { type AgentStats, type Digest, type FeatureStats, isVisible } from "./digest-state.js"
import { extractFeatures, isKeywordFeature } from "./features.js"
import { type ProfileFeatures, profileFeatures } from "./profile-features.js"
import type { Token } from "./tokenize.js"
import type { Profile } from "./types.js"

/** One component of a post's vector. */
export interface Term {
  key: string
  value: number
  token: Token
  /** Undefined for a feature that the digest doesn't know, or may not use in this room. */
  stats: FeatureStats | undefined
}

/** The four numbers are in log odds, and add up to the agent's logit. */
export interface TopicScore {
  id: number
  /** From the features that the post shares with the agent's profile. */
  profile: number
  /** From the regression weights. */
  learned: number
  /** From how often the agent has handled the post's features. */
  frequency: number
  /** From the agent's share of recent posts, whatever their topic. */
  prior: number
  /** What each token of the post contributes, to explain the score. */
  byProfile: Map<Token, number>
  byDigest: Map<Token, number>
}

const PROFILE_WEIGHT = 4.5
/** A keyword from the profile earns this bonus in a post of any length. The bonus shrinks as the agent has lessons. */
const EXACT_MATCH_BONUS = 2
const LESSONS_TO_HALVE_BONUS = 5
const PRIOR_WEIGHT = 0.3
const IDF_POWER = 1.5
const IDF_SMOOTHING = 10
/** With this much keyword evidence, in log odds, a post has a clear topic. */
export const CLEAR_TOPIC = 2

export const logitOf = ({ profile, learned, frequency, prior }: TopicScore) => profile + learned + frequency + prior

/** The part of a score that comes from keywords, and not from phrasing or the prior. `trust` scales the digest. */
export function keywordEvidence(score: TopicScore, trust = 1): number {
  return score.profile + trust * [...score.byDigest.values()].reduce((a, b) => a + b, 0)
}

/** The post's features, weighted by inverse document frequency and scaled to unit length. */
export function vectorize(tokens: readonly Token[], digest: Digest): Term[] {
  const terms = [...extractFeatures(tokens)].map(([key, { weight, token }]) => {
    const known = digest.features.get(key)
    const stats = known && isVisible(digest, known) ? known : undefined
    const idf = 1 + Math.log((digest.lessons + IDF_SMOOTHING) / ((stats?.seen ?? 0) + 1))
    return { key, value: weight * idf ** IDF_POWER, token, stats }
  })
  const length = Math.sqrt(terms.reduce((sum, { value }) => sum + value * value, 0))
  for (const term of terms) term.value /= length
  return terms
}

/** One score for each profile, in the same order. */
export function scoreTopics(terms: readonly Term[], team: readonly Profile[], digest: Digest): TopicScore[] {
  const agents = team.map((profile) => {
    const [features, stats] = [profileFeatures(profile), digest.agents.get(profile.id)]
    const retained = retainedShare(stats, features)
    const prior = PRIOR_WEIGHT * Math.log1p(retained * (stats?.recent ?? 0))
    const sums = { profile: 0, learned: 0, frequency: 0, prior }
    const score: TopicScore = { id: profile.id, ...sums, byProfile: new Map(), byDigest: new Map() }
    const bonus = EXACT_MATCH_BONUS / (1 + (retained * (stats?.lessons ?? 0)) / LESSONS_TO_HALVE_BONUS)
    return { score, retained, bonus, credit: retained < 1 ? 1 : (stats?.credit ?? 1), weights: features.weights }
  })
  const byId = new Map(agents.map((agent) => [agent.score.id, agent]))
  for (const { key, value, token, stats } of terms) {
    const matches = agents.filter(({ weights }) => weights.has(key))
    for (const { score, weights, credit, bonus } of matches) {
      const match = PROFILE_WEIGHT * value + (isKeywordFeature(key, token) ? bonus : 0)
      // A feature that several profiles have says less about each.
      const part = (credit * match * (weights.get(key) ?? 0)) / Math.sqrt(matches.length)
      score.profile += part
      addTo(score.byProfile, token, part)
    }
    for (const { id, weight, count } of stats?.weights ?? []) {
      const agent = byId.get(id)
      if (!agent) continue
      const learned = agent.retained * weight * value
      const frequency = value * value * Math.log1p(agent.retained * count)
      agent.score.learned += learned
      agent.score.frequency += frequency
      if (count > 0 && token.isKeyword) addTo(agent.score.byDigest, token, learned + frequency)
    }
  }
  return agents.map(({ score }) => score)
}

/** How much of what was learned still applies: all while half of the profile is unchanged, little after a new role. */
export function retainedShare(stats: AgentStats | undefined, { stems, implied }: ProfileFeatures): number {
  if (!stats?.stems.length || stems.size === 0) return 1
  const unchanged = stats.stems.filter((stem) => stems.has(stem) || implied.has(stem)).length
  return Math.min(1, 0.05 + (2 * unchanged) / stats.stems.length)
}

export function softmax(logits: readonly number[]): number[] {
  const highest = Math.max(...logits)
  const odds = logits.map((logit) => Math.exp(logit - highest))
  const sum = odds.reduce((a, b) => a + b, 0)
  return odds.map((each) => each / sum)
}

function addTo(contributions: Map<Token, number>, token: Token, part: number): void {
  contributions.set(token, (contributions.get(token) ?? 0) + part)
}
