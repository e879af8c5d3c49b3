import { distance } from "fastest-levenshtein"

const MAX_WORD_LENGTH = 100

/** The candidate that `typed` was most likely meant to be, if any is close. */
export function closestMatch(typed: string, candidates: Iterable<string>): string | undefined {
  const wanted = typed.slice(0, MAX_WORD_LENGTH).toLowerCase()
  let best: string | undefined
  let lowest = Math.max(1, Math.floor(wanted.length / 3)) + 0.5
  for (const candidate of candidates) {
    const cost = typoCost(wanted, candidate.toLowerCase())
    if (cost < lowest) [best, lowest] = [candidate, cost]
  }
  return best
}

/** The edit distance, lowered for two common slips: swapped letters, and an abbreviation. */
function typoCost(typed: string, candidate: string): number {
  const edits = distance(typed, candidate)
  const sorted = (word: string) => [...word].sort().join("")
  if (edits === 2 && sorted(typed) === sorted(candidate)) return 0.9 // two letters swapped
  const isCutShort = typed.length >= 3 && (candidate.startsWith(typed) || typed.startsWith(candidate))
  return isCutShort ? Math.min(edits, 1.4) : edits
}

/** A sentence to append to an error, with its leading space, or nothing. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const match = closestMatch(typed, candidates)
  return match ? ` Did you mean ${match}?` : ""
}
