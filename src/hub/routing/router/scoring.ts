// Adds up each candidate's evidence in log odds, and turns the sums into scores from 0 to 1.
import type { Addressing } from "./addressing.js"
import { type ConversationScore, looksLikeFollowUp, scoreConversation } from "./conversation.js"
import { type Digest, TRUSTED_HIT_RATE } from "./digest-state.js"
import { excerpt, keywordsOf, splitClauses, type Token, tokenize } from "./tokenize.js"
import { CLEAR_TOPIC, keywordEvidence, scoreTopics, softmax, type TopicScore, vectorize } from "./topic-score.js"
import type { Candidate, RouteRequest } from "./types.js"

export interface ScoredCandidate {
  candidate: Candidate
  topic: TopicScore
  conversation: ConversationScore | undefined
  /** What each kind of evidence adds, in log odds. */
  parts: { profile: number; digest: number; prior: number; conversation: number; mention: number }
  /** The sum of `parts`, plus the tie-breakers. */
  logit: number
  score: number
  /** The keywords of the whole post, or of the clauses that are this candidate's. */
  scope: Token[]
}

const MENTION_WEIGHT = 5
const OFFLINE_PENALTY = 0.2
/** Just enough to send a post with no evidence to the lead. */
const LEAD_BONUS = 0.05
const CONVERSATION_WEIGHT = 0.7
const FOLLOW_UP_WEIGHT = 1.3
/** The share of the conversation's weight that is left when the post has a clear topic. */
const SHARE_WITH_CLEAR_TOPIC = 0.25
/** A score of 1 is reserved for a candidate that is addressed by name. */
const MAX_SCORE = 0.99
const TRUST_POWER = 4
const INVERSE_TEMPERATURE = 1.3
const MAX_CLAUSES = 6
const MIN_CLAUSE_SCORE = 0.6

/** Returns every candidate, the best first. */
export function scoreCandidates(request: RouteRequest, addressing: Addressing, digest: Digest): ScoredCandidate[] {
  const candidates = request.candidates.toSorted((a, b) => a.id - b.id)
  const text = excerpt(addressing.rest)
  const tokens = tokenize(text)
  const topics = scoreTopics(vectorize(tokens, digest), candidates, digest)
  const isFollowUp = looksLikeFollowUp(text, tokens)
  const conversations = scoreConversation(request, tokens, isFollowUp)
  // In a chatty room where topics predict badly, the learned weights would drown the conversation, so they count less.
  const isChatty = [...conversations.values()].some(({ hasSpoken }) => hasSpoken)
  const trust = isChatty ? Math.min(1, digest.hitRate / TRUSTED_HIT_RATE) ** TRUST_POWER : 1
  const clarity = Math.min(1, Math.max(0, ...topics.map((topic) => keywordEvidence(topic, trust))) / CLEAR_TOPIC)
  const weight = (isFollowUp ? FOLLOW_UP_WEIGHT : CONVERSATION_WEIGHT) * (1 - clarity * (1 - SHARE_WITH_CLEAR_TOPIC))

  const scope = keywordsOf(tokens)
  const scored = candidates.map((candidate, at): ScoredCandidate => {
    const [topic, conversation] = [topics[at] as TopicScore, conversations.get(candidate.id)]
    const parts = {
      profile: topic.profile,
      digest: topicLogit(topic, trust) - topic.profile,
      prior: trust * topic.prior,
      conversation: weight * (conversation?.strength ?? 0),
      // If the agent has not spoken here, its name is as likely to be an ordinary word.
      mention: conversation?.hasSpoken && addressing.mentioned.includes(candidate.id) ? weight * MENTION_WEIGHT : 0,
    }
    const isLead = /^(?:lead|anchor)$/i.test(candidate.role ?? "")
    const tieBreak = (isLead ? LEAD_BONUS : 0) - (candidate.isOffline ? OFFLINE_PENALTY : 0)
    const logit = Object.values(parts).reduce((a, b) => a + b, tieBreak)
    return { candidate, topic, conversation, parts, logit, score: 0, scope }
  })
  scored.sort((a, b) => b.logit - a.logit)
  scoreWholePost(scored, trust)
  scoreClauses(scored, splitClauses(text), digest, trust)
  return scored.sort((a, b) => b.score - a.score || b.logit - a.logit)
}

const topicLogit = ({ profile, learned, frequency }: TopicScore, trust: number) =>
  profile + trust * (learned + frequency)

/** Softmax probabilities add up to 1, so agents that know the topic get a lift that lets several score high. */
function scoreWholePost(scored: readonly ScoredCandidate[], trust: number): void {
  const probabilities = softmax(scored.map(({ logit }) => INVERSE_TEMPERATURE * logit))
  const best = probabilities[0] ?? 1
  let ceiling = MAX_SCORE
  for (const [at, one] of scored.entries()) {
    const probability = probabilities[at] ?? 0
    const expertise = 1 - Math.exp(-Math.max(0, keywordEvidence(one.topic, trust)) / CLEAR_TOPIC)
    one.score = Math.min(ceiling, probability + (1 - best) * expertise * Math.sqrt(probability / best))
    ceiling = one.score
  }
}

/** If the clauses of a post clearly belong to different agents, each agent is scored and scoped on its own clauses. */
function scoreClauses(scored: ScoredCandidate[], clauses: string[], digest: Digest, trust: number): void {
  if (clauses.length < 2 || clauses.length > MAX_CLAUSES) return
  const candidates = scored.map(({ candidate }) => candidate)
  const owned = new Map<ScoredCandidate, { score: number; tokens: Token[] }>()
  for (const tokens of clauses.map(tokenize)) {
    const topics = scoreTopics(vectorize(tokens, digest), candidates, digest)
    const probabilities = softmax(topics.map((topic) => INVERSE_TEMPERATURE * topicLogit(topic, trust)))
    const score = Math.max(...probabilities)
    const at = probabilities.indexOf(score)
    const [owner, topic] = [scored[at], topics[at]]
    if (!owner || !topic || score < MIN_CLAUSE_SCORE || keywordEvidence(topic, trust) < CLEAR_TOPIC) continue
    const known = owned.get(owner)
    owned.set(owner, { score: Math.max(score, known?.score ?? 0), tokens: [...(known?.tokens ?? []), ...tokens] })
  }
  const [leader] = scored
  if (!leader || owned.size < 2 || !owned.has(leader)) return
  leader.score = Math.min(MAX_SCORE, Math.max(leader.score, owned.get(leader)?.score ?? 0))
  for (const [owner, { score, tokens }] of owned) {
    owner.score = Math.min(leader.score, Math.max(owner.score, score))
    owner.scope = keywordsOf(tokens)
  }
}
