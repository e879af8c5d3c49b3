// The digest is what the router has learned: a linear classifier with one class for each agent, trained online by
// softmax regression. Training is deterministic, so a snapshot plus the lessons since always gives the same digest.
import { parseAddressing } from "./addressing.js"
import { type Digest, decayAgent, ensureWeight, prune, rounded, TRUSTED_HIT_RATE } from "./digest-state.js"
import { isKeywordFeature } from "./features.js"
import { addPrecedent, findPrecedent } from "./precedents.js"
import { profileFeatures } from "./profile-features.js"
import { excerpt, keywordsOf, type Token, tokenize } from "./tokenize.js"
import {
  CLEAR_TOPIC,
  keywordEvidence,
  logitOf,
  retainedShare,
  scoreTopics,
  softmax,
  type Term,
  type TopicScore,
  vectorize,
} from "./topic-score.js"
import type { Lesson, Profile } from "./types.js"

const LEARNING_RATE = 5
/** Weights keep moving until the right agent leads by about this much, in log odds. */
const MARGIN = 3
const OVERRIDE_MARGIN = 7
const MIN_ERROR = 0.08
const LESSON_WEIGHT = { claim: 0.6, answer: 1, override: 3 } as const
const COUNT_DECAY = 0.95
const RECENT_DECAY = 0.97
const HIT_RATE_STEP = 0.05
const CLEAR_PREDICTION = 0.6
const UPSETS_BEFORE_DECAY = 5
const UPSET_DECAY = 0.3
const CREDIT_PER_HIT = 0.005
const MAX_PAIR_TOPICS = 12
/** A post with more right agents than this was for the whole room, and says nothing of who complements whom. */
const MAX_PAIRED_AGENTS = 3

export function emptyDigest(): Digest {
  return { lessons: 0, hitRate: TRUSTED_HIT_RATE, features: new Map(), agents: new Map(), pairs: [], precedents: [] }
}

/** Trains the digest, in place, on one lesson. Agents that are not in `team` are ignored. */
export function learn(digest: Digest, given: Lesson, team: readonly Profile[]): void {
  const members = team.toSorted((a, b) => a.id - b.id)
  const ids = members.map(({ id }) => id)
  const right = ids.filter((id) => given.right.includes(id))
  const wrong = ids.filter((id) => given.wrong.includes(id) && !right.includes(id))
  const lesson = { ...given, right, wrong }
  for (const member of members) syncProfile(digest, member)
  const tokens = tokenize(excerpt(parseAddressing(lesson.text, members).rest))
  const terms = vectorize(tokens, digest)
  const scores = scoreTopics(terms, members, digest)
  digest.lessons++
  if (right.length + wrong.length === 0) return
  updateFeatures(digest, terms, lesson, (lesson.source === "override" ? overrideSteps : gradientSteps)(scores, lesson))
  if (right.length > 0) {
    updateAverages(digest, lesson, scores)
    detectDrift(digest, right, scores)
  }
  if (right.length <= MAX_PAIRED_AGENTS) updatePairs(digest, right, tokens)
  if (lesson.source === "override") addPrecedent(digest, tokens, right, lesson.room)
  // An agent that was wrong for this post must not get the same post again because of an earlier override.
  const precedent = wrong.length > 0 && findPrecedent(digest, tokens)
  if (precedent) precedent.ids = precedent.ids.filter((id) => !wrong.includes(id))
  prune(digest)
}

/** Records the agent's current profile. If the profile has changed a lot, what was learned about the agent decays. */
function syncProfile(digest: Digest, profile: Profile): void {
  const { id } = profile
  const stats = digest.agents.get(id) ?? { id, lessons: 0, last: 0, recent: 0, upsets: 0, credit: 1, stems: [] }
  const features = profileFeatures(profile)
  const retained = retainedShare(stats, features)
  if (retained < 1) {
    decayAgent(digest, id, retained)
    stats.credit = 1
  }
  const stems = [...new Set([...features.stems, ...features.implied.keys()])]
  digest.agents.set(id, { ...stats, last: digest.lessons, recent: stats.recent * retained, stems })
}

/** By agent, how far its weights move along the post's vector. */
type Steps = Map<number, number>

/** One step of softmax regression, with a margin. */
function gradientSteps(scores: readonly TopicScore[], { right, wrong, source }: Lesson): Steps {
  // The frequency score is left out, so that the weights stay an independent signal.
  const predicted = softmax(scores.map((one) => logitOf(one) - one.frequency - (right.includes(one.id) ? MARGIN : 0)))
  const steps: Steps = new Map()
  for (const [at, { id }] of scores.entries()) {
    if (right.length === 0 && !wrong.includes(id)) continue
    const error = (right.includes(id) ? 1 / right.length : 0) - (predicted[at] ?? 0)
    if (Math.abs(error) >= MIN_ERROR) steps.set(id, LEARNING_RATE * LESSON_WEIGHT[source] * error)
  }
  return steps
}

/** An override moves the weights as far as it takes for the same post to go clearly where the human sent it. */
function overrideSteps(scores: readonly TopicScore[], lesson: Lesson): Steps {
  const chosen = scores.filter(({ id }) => lesson.right.includes(id))
  const rivals = scores.filter((score) => !chosen.includes(score))
  if (chosen.length === 0 || rivals.length === 0) return gradientSteps(scores, lesson)
  const middle = (Math.max(...chosen.map(logitOf)) + Math.max(...rivals.map(logitOf))) / 2
  const top = Math.max(middle + OVERRIDE_MARGIN, ...chosen.map(logitOf))
  const steps = new Map(chosen.map((score) => [score.id, top - logitOf(score)]))
  for (const score of rivals) if (logitOf(score) > middle) steps.set(score.id, middle - logitOf(score))
  return steps
}

function updateFeatures(digest: Digest, terms: readonly Term[], lesson: Lesson, steps: Steps): void {
  const { right, wrong, source, room } = lesson
  for (const { key, value, token, stats: known } of terms) {
    const word = isKeywordFeature(key, token) ? token.text : ""
    const stats = known ?? { seen: 0, last: 0, word, weights: [], rooms: [] }
    if (!known) digest.features.set(key, stats)
    stats.rooms = room === undefined ? undefined : stats.rooms && [...new Set([...stats.rooms, room])]
    stats.seen++
    stats.last = digest.lessons
    for (const entry of stats.weights) {
      const isPenalized = wrong.includes(entry.id) && token.isKeyword
      entry.count = rounded(entry.count * (isPenalized ? 0.5 / Math.max(1, LESSON_WEIGHT[source]) : COUNT_DECAY))
    }
    for (const [id, step] of steps) {
      const entry = ensureWeight(stats, id)
      entry.weight = rounded(entry.weight + step * value)
    }
    for (const id of right) {
      const entry = ensureWeight(stats, id)
      entry.count = rounded(entry.count + LESSON_WEIGHT[source])
    }
  }
}

function updateAverages(digest: Digest, { right, source }: Lesson, scores: readonly TopicScore[]): void {
  const best = scores.reduce((a, b) => (logitOf(b) > logitOf(a) ? b : a))
  // An override must count in full, however badly the digest has predicted so far.
  if (source === "override") digest.hitRate = Math.max(digest.hitRate, TRUSTED_HIT_RATE)
  else digest.hitRate += HIT_RATE_STEP * (Number(right.includes(best.id)) - digest.hitRate)
  for (const agent of digest.agents.values()) {
    const wasRight = Number(right.includes(agent.id))
    agent.lessons += wasRight
    agent.recent = agent.recent * RECENT_DECAY + wasRight
  }
}

/** An agent that keeps losing its clear topics has a new job, whatever its profile says, so its weights decay. */
function detectDrift(digest: Digest, right: readonly number[], scores: readonly TopicScore[]): void {
  const predicted = softmax(scores.map(logitOf))
  const highest = Math.max(...predicted)
  const best = scores[predicted.indexOf(highest)]
  const agent = best && digest.agents.get(best.id)
  if (!agent) return
  // A follow-up such as "why?" has no topic to lose.
  const isClear = highest >= CLEAR_PREDICTION && keywordEvidence(best) >= CLEAR_TOPIC
  if (right.includes(agent.id)) {
    agent.upsets = 0
    agent.credit = Math.min(1, agent.credit + CREDIT_PER_HIT)
  } else if (isClear && ++agent.upsets >= UPSETS_BEFORE_DECAY) {
    decayAgent(digest, agent.id, UPSET_DECAY)
    agent.credit *= UPSET_DECAY
  }
}

function updatePairs(digest: Digest, right: readonly number[], tokens: readonly Token[]): void {
  const latest = keywordsOf(tokens).map(({ text }) => text)
  for (const [at, first] of right.entries()) {
    for (const second of right.slice(at + 1)) {
      const known = digest.pairs.find(({ ids }) => ids[0] === first && ids[1] === second)
      const earlier = known?.topics ?? []
      const recurring = earlier.filter((topic) => latest.includes(topic))
      const topics = [...new Set([...recurring, ...latest, ...earlier])].slice(0, MAX_PAIR_TOPICS)
      digest.pairs = [{ ids: [first, second], topics }, ...digest.pairs.filter((pair) => pair !== known)]
    }
  }
}
