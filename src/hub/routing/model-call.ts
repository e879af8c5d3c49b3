import { createAnthropic } from "@ai-sdk/anthropic"
import { createOpenAICompatible } from "@ai-sdk/openai-compatible"
import { generateText, type LanguageModel } from "ai"
import type { Model } from "../../contract/settings/model.js"
import type { ModelPrompt } from "./model-prompt.js"

// Import this file lazily: only a hub whose router or hosted members have a model should load the AI SDK.

// The AI SDK prints warnings by default, and a hub has no terminal.
globalThis.AI_SDK_LOG_WARNINGS = false

// The human has trusted one address, so the key must not follow a redirect to another.
const withoutRedirects: typeof fetch = (input, init) => fetch(input, { ...init, redirect: "error" })

export function languageModel({ api, url, name }: Model, apiKey: string | undefined): LanguageModel {
  const settings = { baseURL: url, fetch: withoutRedirects }
  // Given no key at all, the provider would send the one in ANTHROPIC_API_KEY.
  return api === "anthropic"
    ? createAnthropic({ ...settings, apiKey: apiKey ?? "none" })(name)
    : createOpenAICompatible({ ...settings, name: "earshot", apiKey })(name)
}

export async function callModel(
  model: Model,
  apiKey: string | undefined,
  prompt: ModelPrompt,
  abortSignal: AbortSignal,
): Promise<string> {
  const settings = { abortSignal, maxOutputTokens: 400, maxRetries: 0 }
  return (await generateText({ model: languageModel(model, apiKey), ...prompt, ...settings })).text
}
