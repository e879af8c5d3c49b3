// Whom the human chose in an override, kept beside the weights: those rank agents, and can't say how many answer.
import { isOpen, type Memory, type Precedent } from "./digest-state.js"
import { contentOf, type Word } from "./tokenize.js"

/** The share of their words that two posts must have in common to be the same question. */
const SAME_QUESTION = 0.6

/** It replaces the precedent for the same words, unless it is for a private `room` and that one is not. */
export function setPrecedent(memory: Memory, words: readonly Word[], ids: readonly number[], room?: number): void {
  const stems = keyStemsOf(words)
  const others = memory.precedents.filter(
    (other) => likeness(other.stems, stems) < 1 || (room !== undefined && other.rooms?.[0] !== room),
  )
  const rooms = room === undefined ? undefined : [room]
  if (stems.length > 0) memory.precedents = [{ ids: [...ids], stems, rooms }, ...others]
}

/** The closest one, and of equally close ones the latest. */
export function precedentFor(memory: Memory, words: readonly Word[]): Precedent | undefined {
  const stems = keyStemsOf(words)
  return memory.precedents
    .filter((precedent) => isOpen(memory, precedent))
    .map((precedent) => ({ precedent, share: likeness(precedent.stems, stems) }))
    .filter(({ share }) => share >= SAME_QUESTION)
    .sort((a, b) => b.share - a.share)[0]?.precedent
}

function keyStemsOf(words: readonly Word[]): string[] {
  const content = contentOf(words)
  return [...new Set((content.length > 0 ? content : words).map(({ stem }) => stem))]
}

function likeness(a: readonly string[], b: readonly string[]): number {
  return a.filter((stem) => b.includes(stem)).length / Math.max(a.length, b.length)
}
