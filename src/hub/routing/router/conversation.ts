// Scores how strongly a room's latest posts point at each agent. Each post adds a weight for its kind, which decays
// with the post's age, with the posts since, and with the author's own turns since.
import { excerpt, keywordsOf, type Token } from "./tokenize.js"
import type { EarlierPost, RouteRequest } from "./types.js"

export const CONVERSATION_LENGTH = 50

export interface ConversationScore {
  /** In log odds, and never negative. */
  strength: number
  /** The largest single contribution, to explain the score. */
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
/** For the only agent that has lately used a keyword of the post. */
const ECHO = 1
const ECHO_POSTS = 10
const MIN_ECHO_LENGTH = 4

const DECAY_PER_POST = 0.85
/** For a post that was neither from the author nor to the author. */
const DECAY_PER_UNRELATED_POST = 0.6
const DECAY_PER_TURN = 0.3
const HALF_LIFE = 10 * 60_000
/** The weight at which an agent's odds double. */
const BASELINE = 0.02

const CONTINUES =
  /^\W*(?:and|but|also|so|then|ok|okay|yes|yeah|yep|no|nope|thanks|thank you|great|hmm|wait|same|still|(?:what|how) about)\b/i
const ASKS = /[?？]|\b(?:how (?:do|can|to)|any(?:one|body)|some(?:one|body))\b/i
const REFERS_BACK = /\b(?:it|that|those|them|instead|again|too|else|more)\b/i

/** Whether a post depends on earlier posts for its meaning: "and on staging?", "why is that?", "go ahead". */
export function looksLikeFollowUp(text: string, tokens: readonly Token[]): boolean {
  const keywords = keywordsOf(tokens).length
  return keywords <= 1 || (keywords <= 5 && (CONTINUES.test(text) || REFERS_BACK.test(text)))
}

export function scoreConversation(
  { author, conversation }: RouteRequest,
  tokens: readonly Token[],
  isFollowUp: boolean,
): Map<number, ConversationScore> {
  const speakers = new Set(conversation.map(({ from }) => from))
  const scores = new Map<number, ConversationScore & { sum: number; largest: number }>()
  const add = (id: number, weight: number, cause: ConversationScore["cause"]) => {
    const score = scores.get(id) ?? { strength: 0, cause, hasSpoken: speakers.has(id), sum: 0, largest: 0 }
    score.sum += weight
    score.strength = Math.log1p(score.sum / BASELINE)
    scores.set(id, weight > score.largest ? { ...score, largest: weight, cause } : score)
  }
  let turns = 0
  for (const [distance, post] of conversation.toReversed().entries()) {
    const decay = timeDecay(post) * DECAY_PER_POST ** distance * DECAY_PER_TURN ** turns
    if (post.from === author) {
      for (const id of post.to)
        add(id, decay * (speakers.has(id) ? FROM_AUTHOR : unansweredWeight(post, isFollowUp)), "heard from author")
      if (post.to.length > 0) turns++
    } else if (post.to.includes(author)) add(post.from, decay * TO_AUTHOR, "wrote to author")
    else add(post.from, timeDecay(post) * DECAY_PER_UNRELATED_POST ** distance * unrelatedWeight(post), "spoke")
  }
  const byOthers = conversation.slice(-ECHO_POSTS).filter(({ from }) => from !== author)
  for (const post of findEchoedPosts(tokens, byOthers)) add(post.from, ECHO * timeDecay(post), "echoed")
  return scores
}

const timeDecay = ({ age }: EarlierPost) => 0.5 ** (Math.max(0, age ?? 0) / HALF_LIFE)

function unrelatedWeight({ to, text }: EarlierPost): number {
  if (to.length > 0) return TO_OTHERS
  return ASKS.test(excerpt(text)) ? ASKED_ROOM : TO_ROOM
}

/** If the times are known, a follow-up goes with the author's previous post even before that has been answered. */
function unansweredWeight({ age }: EarlierPost, isFollowUp: boolean): number {
  if (!isFollowUp) return UNANSWERED
  return age === null ? UNANSWERED_FOLLOW_UP : FROM_AUTHOR
}

/** For each keyword that exactly one speaker has used in `posts`, that speaker's latest post with the keyword. */
function findEchoedPosts(tokens: readonly Token[], posts: readonly EarlierPost[]): EarlierPost[] {
  const texts = posts.map(({ text }) => excerpt(text).toLowerCase())
  return keywordsOf(tokens).flatMap(({ stem }) => {
    const sources = stem.length < MIN_ECHO_LENGTH ? [] : posts.filter((_, at) => texts[at]?.includes(stem))
    return new Set(sources.map(({ from }) => from)).size === 1 ? sources.slice(-1) : []
  })
}

/** The members that the author has been talking with, the latest first. */
export function recentPartners({ author, conversation }: RouteRequest): number[] {
  const partners = ({ from, to }: EarlierPost) => (from === author ? to : to.includes(author) ? [from] : [])
  return [...new Set(conversation.toReversed().flatMap(partners))]
}
