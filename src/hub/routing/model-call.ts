import { createAnthropic } from "@ai-sdk/anthropic"
import { createOpenAI } from "@ai-sdk/openai"
import { createOpenAICompatible } from "@ai-sdk/openai-compatible"
import { APICallError, generateText, type LanguageModel, type ModelMessage, type ToolSet } from "ai"
import { type Model, protocolOf } from "../../contract/settings/model.js"
import { describeNetworkError } from "../../core/http.js"
import { isRecord } from "../../core/json.js"
import { quoted } from "../../core/text.js"
import { proxyFetch } from "../../shared/proxy/proxy-fetch.js"

// One call of a model, over any of the APIs. Import this file lazily: only a hub whose router or hosted members have
// a model should load the AI SDK.

// The AI SDK prints warnings by default, and a hub has no terminal.
globalThis.AI_SDK_LOG_WARNINGS = false

/** Only Anthropic's API requires a limit on output. Other servers differ on the field, and get none. */
const MAX_TOKENS = 8192
/** Thinking counts against the limit. Much more would take too long for an answer that isn't streamed. */
const MAX_TOKENS_WITH_THINKING = 20_000

export interface ModelRequest {
  system: string
  messages: ModelMessage[]
  tools?: ToolSet
  /** Asks a model that thinks to think little. */
  isQuick?: boolean
  signal: AbortSignal
}

export type ModelResult = Awaited<ReturnType<typeof callModel>>

export function callModel(model: Model, apiKey: string | undefined, request: ModelRequest) {
  const { system, messages, tools, isQuick, signal } = request
  // From generation 5 on, Claude thinks by default, and some of its models refuse to stop. Haiku 4.5 refuses `effort`.
  const isThinkingClaude = Number(/\b(?:haiku|sonnet|opus|fable|mythos)-(\d\d?)\b/.exec(model.name)?.[1]) >= 5
  const anthropicLimit = isThinkingClaude ? MAX_TOKENS_WITH_THINKING : MAX_TOKENS
  // OpenAI's pro and chat models have no low effort. For those that don't reason, its provider drops the option.
  const hasLowEffort = !/-(pro|chat)\b/.test(model.name)
  // The tools and the system prompt are most of each request and never change, so they are cached.
  const cached = tools && { anthropic: { cacheControl: { type: "ephemeral" } } }
  return generateText({
    model: languageModel(model, apiKey),
    system: { role: "system", content: system, providerOptions: cached },
    messages,
    tools,
    abortSignal: signal,
    maxRetries: 0,
    maxOutputTokens: protocolOf(model) === "messages" ? anthropicLimit : undefined,
    providerOptions: {
      anthropic: { effort: isQuick && isThinkingClaude ? "low" : undefined },
      // By default OpenAI would keep the team's mail.
      openai: { store: false, reasoningEffort: isQuick && hasLowEffort ? "low" : undefined },
    },
  })
}

function languageModel(model: Model, apiKey: string | undefined): LanguageModel {
  const { url, name } = model
  // The human has trusted one address, so the key must not follow a redirect to another.
  const withoutRedirects: typeof fetch = (input, init) => proxyFetch(input, { ...init, redirect: "error" })
  const settings = { baseURL: url, fetch: withoutRedirects }
  // Given no key at all, a vendor's provider would send the one in its usual variable.
  const vendorSettings = { ...settings, apiKey: apiKey ?? "none" }
  switch (protocolOf(model)) {
    case "messages":
      return createAnthropic(vendorSettings)(name)
    case "responses":
      return createOpenAI(vendorSettings).responses(name)
    case "chat":
      // Gemini refuses a tool's result unless the call's signature comes back, and only this name has it sent back.
      return createOpenAICompatible({ ...settings, name: "google", apiKey })(name)
  }
}

/** The model's reason if it has refused to answer, which may be empty. Null if it hasn't refused. */
export function refusalIn({ finishReason, text, providerMetadata, response }: ModelResult): string | null {
  // The compatible provider doesn't read this field of chat completions.
  const refusal = textAt(response.body, "choices", 0, "message", "refusal")
  if (finishReason !== "content-filter" && !refusal) return null
  return refusal || textAt(providerMetadata, "anthropic", "stopDetails", "explanation") || text
}

function textAt(value: unknown, ...path: (string | number)[]): string {
  const found = path.reduce(
    (part, key) => (isRecord(part) || Array.isArray(part) ? Reflect.get(part, key) : null),
    value,
  )
  return typeof found === "string" ? found : ""
}

export interface ModelFailure {
  /** In the hub's own words. A server's may repeat the key. */
  why: string
  /** The server has no such model. */
  isGone?: boolean
  /** The server's answer, if that was an error. */
  response?: { status: number; headers: Record<string, string>; message: string }
}

/** Explains what `callModel` has thrown. `setting` is where the model's name stands in the settings. */
export function explainFailure(cause: unknown, model: Model, setting: string): ModelFailure {
  if (!APICallError.isInstance(cause) || cause.statusCode === undefined) return { why: describeNetworkError(cause) }
  const { statusCode: status, responseHeaders: headers = {}, responseBody = "", message } = cause
  if (status < 300) return { why: `its address doesn't answer as the ${model.api} API does` }
  const response = { status, headers, message }
  // A 404 that doesn't name the model is about the address.
  const isGone =
    status < 500 &&
    (/"model_(not_found|decommissioned)"/.test(responseBody) ||
      ([404, 410].includes(status) && /model/i.test(responseBody) && responseBody.includes(model.name)))
  if (!isGone) return { why: `its address answered with status ${status}`, response }
  const why = `the model ${quoted(model.name)} is retired, misspelled or not open to its key; name a current one as ${setting} in earshot.yaml, and run earshot trust`
  return { why, isGone, response }
}
