import { CANARY } from "../history.js"

// Every text in a run ends in a unique word, by which the checker recognises it.

/** A message's first word tells its reader what to do with it. */
export type ReaderInstruction = "read" | "answer" | "ignore" | "fail"

/** The words that the rules of a fault run look for. */
export const RULE_WORDS = { copy: "invoice", raise: "outage", deny: "production" }

let written = 0

export function uniqueText(beginning: string): string {
  return `${beginning} ${CANARY} n${written++}x`
}

export function messageText(instruction: ReaderInstruction, about?: string): string {
  return uniqueText(about ? `${instruction} ${about}` : instruction)
}

/** A text that will be erased. */
export function secretText(beginning: string): string {
  return `${beginning} ${CANARY} secret${written++}x`
}
