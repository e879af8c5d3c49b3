import { choice, label, text } from "../fields.js"

// The settings for a model, shared by the router and by hosted members.

const ANTHROPIC = { url: "https://api.anthropic.com/v1", key: "ANTHROPIC_API_KEY" }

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
  api: choice("an API", ["anthropic", "openai"], { "openai-compatible": "openai" }).optional(),
  name: label(200),
  url: httpUrl.optional(),
  key: envVariableName("key", ANTHROPIC.key).optional(),
}

export const MODEL_ALIASES = { provider: "api", baseUrl: "url", keyEnv: "key" }

export const URL_REQUIRED = "an OpenAI-compatible model needs a url, as in http://localhost:11434/v1."

export interface Model {
  api: "anthropic" | "openai"
  name: string
  url: string
  /** The environment variable that holds the API key. */
  key: string | undefined
}

type WrittenModel = Partial<Model> & Pick<Model, "name">

export function hasRequiredUrl({ api, url }: WrittenModel): boolean {
  return api !== "openai" || url !== undefined
}

export function withModelDefaults({ api, name, url, key }: WrittenModel): Model {
  return {
    api: api ?? (url === undefined ? "anthropic" : "openai"),
    name,
    url: url ?? ANTHROPIC.url,
    // Anthropic's key is sent to another URL only if the settings name it explicitly.
    key: key ?? (url === undefined ? ANTHROPIC.key : undefined),
  }
}
