// The router: a pure function from a post, its room's conversation and the digest to who should answer.
//
// 1. Find who the post addresses by name (addressing.ts).
// 2. Tokenize the rest, and score each candidate in log odds (scoring.ts): by its profile and by the digest, a linear
//    model that learns from every answer (topic-score.ts, digest.ts), and by the latest posts (conversation.ts).
// 3. Pass a resting agent's score to its buffer.
// 4. Choose the responders: those addressed, else those that a human chose for the same question (precedents.ts), else
//    by score (outcome.ts). evidence.ts puts the reasons into words.
import { listed } from "../../../core/text.js"
import { type Addressing, parseAddressing } from "./addressing.js"
import { recentPartners } from "./conversation.js"
import { type Digest, rounded } from "./digest-state.js"
import { type Evidence, explainScore } from "./evidence.js"
import { assignAll, isClose, resolveBids } from "./outcome.js"
import { findPrecedent } from "./precedents.js"
import { type ScoredCandidate, scoreCandidates } from "./scoring.js"
import { excerpt, stemOf, tokenize } from "./tokenize.js"
import type { Assignment, Candidate, Decision, RouteRequest } from "./types.js"

interface Ranked extends Candidate {
  score: number
  evidence: Evidence[]
  scope: string[]
  isAddressed: boolean
  /** The candidate that takes this one's posts while it rests. */
  substitute?: Ranked
}

/** A synthesis costs a second agent's turn, which pays only if the post asks for judgement. */
const ASKS_FOR_JUDGEMENT =
  /\b(?:should (?:we|i)|trade-?offs?|pros and cons|opinions?|thoughts|best (?:way|approach)|what do you think|how (?:should|would|do) we|strategy|together)\b/i
const MAX_CONTENDERS = 4
/** The prior alone can give one agent a high score, which is still no ground for confidence. */
const MAX_GUESS_CONFIDENCE = 0.35

export function route(request: RouteRequest, digest: Digest): Decision {
  const addressing = parseAddressing(request.text, request.candidates)
  const scored = scoreCandidates(request, addressing, digest)
  const addressees = resolveAddressees(addressing, request, scored)
  const ranking = applyStandIns(scored.map((one) => toRanked(one, addressees)))
  const byName = addressees.ids.length > 0 && assignAll(idsOf(ranking.filter(({ isAddressed }) => isAddressed)))
  const precedent = !byName && followPrecedent(ranking, addressing, digest)
  const { mode, responders } = byName || precedent || chooseByScore(ranking, request.text, digest)
  const chosen = responders.flatMap((id) => ranking.filter((one) => one.id === id))
  const best = chosen[0] as Ranked
  const basis = best.evidence[0]?.basis ?? "guess"
  const isGuess = basis === "guess" && ranking.length > 1
  const close = byName || precedent ? [] : ranking.filter(({ score }) => score > 0 && isClose(best.score, score))
  return {
    mode,
    responders,
    confidence: rounded(isGuess ? Math.min(best.score, MAX_GUESS_CONFIDENCE) : best.score),
    basis,
    reason:
      precedent && mode === "parallel"
        ? `an override gave a post like this to ${listed(chosen.map(({ name }) => name))}`
        : describeReason(mode, chosen, ranking.length),
    standings: ranking.map(({ id, isOffline, score, evidence, scope }) => ({
      id,
      score: rounded(score),
      evidence: [...evidence.map(({ phrase }) => phrase), ...(isOffline ? ["is offline"] : [])],
      scope,
    })),
    contenders: close.length > 1 ? idsOf(close.slice(0, MAX_CONTENDERS)) : [],
  }
}

const idsOf = (ranking: readonly Ranked[]) => ranking.map(({ id }) => id)

function resolveAddressees({ addressed, group }: Addressing, request: RouteRequest, scored: ScoredCandidate[]) {
  const ids = scored.map(({ candidate }) => candidate.id)
  if (group === null) return { ids: addressed, phrase: "is addressed by name" }
  if (group === "everyone") return { ids, phrase: "is addressed with everyone" }
  const partners = recentPartners(request).filter((id) => ids.includes(id))
  return { ids: [...new Set([...partners, ...ids])].slice(0, 2), phrase: 'is addressed as one of "you both"' }
}

function toRanked(scored: ScoredCandidate, addressees: { ids: number[]; phrase: string }): Ranked {
  const isAddressed = addressees.ids.includes(scored.candidate.id)
  const evidence = explainScore(scored)
  if (isAddressed) evidence.unshift({ basis: "name", phrase: addressees.phrase })
  // If someone is addressed, the others are only a fallback. Halving their scores keeps their order.
  const score = isAddressed ? 1 : addressees.ids.length > 0 ? scored.score / 2 : scored.score
  const scope = evidence.length > 0 ? scored.scope.map(({ text }) => text) : []
  return { ...scored.candidate, score, evidence, isAddressed, scope }
}

/** Moves each resting agent's score to the first awake candidate along its chain of buffers, if any, and ranks anew. */
function applyStandIns(ranking: Ranked[]): Ranked[] {
  const byId = new Map(ranking.map((one) => [one.id, one]))
  for (const resting of ranking) {
    const visited = new Set<Ranked>()
    let substitute: Ranked | undefined = resting
    while (substitute && substitute.standIn !== null && !visited.has(substitute)) {
      visited.add(substitute)
      substitute = byId.get(substitute.standIn)
    }
    if (!substitute || substitute.standIn !== null || substitute === resting) continue
    const away = `is ${resting.whyAway ?? "resting"}`
    if (resting.score > substitute.score) {
      const [strongest] = resting.evidence
      const phrase = `stands in for ${resting.name}, who ${away}${strongest ? ` and ${strongest.phrase}` : ""}`
      substitute.evidence.unshift({ basis: strongest?.basis ?? "guess", phrase })
      Object.assign(substitute, { score: resting.score, scope: resting.scope, isAddressed: resting.isAddressed })
    }
    resting.evidence.unshift({ basis: "guess", phrase: `${away}, and gives way to ${substitute.name}` })
    Object.assign(resting, { score: 0, isAddressed: false, substitute })
  }
  return ranking.sort((a, b) => b.score - a.score)
}

/** A precedent applies only while the best score belongs to one of the agents that the human chose. */
function followPrecedent(ranking: readonly Ranked[], { rest }: Addressing, digest: Digest): Assignment | null {
  const ids = findPrecedent(digest, tokenize(excerpt(rest)))?.ids ?? []
  const chosen = ranking.filter(({ id }) => ids.includes(id)).map((one) => one.substitute ?? one)
  const responders = idsOf(ranking.filter((one) => chosen.includes(one)))
  return responders[0] === ranking[0]?.id ? assignAll(responders) : null
}

function chooseByScore(ranking: readonly Ranked[], text: string, digest: Digest): Assignment {
  const [best] = ranking as [Ranked]
  const stems = new Set(best.scope.map(stemOf))
  const isSharedTopic = (topics: readonly string[]) =>
    topics.filter((topic) => stems.has(stemOf(topic))).length >= Math.max(1, stems.size / 2)
  const complements = digest.pairs
    .filter(({ ids, topics }) => ids.includes(best.id) && isSharedTopic(topics))
    .flatMap(({ ids }) => ids)
  const wantsJudgement = ASKS_FOR_JUDGEMENT.test(excerpt(text))
  // Ranks serve as the bids' ids, so that equal scores keep their order in the ranking.
  const bids = ranking.map(({ id, isOffline, score, scope }, rank) => {
    return { id: rank, score, scope, wantsSynthesis: !isOffline && (wantsJudgement || complements.includes(id)) }
  })
  const { mode, responders } = resolveBids(bids)
  return { mode, responders: responders.map((rank) => (ranking[rank] as Ranked).id) }
}

function describeReason(mode: Decision["mode"], chosen: readonly Ranked[], candidateCount: number): string {
  const names = chosen.map(({ name }) => name)
  const reasons = chosen.map(({ name, evidence }) => `${name} ${evidence[0]?.phrase ?? "may know"}`)
  if (mode === "synthesis") return `${reasons[0]}, and drafts; ${reasons[1]}, and builds on the draft`
  if (mode === "parallel") return chosen[0]?.isAddressed ? `${listed(names)} are addressed` : reasons.join("; ")
  if (chosen[0]?.evidence.length) return reasons.join("")
  if (candidateCount === 1) return `${names[0]} is the only agent here that can be asked`
  return `nothing points to anyone, so ${names[0]} is a guess`
}
