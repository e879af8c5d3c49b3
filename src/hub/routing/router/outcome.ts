// The one rule that turns scores into responders, for the router's own scores and for agents' claims alike.

import { contentOf, gistOf, stemOf, wordsOf } from "./tokenize.js"
import type { Decision } from "./types.js"

export interface Bid {
  id: number
  score: number
  scope: readonly string[]
  /** To take part in a synthesis. */
  isWilling: boolean
}

export const CLEAR_LEAD = 0.3
const CONFIDENT = 0.5
const VERY_CONFIDENT = 0.7
const MUCH_OVERLAP = 0.5
const MOST_IN_PARALLEL = 3

/** Equal scores go to the lower id, so that the order of the bids never matters. No bids give no responders. */
export function resolve(bids: readonly Bid[]): Pick<Decision, "mode" | "responders"> {
  const [best, ...others] = bids.toSorted((a, b) => b.score - a.score || a.id - b.id)
  if (!best) return { mode: "solo", responders: [] }
  const close = others.filter(({ score }) => score > CONFIDENT && isClose(best.score, score))
  const apart = [best]
  for (const bid of close) {
    if (apart.length < MOST_IN_PARALLEL && apart.every(({ scope }) => !overlaps(scope, bid.scope))) apart.push(bid)
  }
  if (apart.length > 1) return { mode: "parallel", responders: apart.map(({ id }) => id) }
  const partner = best.isWilling && close.find(({ score, isWilling }) => isWilling && score > VERY_CONFIDENT)
  return partner ? { mode: "synthesis", responders: [best.id, partner.id] } : { mode: "solo", responders: [best.id] }
}

/** With room for rounding: 0.9 - 0.6 is a hair over 0.3. */
export function isClose(best: number, other: number): boolean {
  return best - other <= CLEAR_LEAD + 1e-9
}

/** The words of a scope that an agent states, such as "the indexes and the query plan". */
export function scopeOf(text: string): string[] {
  return contentOf(wordsOf(gistOf(text))).map((word) => word.text)
}

/** Whoever states no scope claims the whole question. */
function overlaps(one: readonly string[], other: readonly string[]): boolean {
  const stemsOf = (scope: readonly string[]) => new Set(scope.map((word) => stemOf(word.toLowerCase())))
  const [a, b] = [stemsOf(one), stemsOf(other)]
  return [...a].filter((stem) => b.has(stem)).length >= MUCH_OVERLAP * Math.min(a.size, b.size)
}
