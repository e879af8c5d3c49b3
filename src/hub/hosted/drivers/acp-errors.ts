import { RequestError } from "@agentclientprotocol/sdk"
import { classifyApiError } from "../../../shared/clients/adapters/common/errors.js"
import { TurnError } from "../../turns/turn-error.js"

// ACP has a code for a missing sign-in, and none for a model's errors. Gemini CLI gives its model's HTTP status as the
// code, and other agents give "internal error" with the model's words.

const SIGN_IN_NEEDED = -32000
const INVALID_PARAMS = -32602
const REFUSING_CODES = [400, 413, 422, INVALID_PARAMS]

export function needsSignIn(cause: unknown): boolean {
  return cause instanceof RequestError && cause.code === SIGN_IN_NEEDED
}

export function detailOf({ message, data }: RequestError): string {
  return [message, data && JSON.stringify(data)].filter(Boolean).join(" ")
}

/** Whether the error says that the prompt was refused, may mean that, or has another cause. */
export function isRefusal(cause: RequestError): "yes" | "perhaps" | "no" {
  if (needsSignIn(cause) || classifyApiError(statusOf(cause), detailOf(cause)) !== "service") return "no"
  if (REFUSING_CODES.includes(cause.code)) return "yes"
  return statusOf(cause) === 0 ? "perhaps" : "no"
}

/** For an error that is not put down to the mail. */
export function errorForAnswer(cause: RequestError): TurnError {
  const [status, more] = [statusOf(cause), { detail: detailOf(cause) }]
  if (needsSignIn(cause)) return new TurnError("set_up", "its agent isn't signed in, or lacks its key under env", more)
  const kind = classifyApiError(status, more.detail)
  if (kind === "account") return new TurnError("set_up", "its agent's model refused its key or its account", more)
  if (kind === "rate_limit") return new TurnError("rate_limit", "it is at its rate limit", more)
  return [400, 404, 422].includes(status)
    ? new TurnError("set_up", `its agent's model answered with status ${status}`, more)
    : new TurnError("service", "its agent answered with an error", more)
}

/** 0 if the code is no HTTP status. */
function statusOf({ code }: RequestError): number {
  return code >= 400 && code < 600 ? code : 0
}
