import type { Format } from "./formats.js"
import type { CallError } from "./outbox.js"

// Why a service has refused a call. Only codes that are known here are repeated, since an answer may quote the address.

const REMOVED = "the webhook has been removed or switched off"
const FORBIDDEN = "the webhook may not post there"

/** Slack's body is the code alone. */
const SLACK: Record<string, string> = {
  channel_is_archived: "the channel is archived",
  channel_not_found: "the channel is gone",
  user_not_found: "the user is gone",
  action_prohibited: FORBIDDEN,
  posting_to_general_channel_denied: FORBIDDEN,
  invalid_token: REMOVED,
  no_active_hooks: REMOVED,
  no_service: REMOVED,
  no_service_id: REMOVED,
  no_team: "the workspace is gone",
  team_disabled: "the workspace is switched off",
  invalid_payload: "it can't read the message",
  invalid_blocks: "it can't read the message",
}

/** Discord's body is JSON with a `code`. */
const DISCORD: Record<string, string> = {
  10003: "the channel or thread is gone",
  10015: REMOVED,
  50027: "the token in the address is wrong",
  220001: "a forum needs a thread_id in the address",
}

/** `start` is the start of the answer's body. */
export function explainRefusal(format: Format, status: number, start: string): CallError {
  const cause = status < 500 && permanentCause(format, status, start)
  if (!cause) return { why: `its address answered with status ${status}` }
  return { why: `${cause}. Once that is mended, earshot trust tries at once`, isPermanent: true }
}

function permanentCause(format: Format, status: number, start: string): string | null {
  const says = (service: string, causes: Record<string, string>, code = "") =>
    Object.hasOwn(causes, code) ? `${service} says that ${causes[code]} (${code})` : null
  if (format === "slack") return says("Slack", SLACK, start.trim())
  if (format === "discord") return says("Discord", DISCORD, /"code": *(\d+)/.exec(start)?.[1])
  // In Standard Webhooks, this is how a receiver asks for no more calls.
  return status === 410 ? "its address is gone (status 410)" : null
}
