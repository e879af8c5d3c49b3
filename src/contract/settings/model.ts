import { choice, label, text } from "../fields.js"

// The settings for a model, shared by the router and by hosted members.

const ANTHROPIC = { url: "https://api.anthropic.com/v1", key: "ANTHROPIC_API_KEY" }
const OPENAI = { url: "https://api.openai.com/v1", key: "OPENAI_API_KEY" }
const OPENAI_MODEL = /^(gpt-|o)\d/
/** Also its regional addresses, such as eu.api.openai.com. */
const OPENAI_HOST = /(^|\.)api\.openai\.com$/

export const httpUrl = text.refine(
  (url) => /^https?:\/\/[^\s@]+$/i.test(url) && URL.canParse(url),
  "url must be an http or https address, with no password in it.",
)

/** The name of the environment variable that holds a secret. `$NAME` is the same as `NAME`. */
export function envVariableName(secret: string, example: string) {
  return text
    .transform((name) => name.trim().replace(/^\$\{(.*)\}$|^\$(.*)$/, "$1$2"))
    .refine(
      (name) => /^[A-Za-z_][A-Za-z0-9_]{0,63}$/.test(name),
      `${secret} names the environment variable that holds the ${secret}, as in ${example}. The ${secret} itself doesn't belong here.`,
    )
}

export const modelFields = {
  api: choice("an API", ["anthropic", "openai", "openai-responses", "openai-compatible"]).optional(),
  name: label(200),
  url: httpUrl.optional(),
  key: envVariableName("key", ANTHROPIC.key).optional(),
}

export const MODEL_ALIASES = { provider: "api", baseUrl: "url", keyEnv: "key" }

export const URL_REQUIRED = "an OpenAI-compatible model needs a url, as in http://localhost:11434/v1."

export interface Model {
  api: "anthropic" | "openai" | "openai-responses"
  name: string
  url: string
  /** The environment variable that holds the API key. */
  key: string | undefined
}

type WrittenModel = Partial<Pick<Model, "url" | "key">> & { name: string; api?: Model["api"] | "openai-compatible" }

export function hasRequiredUrl({ api, url }: WrittenModel): boolean {
  return api !== "openai-compatible" || url !== undefined
}

export function withModelDefaults({ api: written, name, url, key }: WrittenModel): Model {
  const guessed = url !== undefined || OPENAI_MODEL.test(name) ? "openai" : "anthropic"
  const api = written === "openai-compatible" ? "openai" : (written ?? guessed)
  const vendor = api === "anthropic" ? ANTHROPIC : OPENAI
  // A vendor's key is sent to another URL only if the settings name it explicitly.
  return { api, name, url: url ?? vendor.url, key: key ?? (url === undefined ? vendor.key : undefined) }
}

/** OpenAI's models reason and use tools together only over Responses. Other servers all have chat completions. */
export function protocolOf({ api, url }: Model): "messages" | "responses" | "chat" {
  if (api === "anthropic") return "messages"
  return api === "openai-responses" || OPENAI_HOST.test(new URL(url).hostname) ? "responses" : "chat"
}
