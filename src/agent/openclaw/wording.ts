import type { Message } from "../../contract/message.js"
import type { Turn } from "../../contract/operations/turns.js"
import { frameMessage, frameMessages } from "../../contract/wording/frame.js"
import { describeAnswerTarget } from "../../contract/wording/turn.js"
import { toFailure, withHint } from "../../core/errors.js"
import { READ_TOOL } from "./manifest.js"

const MIN_BUDGET = 500
/** OpenClaw calls the model again if it says nothing, so a word costs less than silence. */
const NO_TARGET = "The text with which you end this turn reaches nobody. If there is nothing to do, just say OK."

/** Rewrites the hub's own lines for the tools that OpenClaw has. A sender's lines start with a bar, and stay. */
function withPluginTools(framed: string): string {
  const rewrite = (line: string) =>
    line.replace("msg_history", READ_TOOL).replace(" If it isn't yours, defer it with route.", "")
  return framed
    .split("\n")
    .map((line) => (line.startsWith("|") ? line : rewrite(line)))
    .join("\n")
}

export function frame(message: Message, budget: number, offset?: number, file?: string): string {
  return withPluginTools(frameMessage(message, { budget, now: Date.now() }, offset, file))
}

/** Each message gets an equal share of the budget, and says how to read its rest. */
export function frameAll(messages: readonly Message[], budget: number): string {
  return messages.map((message) => frame(message, Math.max(MIN_BUDGET, budget / messages.length))).join("\n")
}

export function promptFor({ mail, replyTo, contextLimit }: Turn): string {
  const framed = withPluginTools(frameMessages(mail, { budget: contextLimit, now: Date.now() }))
  return `${framed}\n\n${replyTo ? describeAnswerTarget(replyTo) : NO_TARGET}`
}

export function describeError(cause: unknown): string {
  return withHint(toFailure(cause).error)
}
