import type { JsonObject } from "../json.js"
import type { Failure, FailureReply } from "./script.js"

// How each vendor's API refuses a request. Clients tell failures apart by these statuses, codes and words.

export interface HttpError {
  status: number
  headers?: Record<string, string>
  json: JsonObject
}

type Errors = Record<Failure, [status: number, code: string, message: string]>

const secondsUntil = (time: number) => Math.max(1, Math.ceil((time - Date.now()) / 1000))

const ANTHROPIC: Errors = {
  rate_limit: [429, "rate_limit_error", "This request would exceed your organization's rate limit."],
  overloaded: [529, "overloaded_error", "Overloaded"],
  server: [500, "api_error", "Internal server error"],
  bad_request: [400, "invalid_request_error", "The request could not be processed."],
  sign_in: [401, "authentication_error", "invalid x-api-key"],
  billing: [400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."],
}

export function anthropicError({ fail, resetsAt }: FailureReply): HttpError {
  const [status, type, message] = ANTHROPIC[fail]
  const json = { type: "error", error: { type, message } }
  if (!resetsAt) return { status, json }
  const headers = {
    "retry-after": String(secondsUntil(resetsAt)),
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": String(Math.ceil(resetsAt / 1000)),
  }
  return { status, headers, json }
}

const OPENAI: Errors = {
  rate_limit: [429, "rate_limit_exceeded", "Rate limit reached for requests."],
  overloaded: [503, "server_is_overloaded", "The engine is currently overloaded, please try again later."],
  server: [500, "server_error", "The server had an error while processing your request."],
  bad_request: [400, "invalid_request_error", "The request could not be processed."],
  sign_in: [401, "invalid_api_key", "Incorrect API key provided."],
  billing: [429, "insufficient_quota", "You exceeded your current quota, please check your plan and billing details."],
}

export function openAiError({ fail, resetsAt }: FailureReply): HttpError {
  const [status, code, message] = OPENAI[fail]
  // OpenCode has no setting for its five retries, but waits only as long as this header says.
  const headers = { "retry-after-ms": String(resetsAt ? Math.max(1, resetsAt - Date.now()) : 1) }
  return { status, headers, json: { error: { message, type: code, param: null, code } } }
}

const GOOGLE: Errors = {
  rate_limit: [429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."],
  overloaded: [503, "UNAVAILABLE", "The model is overloaded. Please try again later."],
  server: [500, "INTERNAL", "An internal error has occurred."],
  bad_request: [400, "INVALID_ARGUMENT", "Request contains an invalid argument."],
  sign_in: [400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."],
  billing: [403, "PERMISSION_DENIED", "This API method requires billing to be enabled."],
}

export function googleError({ fail, resetsAt }: FailureReply): HttpError {
  const [code, status, message] = GOOGLE[fail]
  const retryDelay = resetsAt && `${secondsUntil(resetsAt)}s`
  const details = retryDelay ? [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay }] : undefined
  return { status: code, json: { error: { code, message, status, details } } }
}
