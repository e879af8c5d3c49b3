// A candidate's case, in words.
import { listed } from "../../../core/text.js"
import { readingOf } from "./profile-features.js"
import type { Case } from "./scoring.js"
import { contentOf, type Word } from "./tokenize.js"
import type { Decision } from "./types.js"

export interface Point {
  basis: Decision["basis"]
  /** Reads on from the agent's name. */
  phrase: string
}

/** In log odds. Less is not worth a reader's time. */
const WORTH_SAYING = 0.3
const MOST_WORDS = 3

const CONVERSATION = {
  "wrote to author": "was just talking with the author",
  "heard from author": "had the author's previous post",
  echoed: "just spoke of the same thing",
  spoke: "just spoke in the room",
} as const

/** The weightiest first. */
export function pointsOf({ candidate, fit, pull, parts, scope }: Case): Point[] {
  const { stems, trades } = readingOf(candidate)
  const inScope = (word: Word) => scope.some(({ stem }) => stem === word.stem)
  const claimed = strongest(fit.byProfile).filter(inScope)
  const own = claimed.filter(({ stem }) => stems.has(stem))
  const implied = claimed.filter(({ stem }) => !stems.has(stem) && trades.has(stem))
  const handled = strongest(fit.byDigest).filter(inScope)
  const trade = trades.get(implied[0]?.stem ?? "")
  const isLoose = own.length + implied.length === 0

  const points: [weight: number, Point["basis"], string | false | undefined][] = [
    [parts.profile, "topic", own.length > 0 && `has ${quotedWords(own)} in its profile`],
    [parts.profile, "topic", trade && `covers ${quotedWords(implied)} (${trade})`],
    [parts.profile, "topic", isLoose && claimed.length > 0 && `has a profile close to ${quotedWords(claimed)}`],
    [parts.digest, "topic", handled.length > 0 && `has handled ${quotedWords(handled)} before`],
    [Math.min(parts.digest, WORTH_SAYING), "guess", handled.length === 0 && "has answered posts worded like this"],
    [parts.conversation, "conversation", pull && CONVERSATION[pull.cause]],
    [parts.mention, "name", "is mentioned"],
    [Math.min(parts.habit, WORTH_SAYING), "guess", "has answered often lately"],
  ]
  return points
    .sort(([a], [b]) => b - a)
    .flatMap(([weight, basis, phrase]) => (phrase && weight >= WORTH_SAYING ? [{ basis, phrase }] : []))
}

function strongest(parts: ReadonlyMap<Word, number>): Word[] {
  const ranked = [...parts].sort(([, a], [, b]) => b - a)
  const least = Math.max(WORTH_SAYING / 2, (ranked[0]?.[1] ?? 0) / 4)
  return contentOf(ranked.filter(([, part]) => part >= least).map(([word]) => word))
}

function quotedWords(words: readonly Word[]): string {
  return listed(words.slice(0, MOST_WORDS).map(({ text }) => `"${text}"`))
}
