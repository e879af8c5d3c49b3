import type { JsonObject } from "../json.js"
import type { HttpError } from "./failures.js"
import type { FailureReply, ModelRequest, ToolReply } from "./script.js"

export interface Usage {
  inputTokens: number
  outputTokens: number
  /** The parts of the input that were read from the cache and written to it, and of the output that was reasoning. */
  parts?: { cacheRead: number; cacheWrite: number; reasoning: number }
}

export interface Conversation {
  system: string
  messages: Array<{ fromModel: boolean; text: string }>
  tools: string[]
}

export interface ToolCall {
  name: string
  args: JsonObject
  namespace?: string
}

export interface Answer {
  id: string
  output: string | ToolCall
  usage: Usage
}

export interface HttpCall {
  path: string
  body: JsonObject
}

/** One JSON document, or a stream of server-sent events. */
export type Payload = { json: JsonObject } | { events: Array<JsonObject | "[DONE]"> }

/** What clients that share an API still say in their own ways. */
export interface Dialect {
  /** Matches the last message of a request that asks for a summary to compact with. */
  compactionPrompt: RegExp
  /** A request that is no part of the conversation, such as for a title. One that offers no tools always counts. */
  isSideRequest?(request: ModelRequest): boolean
  toolCall(reply: ToolReply): ToolCall
}

/** One vendor's HTTP API, with the dialect of the first client that used it. */
export interface WireApi extends Dialect {
  isGeneration(path: string): boolean
  /** The answer to a call that generates nothing, such as a token count. */
  answerOther?(path: string, usage: Usage): JsonObject | undefined
  read(body: JsonObject): Conversation
  encode(answer: Answer, call: HttpCall): Payload
  /** Default: OpenAI's format. */
  encodeFailure?(reply: FailureReply): HttpError
}

const STRUCTURAL_KEY = /^(type|role|id|status|cache_control|thoughtSignature|.*_id)$/

/** The text anywhere inside a message, without ids and type tags. */
export function textOf(value: unknown): string {
  if (typeof value === "string") return value
  if (typeof value !== "object" || value === null) return ""
  return Object.entries(value)
    .filter(([key]) => !STRUCTURAL_KEY.test(key))
    .map(([, part]) => textOf(part))
    .filter(Boolean)
    .join("\n")
}
