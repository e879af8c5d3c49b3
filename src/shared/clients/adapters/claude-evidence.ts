import type { SessionState } from "../../../contract/session.js"
import type { Dialog, ErrorKind } from "../../../contract/signal.js"
import { SECOND } from "../../../core/duration.js"
import { oneLine } from "../../../core/text.js"
import type { HookInput, HookSignal } from "../adapter.js"
import { dig, numberOf, textOf } from "../loose-json.js"
import { type Observation, transcriptSize } from "../observation.js"
import { lastInTranscript, readTail } from "../transcript.js"
import { questionDialog } from "./common/dialogs.js"
import { resetTimeIn } from "./common/errors.js"

// What Claude Code's hooks and files say about stalls, beyond the standard hook format.

const ERROR_KINDS: Record<string, ErrorKind> = {
  rate_limit: "rate_limit",
  authentication_failed: "account",
  oauth_org_not_allowed: "account",
  account_on_hold: "account",
  verification_required: "account",
  cloud_credential_error: "account",
  billing_error: "account",
}

/** The start of the prompt that follows a background job, and of the one that follows a subscription's limit. */
const OWN_PROMPT = /^(<task-notification>|Your claude\.ai usage limit has reset)/

// "shell" is idle, with a command running in the background.
const STATES: Record<string, SessionState> = { idle: "idle", shell: "idle", busy: "working", waiting: "waiting" }
const DIALOGS: Record<string, Dialog> = {
  "permission prompt": { kind: "permission" },
  "input needed": { kind: "question" },
}

/** The transcript is written a moment after the status, and only it says how the turn has ended. */
const TRANSCRIPT_LAG = SECOND
/** One failed request is everyday. This many tries of the same request are worth showing. */
const MIN_TRIES = 3

export function evidenceIn(input: HookInput, event: HookSignal["event"]): Partial<HookSignal> {
  switch (event) {
    case "prompt":
      return { isAutomatic: isAutomatic(textOf(input.prompt) ?? "", input.transcript_path) }
    case "dialog":
      if (input.hook_event_name === "Elicitation")
        return { dialog: questionDialog(input.mcp_server_name, input.message) }
      return input.tool_name === "ExitPlanMode"
        ? { dialog: questionDialog(input.tool_name, dig(input, "tool_input", "plan")) }
        : {}
    case "stop":
      return { hasBackgroundJob: [input.background_tasks, input.session_crons].flat().some(Boolean) }
    case "halt":
      return { ...failureOf(input.error, textOf(input.last_assistant_message)), lastText: undefined }
    case "end":
      return { wasQuit: input.reason === "prompt_input_exit" || input.reason === "logout" }
    default:
      return {}
  }
}

/** A scheduled prompt looks like a person's, but the transcript has it as an argument of the call that scheduled it. */
function isAutomatic(prompt: string, transcript: unknown): boolean {
  return OWN_PROMPT.test(prompt) || readTail(transcript).text.includes(`"prompt":${JSON.stringify(prompt)}`)
}

function failureOf(name: unknown, errorText: string | undefined) {
  const error = oneLine(textOf(name) ?? "", 80) || "unknown"
  return { error, errorKind: ERROR_KINDS[error] ?? "service", errorText, resetsAt: resetTimeIn(errorText ?? "") }
}

/** `shown` is the file in which Claude Code keeps a window's status. */
export function observationOf(shown: unknown, transcript: string | undefined): Observation {
  const status = String(dig(shown, "status"))
  const state = STATES[status]
  const progress = transcriptSize(transcript)
  if (state === "waiting") return { state, dialog: DIALOGS[String(dig(shown, "waitingFor"))], progress }
  if (!state || Date.now() - numberOf(dig(shown, "statusUpdatedAt")) < TRANSCRIPT_LAG) return { progress }

  const { ending, tries, awaitsSubagent } = readLatestTurn(transcript)
  // The status stays "busy" after a turn for as long as a subagent works in the background.
  if (state === "idle" || awaitsSubagent)
    return { state: "idle", ending: { ...ending, hasBackgroundJob: status !== "idle" }, progress }
  return { state, retrying: tries >= MIN_TRIES ? { error: "api_error" } : null, progress }
}

/**
 * Reads back to the last message. `tries` counts the requests to the model since then, by their times, because the
 * line of a request is sometimes written before that of the message which it sends.
 */
function readLatestTurn(transcript: string | undefined) {
  const timeOf = (line: unknown) => String(dig(line, "timestamp"))
  let message: unknown
  let tries = 0
  let awaitsSubagent = false
  lastInTranscript(transcript, '"timestamp"', (line) => {
    const type = dig(line, "type")
    if (type === "api-request" && dig(line, "querySource") === "repl_main_thread") {
      if (message && timeOf(line) <= timeOf(message)) return line
      tries++
    }
    if (!message && dig(line, "pendingBackgroundAgentCount")) awaitsSubagent = true
    if ((type === "user" || type === "assistant") && !dig(line, "isSidechain")) message ??= line
    return undefined
  })
  return { ending: endingWith(message), tries, awaitsSubagent: awaitsSubagent && tries === 0 }
}

function endingWith(line: unknown): NonNullable<Observation["ending"]> {
  const text = textOf(dig([dig(line, "message", "content")].flat().at(-1), "text"))
  if (dig(line, "isApiErrorMessage")) return { outcome: "failed", ...failureOf(dig(line, "error"), text) }
  return dig(line, "message", "stop_reason") === "end_turn"
    ? { outcome: "finished", lastText: text }
    : { outcome: "interrupted" }
}
