// Whom the human chose in an override, kept beside the weights: those rank agents, and can't say how many answer.
import type { Memory, Precedent } from "./memory.js"
import { contentOf, type Word } from "./words.js"

/** The share of their words that two posts must have in common to be the same question. */
const SAME_QUESTION = 0.6

/** It replaces the precedent for the same words. */
export function setPrecedent(memory: Memory, words: readonly Word[], ids: readonly number[]): void {
  const stems = keyStemsOf(words)
  const others = memory.precedents.filter((precedent) => likeness(precedent.stems, stems) < 1)
  if (stems.length > 0) memory.precedents = [{ ids: [...ids], stems }, ...others]
}

/** The closest one, and of equally close ones the latest. */
export function precedentFor({ precedents }: Memory, words: readonly Word[]): Precedent | undefined {
  const stems = keyStemsOf(words)
  return precedents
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
