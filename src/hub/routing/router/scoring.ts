// Adds up each candidate's case: topic, conversation, a name in passing, and being online.

import type { Naming } from "./addressing.js"
import { type Pull, pullsOf, readsAsFollowUp } from "./conversation.js"
import { type Memory, TRUSTED_HIT_RATE } from "./digest-state.js"
import { clausesOf, contentOf, gistOf, type Word, wordsOf } from "./tokenize.js"
import { type Fit, fitsOf, PLAIN_TOPIC, softmax, termsOf, wordedPart } from "./topic-score.js"
import type { Candidate, Question } from "./types.js"

export interface Case {
  candidate: Candidate
  fit: Fit
  pull: Pull | undefined
  /** What each kind of evidence adds, in log odds. */
  parts: { profile: number; digest: number; habit: number; conversation: number; mention: number }
  /** Their sum, with what breaks near ties. */
  total: number
  score: number
  /** The words of the part of the post that is this candidate's. */
  scope: Word[]
}

const MENTION = 5
const OFFLINE = 0.2
/** Just enough that what nobody can place goes to whoever leads. */
const LEADS = 0.05
/** How much the conversation counts, and how much more for a follow-up. A plain topic leaves little of it. */
const HEED = 0.7
const HEED_FOLLOW_UP = 1.3
const HEED_BESIDE_TOPIC = 0.25
/** Only a name is certain. */
const HIGHEST_SCORE = 0.99
const DISTRUST = 4
const SHARPNESS = 1.3
const MOST_CLAUSES = 6
const OWNS_CLAUSE = 0.6

/** One for each candidate, the best first. */
export function weigh(question: Question, naming: Naming, memory: Memory): Case[] {
  const candidates = question.candidates.toSorted((a, b) => a.id - b.id)
  const text = gistOf(naming.rest)
  const words = wordsOf(text)
  const fits = fitsOf(termsOf(words, memory), candidates, memory)
  const isFollowUp = readsAsFollowUp(text, words)
  const pulls = pullsOf(question, words, isFollowUp)
  // In a lively room where words have not told who answers, what was learned from them would drown the conversation.
  const isLively = [...pulls.values()].some(({ hasSpoken }) => hasSpoken)
  const trust = isLively ? Math.min(1, memory.hitRate / TRUSTED_HIT_RATE) ** DISTRUST : 1
  const topicOf = (fit: Fit) => fit.profile + trust * (fit.learned + fit.familiar)
  const plainness = Math.min(1, Math.max(0, ...fits.map((fit) => wordedPart(fit, trust))) / PLAIN_TOPIC)
  const heed = (isFollowUp ? HEED_FOLLOW_UP : HEED) * (1 - plainness * (1 - HEED_BESIDE_TOPIC))

  const scope = contentOf(words)
  const cases = candidates.map((candidate, at): Case => {
    const [fit, pull] = [fits[at] as Fit, pulls.get(candidate.id)]
    const parts = {
      profile: fit.profile,
      digest: topicOf(fit) - fit.profile,
      habit: trust * fit.habit,
      conversation: heed * (pull?.strength ?? 0),
      // Of one that has not spoken here, the name is as likely an ordinary word.
      mention: pull?.hasSpoken && naming.mentioned.includes(candidate.id) ? heed * MENTION : 0,
    }
    const nudge = (/^(?:lead|anchor)$/i.test(candidate.role ?? "") ? LEADS : 0) - (candidate.isOffline ? OFFLINE : 0)
    const total = Object.values(parts).reduce((a, b) => a + b, nudge)
    return { candidate, fit, pull, parts, total, score: 0, scope }
  })
  cases.sort((a, b) => b.total - a.total)
  scoreWhole(cases, trust)
  scoreAspects(cases, clausesOf(text), (clause) => {
    const team = cases.map(({ candidate }) => candidate)
    return fitsOf(termsOf(clause, memory), team, memory).map((fit) => ({
      total: topicOf(fit),
      worded: wordedPart(fit, trust),
    }))
  })
  return cases.sort((a, b) => b.score - a.score || b.total - a.total)
}

/** Shares add up to 1, but two that both know the topic can both answer, and both score high. */
function scoreWhole(cases: readonly Case[], trust: number): void {
  const shares = softmax(cases.map(({ total }) => SHARPNESS * total))
  const best = shares[0] ?? 1
  let ceiling = HIGHEST_SCORE
  for (const [at, each] of cases.entries()) {
    const share = shares[at] ?? 0
    const knows = 1 - Math.exp(-Math.max(0, wordedPart(each.fit, trust)) / PLAIN_TOPIC)
    each.score = Math.min(ceiling, share + (1 - best) * knows * Math.sqrt(share / best))
    ceiling = each.score
  }
}

/** Where the clauses of a post clearly belong to different agents, each is scored on its own clauses. */
function scoreAspects(
  cases: readonly Case[],
  clauses: readonly string[],
  judge: (clause: Word[]) => { total: number; worded: number }[],
): void {
  if (clauses.length < 2 || clauses.length > MOST_CLAUSES) return
  const aspects = new Map<Case, { score: number; words: Word[] }>()
  for (const words of clauses.map(wordsOf)) {
    const verdicts = judge(words)
    const shares = softmax(verdicts.map(({ total }) => SHARPNESS * total))
    const score = Math.max(...shares)
    const at = shares.indexOf(score)
    const owner = cases[at]
    if (!owner || score < OWNS_CLAUSE || (verdicts[at]?.worded ?? 0) < PLAIN_TOPIC) continue
    const known = aspects.get(owner)
    aspects.set(owner, { score: Math.max(score, known?.score ?? 0), words: [...(known?.words ?? []), ...words] })
  }
  const [leader] = cases
  if (!leader || aspects.size < 2 || !aspects.has(leader)) return
  leader.score = Math.min(HIGHEST_SCORE, Math.max(leader.score, aspects.get(leader)?.score ?? 0))
  for (const [owner, { score, words }] of aspects) {
    owner.score = Math.min(leader.score, Math.max(owner.score, score))
    owner.scope = contentOf(words)
  }
}
