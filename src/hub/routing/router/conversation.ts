// How strongly the room's latest posts point at each agent.

import { contentOf, gistOf, type Word } from "./tokenize.js"
import type { Line, Question } from "./types.js"

export const CONVERSATION_LENGTH = 50

export interface Pull {
  /** Log odds, from 0. */
  strength: number
  /** What speaks loudest. */
  cause: "wrote to author" | "heard from author" | "spoke" | "echoed"
  hasSpoken: boolean
}

const TO_AUTHOR = 2
const FROM_AUTHOR = 1
/** Posts to an agent that never writes back are requests, and hardly a conversation. */
const UNANSWERED = 0.01
const UNANSWERED_FOLLOW_UP = 0.03
const TO_ROOM = 0.15
const ASKED_ROOM = 0.5
const TO_OTHERS = 0.03
/** What is left of a post's pull after each later post, and after each later turn of the author's. */
const PER_LINE = 0.85
const PER_OPEN_LINE = 0.6
const PER_TURN = 0.3
/** For taking up a word that only this one has used lately. */
const ECHO = 1
const ECHO_LINES = 10
const SHORTEST_ECHO = 4
const HALF_LIFE = 10 * 60_000
const FAINTEST = 0.02

const CONTINUES =
  /^\W*(?:and|but|also|so|then|ok|okay|yes|yeah|yep|no|nope|thanks|thank you|great|hmm|wait|same|still|(?:what|how) about)\b/i
const ASKS = /[?？]|\b(?:how (?:do|can|to)|any(?:one|body)|some(?:one|body))\b/i
const POINTS_BACK = /\b(?:it|that|those|them|instead|again|too|else|more)\b/i

/** Whether a post leans on what went before: "and on staging?", "why is that?", "go ahead". */
export function readsAsFollowUp(text: string, words: readonly Word[]): boolean {
  const said = contentOf(words).length
  return said <= 1 || (said <= 5 && (CONTINUES.test(text) || POINTS_BACK.test(text)))
}

export function pullsOf(
  { author, conversation }: Question,
  words: readonly Word[],
  isFollowUp: boolean,
): Map<number, Pull> {
  const lines = conversation.slice(-CONVERSATION_LENGTH)
  const speakers = new Set(lines.map(({ from }) => from))
  const sums = new Map<number, { sum: number; loudest: number; cause: Pull["cause"] }>()
  const add = (id: number, part: number, cause: Pull["cause"]) => {
    const known = sums.get(id) ?? { sum: 0, loudest: 0, cause }
    sums.set(id, { ...known, sum: known.sum + part, ...(part > known.loudest && { loudest: part, cause }) })
  }
  let turns = 0
  for (const [distance, line] of lines.toReversed().entries()) {
    const freshness = freshnessAt(line.age)
    const near = freshness * PER_LINE ** distance * PER_TURN ** turns
    if (line.from === author) {
      for (const id of line.to) {
        add(id, near * (speakers.has(id) ? FROM_AUTHOR : unanswered(line, isFollowUp)), "heard from author")
      }
      if (line.to.length > 0) turns++
    } else if (line.to.includes(author)) add(line.from, near * TO_AUTHOR, "wrote to author")
    else add(line.from, freshness * PER_OPEN_LINE ** distance * openness(line), "spoke")
  }
  const others = lines.slice(-ECHO_LINES).filter(({ from }) => from !== author)
  for (const { from, age } of echoed(words, others)) add(from, ECHO * freshnessAt(age), "echoed")
  return new Map(
    [...sums].map(([id, { sum, cause }]) => [
      id,
      { strength: Math.log1p(sum / FAINTEST), cause, hasSpoken: speakers.has(id) },
    ]),
  )
}

const freshnessAt = (age: number | null) => 0.5 ** (Math.max(0, age ?? 0) / HALF_LIFE)

function openness({ to, text }: Line): number {
  if (to.length > 0) return TO_OTHERS
  return ASKS.test(gistOf(text)) ? ASKED_ROOM : TO_ROOM
}

/** For each word of the post that just one other speaker has used, that speaker's latest line with it. */
function echoed(words: readonly Word[], lines: readonly Line[]): Line[] {
  const texts = lines.map(({ text }) => gistOf(text).toLowerCase())
  return contentOf(words).flatMap(({ stem }) => {
    const sources = stem.length < SHORTEST_ECHO ? [] : lines.filter((_, at) => texts[at]?.includes(stem))
    return new Set(sources.map(({ from }) => from)).size === 1 ? sources.slice(-1) : []
  })
}

/** Where the time is known, a follow-up to a fresh post belongs with it even before the answer has come. */
function unanswered({ age }: Line, isFollowUp: boolean): number {
  if (!isFollowUp) return UNANSWERED
  return age === null ? UNANSWERED_FOLLOW_UP : FROM_AUTHOR
}

/** Those the author has been talking with, the latest first. */
export function partnersOf({ author, conversation }: Question): number[] {
  const partners = ({ from, to }: Line) => (from === author ? to : to.includes(author) ? [from] : [])
  return [...new Set(conversation.slice(-CONVERSATION_LENGTH).toReversed().flatMap(partners))]
}
