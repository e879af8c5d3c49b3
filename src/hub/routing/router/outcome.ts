// The rule that turns scores into responders. It serves both the router's own scores and agents' bids.
import { excerpt, keywordsOf, stemOf, tokenize } from "./tokenize.js"
import type { Assignment } from "./types.js"

export interface Bid {
  id: number
  score: number
  scope: readonly string[]
  wantsSynthesis: boolean
}

const CLEAR_LEAD = 0.3
const CONFIDENT = 0.5
const VERY_CONFIDENT = 0.7
const MIN_OVERLAP = 0.5
const MAX_PARALLEL = 3

/** A tie goes to the lower id, so that the order of the bids never matters. No bids give no responders. */
export function resolveBids(bids: readonly Bid[]): Assignment {
  const [best, ...others] = bids.toSorted((a, b) => b.score - a.score || a.id - b.id)
  if (!best) return assignAll([])
  const close = others.filter(({ score }) => score > CONFIDENT && isClose(best.score, score))
  const disjoint = [best]
  for (const bid of close)
    if (disjoint.length < MAX_PARALLEL && disjoint.every(({ scope }) => !overlaps(scope, bid.scope))) disjoint.push(bid)
  const partner = close.find(({ score, wantsSynthesis }) => wantsSynthesis && score > VERY_CONFIDENT)
  if (disjoint.length === 1 && best.wantsSynthesis && partner)
    return { mode: "synthesis", responders: [best.id, partner.id] }
  return assignAll(disjoint.map(({ id }) => id))
}

/** Solo for one responder, and parallel for several. */
export function assignAll(responders: readonly number[]): Assignment {
  return { mode: responders.length > 1 ? "parallel" : "solo", responders }
}

/** Allows for floating-point error: 0.9 - 0.6 is slightly more than 0.3. */
export function isClose(best: number, other: number): boolean {
  return best - other <= CLEAR_LEAD + 1e-9
}

/** The keywords of a scope that an agent states, such as "the indexes and the query plan". */
export function parseScope(text: string): string[] {
  return keywordsOf(tokenize(excerpt(text))).map((token) => token.text)
}

/** An empty scope stands for the whole question, and so overlaps with any other. */
function overlaps(one: readonly string[], other: readonly string[]): boolean {
  const [a, b] = [new Set(one.map(stemOf)), new Set(other.map(stemOf))]
  return [...a].filter((stem) => b.has(stem)).length >= MIN_OVERLAP * Math.min(a.size, b.size)
}
