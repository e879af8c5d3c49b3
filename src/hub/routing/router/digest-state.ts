// The parameters of the digest's model, and the pruning that bounds their size.

/** What was learned about one agent and one feature. */
export interface AgentWeight {
  id: number
  /** The regression weight, which moves when a prediction was wrong. */
  weight: number
  /** How often the agent handled a post with the feature, with older lessons decayed. */
  count: number
}

interface RoomScoped {
  /** The private rooms that this was learned in. Absent once it has come up in a room that everyone is in. */
  rooms?: number[]
}

export interface FeatureStats extends RoomScoped {
  /** The document frequency: how many lessons had the feature. */
  seen: number
  /** The number of the latest lesson that had the feature. */
  last: number
  /** For a keyword's own feature, the word as it was first written. Otherwise empty. */
  word: string
  weights: AgentWeight[]
}

export interface AgentStats {
  id: number
  /** How many lessons the agent was right in. */
  lessons: number
  /** The number of the latest lesson at which the agent was on the team. */
  last: number
  /** The same count as `lessons`, with older lessons decayed. */
  recent: number
  /** How often in a row the agent was clearly predicted and another was right. */
  upsets: number
  /** From 0 to 1: how much the agent's profile still counts. */
  credit: number
  /** The stems of the agent's profile at the latest lesson, to detect a change of role. */
  stems: string[]
}

/** The agents that a human chose, in an override, for a post with these stems. */
export interface Precedent extends RoomScoped {
  ids: number[]
  stems: string[]
}

export interface Digest {
  lessons: number
  /** A moving average of how often the topic score alone predicted the right agent. */
  hitRate: number
  features: Map<string, FeatureStats>
  agents: Map<number, AgentStats>
  /** Agents that were both right for the same posts, with those posts' keywords. The latest come first. */
  pairs: { ids: [number, number]; topics: string[] }[]
  /** The latest come first. */
  precedents: Precedent[]
  /** If set, whatever was learned only in other private rooms counts as unknown. Never stored. */
  visibleRooms?: readonly number[]
}

/** From this hit rate up, the learned weights count in full. */
export const TRUSTED_HIT_RATE = 0.65

export const MAX_FEATURES = 24_000
const MAX_AGENTS_PER_FEATURE = 12
const MAX_AGENTS = 256
const MAX_PAIRS = 64
const MAX_PRECEDENTS = 256
/** A feature that came up twice as often is kept this many lessons longer. */
const LESSONS_PER_DOUBLING = 500

/** Two decimals are enough, and keep a snapshot short. Adding 0 turns -0, which JSON lacks, into 0. */
export const rounded = (value: number): number => Math.round(value * 100) / 100 + 0

export function isVisible({ visibleRooms }: Digest, { rooms }: RoomScoped): boolean {
  return !visibleRooms || !rooms || rooms.some((room) => visibleRooms.includes(room))
}

/** Adds the agent's entry if the feature has none, and evicts the weakest entry to make room. */
export function ensureWeight(feature: FeatureStats, id: number): AgentWeight {
  const known = feature.weights.find((entry) => entry.id === id)
  if (known) return known
  if (feature.weights.length >= MAX_AGENTS_PER_FEATURE) {
    const strength = ({ weight, count }: AgentWeight) => Math.abs(weight) + count
    feature.weights.sort((a, b) => strength(b) - strength(a)).pop()
  }
  const entry = { id, weight: 0, count: 0 }
  feature.weights.push(entry)
  return entry
}

/** Scales all that was learned about an agent by `factor`. Below a half, the agent leaves its pairs and precedents. */
export function decayAgent(digest: Digest, id: number, factor: number): void {
  for (const feature of digest.features.values()) {
    const entry = feature.weights.find((each) => each.id === id)
    if (!entry) continue
    entry.weight = rounded(entry.weight * factor)
    entry.count = rounded(entry.count * factor)
    if (entry.weight === 0 && entry.count === 0) feature.weights = feature.weights.filter((each) => each !== entry)
  }
  if (factor >= 0.5) return
  digest.pairs = digest.pairs.filter(({ ids }) => !ids.includes(id))
  for (const precedent of digest.precedents) precedent.ids = precedent.ids.filter((other) => other !== id)
}

/** Enforces the size limits. Rare and old features go first, a tenth at a time, so that sorting is seldom needed. */
export function prune(digest: Digest): void {
  const { features, agents } = digest
  if (features.size > MAX_FEATURES) {
    const ranked = [...features]
      .map(([key, { seen, last }]) => ({ key, value: last + LESSONS_PER_DOUBLING * Math.log2(seen) }))
      .sort((a, b) => a.value - b.value)
    for (const { key } of ranked.slice(0, features.size - MAX_FEATURES * 0.9)) features.delete(key)
  }
  for (const { id } of [...agents.values()].sort((a, b) => b.last - a.last).slice(MAX_AGENTS)) {
    decayAgent(digest, id, 0)
    agents.delete(id)
  }
  digest.pairs.splice(MAX_PAIRS)
  digest.precedents.splice(MAX_PRECEDENTS)
}
