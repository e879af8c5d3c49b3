import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import type { OpenWindow } from "../../../contract/session.js"
import { SECOND } from "../../../core/duration.js"
import { orNull } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import { textSteps, timeOf } from "../activity/step.js"
import type { Environment, HookInput } from "../adapter.js"
import { dig, numberOf, textOf } from "../loose-json.js"
import { type Observation, transcriptSize } from "../observation.js"
import { lastInTranscript } from "../transcript.js"
import { classifyApiError } from "./common/errors.js"
import { qwenStateFolder, writeStateFile } from "./qwen-waking.js"

// What Qwen Code's hooks and files say about stalls.
//
// Only the notification `idle_prompt` shows that a turn was interrupted. But it follows every turn, and Qwen Code
// doesn't wait for its hook, which may thus run before that of an error or after that of the next prompt. So the hook
// only leaves a mark with the notification's time, and `observe` compares that with the time of the latest request.

/** The hook of a failed turn starts just before the one that leaves the mark, and gets this long to finish. */
const FAILURE_LAG = 2 * SECOND
/** One failed request is everyday. This many tries of the same request are worth showing. */
const MIN_TRIES = 3

/** Beside each transcript is a file with the conversation's requests to the model. */
export const requestLogOf = (transcript: string) => transcript.replace(/\.jsonl$/, ".telemetry.json")

const markOf = (conversation: unknown, env: Environment) =>
  join(qwenStateFolder(env), `earshot-idle-${encodeURIComponent(String(conversation))}`)

export function markIdle({ session_id: conversation, timestamp }: HookInput, env: Environment): void {
  writeStateFile(markOf(conversation, env), String(timestamp))
}

/** `details` is as in "429 Rate limit reached". `name` is Qwen Code's word for the error. */
export function failureOf(name: unknown, details: unknown) {
  const error = oneLine(textOf(name) ?? "", 80) || "unknown"
  const errorText = textOf(details)
  const status = Number(/^\d{3}\b/.exec(errorText ?? "")?.[0])
  const isAccount = error === "authentication_failed" || error === "billing_error"
  const errorKind = isAccount ? "account" : classifyApiError(status, `${error} ${errorText}`)
  return { error, errorKind, errorText }
}

export function observe({ nativeId, transcript, env }: OpenWindow): Observation {
  if (!transcript) return {}
  const progress = transcriptSize(transcript)
  const promptedAt = lastInTranscript(transcript, '"type":"user"', (line) =>
    dig(line, "type") === "user" ? timeOf(line) : undefined,
  )
  const { startedAt, errors } = latestRequest(transcript, `${nativeId}########`, promptedAt ?? 0)
  const busyAt = Math.max(promptedAt ?? 0, startedAt ?? 0)
  if (busyAt > 0 && idleSince(markOf(nativeId, env)) >= busyAt)
    return { state: "idle", ending: endingIn(transcript, busyAt), progress }

  const [latest] = errors
  const failure = failureOf(dig(latest, "failure_reason"), dig(latest, "error_message"))
  const isWorthShowing = errors.length >= (failure.errorKind === "rate_limit" ? 1 : MIN_TRIES)
  return { retrying: isWorthShowing ? failure : null, progress }
}

function idleSince(mark: string): number {
  const isSettled = () => Date.now() - statSync(mark).mtimeMs >= FAILURE_LAG
  return orNull(() => (isSettled() ? Date.parse(readFileSync(mark, "utf8")) : 0)) ?? 0
}

/** When the agent's own latest request began, and its errors since `after`, the newest first. */
function latestRequest(transcript: string, ownPromptId: string, after: number) {
  const errors: unknown[] = []
  let startedAt: number | undefined
  let hasAnswer = false
  lastInTranscript(requestLogOf(transcript), ownPromptId, (line) => {
    const event = dig(line, "systemPayload", "uiEvent")
    if (!textOf(dig(event, "prompt_id") ?? dig(event, "promptId"))?.startsWith(ownPromptId)) return undefined
    const name = dig(event, "event.name")
    if (name === "request_lifecycle") startedAt ??= numberOf(dig(event, "startedAt"))
    hasAnswer ||= name === "qwen-code.api_response" || timeOf(line) < after
    if (name === "qwen-code.api_error" && !hasAnswer) errors.push(event)
    return hasAnswer ? startedAt : undefined
  })
  return { startedAt, errors }
}

function endingIn(transcript: string, busyAt: number): Observation["ending"] {
  const answer = lastInTranscript(transcript, '"type":"assistant"', (line) =>
    dig(line, "type") === "assistant" ? line : undefined,
  )
  const parts = partsOf(answer)
  if (!(timeOf(answer) >= busyAt) || parts.some((part) => dig(part, "functionCall"))) return { outcome: "interrupted" }
  return { outcome: "finished", lastText: textOf(dig(textSteps(parts, 0)[0], "text")) }
}

/** The parts of a transcript's message, without the model's thoughts. */
export function partsOf(record: unknown): unknown[] {
  return [dig(record, "message", "parts") ?? []].flat().filter((part) => !dig(part, "thought"))
}
