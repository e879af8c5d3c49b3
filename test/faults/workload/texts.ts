import { MARK } from "../history.js"

// Every text of a run ends in a word that no other has, by which the checker knows it.

/** A message begins with what its reader is to do with it. */
export type Cue = "read" | "answer" | "ignore" | "fail"

/** The words that the rules of a fault run look for. */
export const RULE_WORDS = { copy: "invoice", raise: "outage", deny: "production" }

let written = 0

export function wordsFor(beginning: string): string {
  return `${beginning} ${MARK} n${written++}x`
}

export function textFor(cue: Cue, about?: string): string {
  return wordsFor(about ? `${cue} ${about}` : cue)
}

/** A text that is going to be erased. */
export function secretFor(beginning: string): string {
  return `${beginning} ${MARK} secret${written++}x`
}
