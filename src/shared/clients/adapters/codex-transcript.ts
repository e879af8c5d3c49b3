import type { OpenWindow } from "../../../contract/session.js"
import type { Usage } from "../../../contract/signal.js"
import { orNull } from "../../../core/errors.js"
import { dig, fractionOf, textOf } from "../loose-json.js"
import { type Observation, transcriptSize } from "../observation.js"
import { headroomOf, lastInTranscript } from "../transcript.js"
import { failureOf } from "./codex-errors.js"
import { describeQuestions, questionDialog } from "./common/dialogs.js"

// Codex runs no hook when a turn dies, when it asks a question, or when a dialog closes. Its transcript shows all three.

const QUESTION_TOOL = "request_user_input"

export function observeTranscript({ transcript, nativeId, state }: OpenWindow): Observation {
  // After /clear, the path is the old conversation's until the next prompt.
  if (!transcript || !nativeId || !transcript.includes(nativeId)) return {}
  const progress = transcriptSize(transcript)
  const { ending, calls } = readLatestTurn(transcript)
  // A turn that finishes runs its hook, so this dialog has opened since, and is a subagent's.
  if (ending?.outcome === "finished" && state === "waiting") return { progress }
  if (ending) return { progress, state: "idle", ending }

  const question = calls.find(({ name, isOpen }) => isOpen && name === QUESTION_TOOL)
  if (!question) return { progress, state: isPastDialogs(calls) ? "working" : undefined }
  const dialog = questionDialog(QUESTION_TOOL, describeQuestions(dig(question.args, "questions")))
  return { progress, state: "waiting", dialog }
}

interface Call {
  name: string
  args: unknown
  isOpen: boolean
}

/** How the latest turn ended, or else its tool calls so far, the newest first. */
function readLatestTurn(transcript: string): { ending?: Observation["ending"]; calls: Call[] } {
  const calls: Call[] = []
  const answered = new Set<unknown>()
  const boundary = lastInTranscript(transcript, '"payload"', (record) => {
    const payload = dig(record, "payload")
    const [type, id] = [String(dig(payload, "type")), dig(payload, "call_id")]
    if (type.endsWith("_call_output")) answered.add(id)
    if (type.endsWith("_call") && id) {
      const args = orNull(() => JSON.parse(String(dig(payload, "arguments"))))
      calls.push({ name: String(dig(payload, "name")), args, isOpen: !answered.has(id) })
    }
    return ["task_started", "task_complete", "turn_aborted"].includes(type) ? payload : undefined
  })
  return { ending: endingOf(boundary, transcript), calls }
}

function endingOf(event: unknown, transcript: string): Observation["ending"] {
  const [type, error] = [dig(event, "type"), dig(event, "error")]
  if (type === "turn_aborted") return { outcome: "interrupted" }
  if (type !== "task_complete") return undefined
  if (!error) return { outcome: "finished", lastText: textOf(dig(event, "last_agent_message")) }
  return failureOf(error, () => {
    const limits = lastInTranscript(transcript, '"token_count"', (line) => dig(line, "payload", "rate_limits"))
    const { headroom, headroomUntil } = headroomOf(limits, "used_percent")
    return (headroom === 0 && headroomUntil) || undefined
  })
}

/**
 * A command that was allowed may run for long, and its hook comes only at its end. But after ten seconds its call gets
 * a first output, and the agent then waits by writing nothing to it. A script or a subagent may ask at any time.
 */
function isPastDialogs(calls: readonly Call[]): boolean {
  const onlyWaits = ({ name, args }: Call) => name === "write_stdin" && !dig(args, "chars")
  const mayAsk = (call: Call) =>
    (call.isOpen && !onlyWaits(call)) || ["exec", "wait", "spawn_agent"].includes(call.name)
  return calls.length > 0 && !calls.some(mayAsk)
}

export function usageOf(transcript: unknown): Usage | undefined {
  return lastInTranscript(transcript, '"token_count"', (line) => {
    const info = dig(line, "payload", "info")
    if (!info) return undefined
    const context = fractionOf(dig(info, "last_token_usage", "total_tokens"), dig(info, "model_context_window"))
    return { context, ...headroomOf(dig(line, "payload", "rate_limits"), "used_percent") }
  })
}
