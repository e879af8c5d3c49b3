import type { Message } from "../../contract/message.js"
import { frameMessage } from "../../contract/wording/frame.js"
import { toFailure, withHint } from "../../core/errors.js"
import { READ_TOOL } from "./manifest.js"

/** Mail as every other model gets it, but for the names of tools, which differ here. */
export function framed(message: Message, budget: number, offset?: number, file?: string): string {
  const inOurTerms = (line: string) =>
    line.replace("msg_history", READ_TOOL).replace(" If it isn't yours, defer it with route.", "")
  return frameMessage(message, { budget, now: Date.now() }, offset, file)
    .split("\n")
    .map((line) => (line.startsWith("|") ? line : inOurTerms(line)))
    .join("\n")
}

const LEAST_ROOM = 500

/** Each gets an equal share of the budget, and says how to read the rest. */
export function framedTogether(messages: readonly Message[], budget: number): string {
  return messages.map((message) => framed(message, Math.max(LEAST_ROOM, budget / messages.length))).join("\n")
}

export function promptFor(message: Message, quiet: readonly Message[], budget: number): string {
  if (quiet.length === 0) return framed(message, budget)
  return [
    `For your information, with no reply needed:\n${framedTogether(quiet, budget)}`,
    `Your reply goes to this one:\n${framed(message, budget)}`,
  ].join("\n\n")
}

export function describeFault(cause: unknown): string {
  return withHint(toFailure(cause).error)
}
