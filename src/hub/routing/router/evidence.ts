import { listed } from "../../../core/text.js"
import { profileFeatures } from "./profile-features.js"
import type { ScoredCandidate } from "./scoring.js"
import { keywordsOf, type Token } from "./tokenize.js"
import type { Decision } from "./types.js"

export interface Evidence {
  basis: Decision["basis"]
  /** Continues a sentence that starts with the agent's name. */
  phrase: string
}

/** In log odds. Weaker evidence is not shown. */
const MIN_WEIGHT = 0.3
const MAX_QUOTED_WORDS = 3

const CONVERSATION_PHRASES = {
  "wrote to author": "was lately talking with the author",
  "heard from author": "had a recent post of the author's",
  echoed: "lately spoke of the same thing",
  spoke: "lately spoke in the room",
} as const

/** Explains a candidate's score in words, the strongest evidence first. */
export function explainScore({ candidate, topic, conversation, parts, scope }: ScoredCandidate): Evidence[] {
  const features = profileFeatures(candidate)
  const isInScope = (token: Token) => scope.some(({ stem }) => stem === token.stem)
  const matched = topKeywords(topic.byProfile).filter(isInScope)
  const exact = matched.filter(({ stem }) => features.stems.has(stem))
  const implied = matched.filter(({ stem }) => !features.stems.has(stem) && features.implied.has(stem))
  const handled = topKeywords(topic.byDigest).filter(isInScope)
  const role = features.implied.get(implied[0]?.stem ?? "")
  const isFuzzy = matched.length > 0 && exact.length + implied.length === 0

  // The digest learns from claims and overrides too, so it can't tell that an agent has answered.
  const evidence: [weight: number, Evidence["basis"], string | false | undefined][] = [
    [parts.profile, "topic", exact.length > 0 && `has ${quoteWords(exact)} in its profile`],
    [parts.profile, "topic", role && `covers ${quoteWords(implied)} (${role})`],
    [parts.profile, "topic", isFuzzy && `has a profile close to ${quoteWords(matched)}`],
    [parts.digest, "topic", handled.length > 0 && `has taken or been given posts about ${quoteWords(handled)}`],
    [
      Math.min(parts.digest, MIN_WEIGHT),
      "guess",
      handled.length === 0 && "has taken or been given posts worded like this",
    ],
    [parts.conversation, "conversation", conversation && CONVERSATION_PHRASES[conversation.cause]],
    [parts.mention, "name", "is mentioned"],
    [Math.min(parts.prior, MIN_WEIGHT), "guess", "has taken or been given other posts lately"],
  ]
  return evidence
    .sort(([a], [b]) => b - a)
    .flatMap(([weight, basis, phrase]) => (phrase && weight >= MIN_WEIGHT ? [{ basis, phrase }] : []))
}

function topKeywords(contributions: ReadonlyMap<Token, number>): Token[] {
  const ranked = [...contributions].sort(([, a], [, b]) => b - a)
  const threshold = Math.max(MIN_WEIGHT / 2, (ranked[0]?.[1] ?? 0) / 4)
  return keywordsOf(ranked.filter(([, weight]) => weight >= threshold).map(([token]) => token))
}

function quoteWords(tokens: readonly Token[]): string {
  return listed(tokens.slice(0, MAX_QUOTED_WORDS).map(({ text }) => `"${text}"`))
}
