// A precedent records whom a human chose in an override. The weights only rank agents, and can't say how many answer.
import { type Digest, isVisible, type Precedent } from "./digest-state.js"
import { keywordsOf, type Token } from "./tokenize.js"

/** The share of their stems that two posts must have in common to count as the same question. */
const MIN_SIMILARITY = 0.6

/** Replaces any precedent with the same stems. A precedent from a private room replaces only that room's. */
export function addPrecedent(digest: Digest, tokens: readonly Token[], ids: readonly number[], room?: number): void {
  const stems = keyStems(tokens)
  const others = digest.precedents.filter(
    (other) => similarity(other.stems, stems) < 1 || (room !== undefined && other.rooms?.[0] !== room),
  )
  const rooms = room === undefined ? undefined : [room]
  if (stems.length > 0) digest.precedents = [{ ids: [...ids], stems, rooms }, ...others]
}

/** The most similar precedent. A tie goes to the latest. */
export function findPrecedent(digest: Digest, tokens: readonly Token[]): Precedent | undefined {
  const stems = keyStems(tokens)
  return digest.precedents
    .filter((precedent) => isVisible(digest, precedent))
    .map((precedent) => ({ precedent, share: similarity(precedent.stems, stems) }))
    .filter(({ share }) => share >= MIN_SIMILARITY)
    .sort((a, b) => b.share - a.share)[0]?.precedent
}

function keyStems(tokens: readonly Token[]): string[] {
  const keywords = keywordsOf(tokens)
  return [...new Set((keywords.length > 0 ? keywords : tokens).map(({ stem }) => stem))]
}

function similarity(a: readonly string[], b: readonly string[]): number {
  return a.filter((stem) => b.includes(stem)).length / Math.max(a.length, b.length)
}
