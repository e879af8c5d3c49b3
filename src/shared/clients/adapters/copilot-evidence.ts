import type { Dialog, ErrorKind, Signal } from "../../../contract/signal.js"
import { SECOND } from "../../../core/duration.js"
import { asText } from "../../../core/json.js"
import { oneLine } from "../../../core/text.js"
import type { HookInput, HookSignal } from "../adapter.js"
import { dig, fractionOf, numberOf, textOf } from "../loose-json.js"
import { type Observation, transcriptSize } from "../observation.js"
import { lastInTranscript } from "../transcript.js"
import { permissionDialog, questionDialog } from "./common/dialogs.js"
import { classifyApiError } from "./common/errors.js"
import { filesEditedBy } from "./common/hooks.js"

// What Copilot CLI's hooks and its log of events say, beyond the standard hook format. The log is written a moment after
// the events, and has those of subagents too, with an `agentId`.

export const QUESTION_TOOL = "AskUserQuestion"

const MAX_LOG_LAG = 1.5 * SECOND

const ERROR_KINDS: Record<string, ErrorKind> = {
  rate_limit: "rate_limit",
  authentication: "account",
  authorization: "account",
  policy: "account",
  quota: "account",
}

export function evidenceIn(input: HookInput, { event, transcript }: HookSignal): Partial<HookSignal> {
  const { tool_input: args } = input
  switch (event) {
    case "beforeEdit":
      // The tool that applies a patch takes just its text.
      return { files: filesEditedBy({ file_path: dig(args, "path"), patchText: args }) }
    case "dialog":
      return { dialog: input.tool_name === QUESTION_TOOL ? questionIn(args) : dialogIn(input) }
    case "retrying": {
      const errorText = textOf(dig(input, "error", "message"))
      return { error: "api_error", errorKind: classifyApiError(Number.NaN, errorText ?? ""), errorText }
    }
    case "stop":
      waitForLog(transcript, Date.parse(asText(input.timestamp)))
      return {
        ...finishedTurn(transcript),
        wasPromptReplaced: wasPromptReplaced(transcript),
        usage: { context: contextUse(transcript) },
      }
    default:
      return {}
  }
}

/** A notification doesn't say what a question asks, so it leaves that as the tool's hook has told it. */
function dialogIn({ notification_type: type, message }: HookInput): Dialog | undefined {
  if (type !== "permission_prompt") return undefined
  const [, action = "", subject] = /^([^:]*): (.*)/s.exec(asText(message)) ?? []
  if (action === "Use MCP tool") return permissionDialog(subject, undefined)
  return action === "Run command" ? permissionDialog("bash", subject) : permissionDialog(undefined, textOf(message))
}

/** The tool asks with a form, or in an older shape with a list of choices. */
function questionIn(args: unknown): Dialog {
  const ofFields = fieldsOf(args).map(({ choices }) => choices.map(({ label }) => label))
  const lists = [[dig(args, "choices") ?? []].flat(), ...ofFields].filter((list) => list.length > 0)
  const asked = dig(args, "message") ?? dig(args, "question")
  return questionDialog("ask_user", [asked, ...lists.map((list) => `(${list.join(" / ")})`)].join(" "))
}

/** The fields of a form, which is described as in MCP's elicitation. */
export function fieldsOf(form: unknown) {
  return Object.entries(dig(form, "requestedSchema", "properties") ?? {}).map(([name, field]) => {
    const type = dig(field, "type")
    const listed = (key: string) => [dig(field, key) ?? dig(field, "items", key) ?? []].flat()
    const choices = [
      ...(type === "boolean" ? [true, false] : []).map((value) => ({ label: value ? "Yes" : "No", value })),
      ...listed("enum").map((value, index) => ({ label: asText(listed("enumNames")[index] ?? value), value })),
      ...["oneOf", "anyOf"]
        .flatMap(listed)
        .map((one) => ({ label: asText(dig(one, "title")), value: dig(one, "const") })),
    ]
    const title = [dig(field, "title") ?? name, dig(field, "description")].filter(Boolean).join(": ")
    return { name, type, title, choices }
  })
}

/** Blocks until the log has reached the hook that began at this time, since only the log has the agent's last words. */
function waitForLog(transcript: string | undefined, hookTime: number): void {
  const isThisHook = (line: unknown) => numberOf(dig(line, "data", "input", "timestamp")) >= hookTime || undefined
  const giveUpAt = Math.min(hookTime, Date.now()) + MAX_LOG_LAG
  while (!lastInTranscript(transcript, '"agentStop"', isThisHook) && Date.now() < giveUpAt)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
}

/** The newest event of the agent itself, and not of a subagent, that has this type. */
function lastOwn(transcript: string | undefined, type: string): unknown {
  return lastInTranscript(transcript, `"type":"${type}"`, (line) =>
    dig(line, "type") === type && !dig(line, "agentId") ? dig(line, "data") : undefined,
  )
}

/** Of several hooks that transform a prompt, the last one wins, and a plugin's runs after ours. */
function wasPromptReplaced(transcript: string | undefined): boolean {
  const sent = lastInTranscript(transcript, '"userPromptTransformed"', (line) =>
    dig(line, "type") === "hook.end" &&
    !dig(line, "agentId") &&
    dig(line, "data", "hookType") === "userPromptTransformed"
      ? (textOf(dig(line, "data", "output", "modifiedTransformedPrompt")) ?? "")
      : undefined,
  )
  return Boolean(sent && !/<system_reminder>\n.*earshot.*<\/system_reminder>$/s.test(sent))
}

function contextUse(transcript: string | undefined): number | undefined {
  const count = (name: string, usage: unknown) => numberOf(dig(usage, "usage", name))
  const last = lastOwn(transcript, "session.usage_record")
  return fractionOf(count("inputTokens", last) + count("outputTokens", last), count("maxPromptTokens", last))
}

function finishedTurn(transcript: string | undefined): Pick<Signal, "lastText" | "hasBackgroundJob"> {
  const lastText = textOf(dig(lastOwn(transcript, "assistant.message"), "content"))
  return { lastText, hasBackgroundJob: hasBackgroundJob(transcript) }
}

/** Whether a shell or a subagent has begun and not ended. Its end will start a turn. */
function hasBackgroundJob(transcript: string | undefined): boolean {
  const ended = new Set<unknown>()
  const found = lastInTranscript(transcript, '"type"', (line) => {
    const type = asText(dig(line, "type"))
    if (type === "session.resume") return false
    const result = textOf(dig(line, "data", "result", "content")) ?? ""
    const running = /<command (?:started in|with shellId).*?(?<=shellId: )([^\s>]+)[^\n]*>\s*$/m.exec(result)?.[1]
    const job = type === "subagent.started" ? dig(line, "agentId") : running
    if (job !== undefined && !ended.has(job)) return true
    if (/^subagent\.(completed|failed)$/.test(type)) ended.add(dig(line, "agentId"))
    ended.add(dig(line, "data", "kind", "shellId") ?? /<(?:shellId|command with id): ([^\s>]+)/.exec(result)?.[1])
    return undefined
  })
  return found ?? false
}

/** Reads back to the newest event that shows what the agent is doing. */
export function observationOf(transcript: string | undefined): Observation {
  const closed = new Set<unknown>()
  let latest: Observation | undefined
  const found = lastInTranscript(transcript, '"type"', (line): Observation | undefined => {
    const [type, data] = [dig(line, "type"), dig(line, "data")]
    const isOwn = !dig(line, "agentId")
    // Calls run side by side, so a dialog may be open behind any later step of the same answer.
    if (type === "permission.completed") closed.add(dig(data, "requestId"))
    if (type === "tool.execution_complete") closed.add(dig(data, "toolCallId"))
    if (type === "permission.requested" && !closed.has(dig(data, "requestId")))
      return { state: "waiting", dialog: { kind: "permission" } }
    const isQuestion =
      type === "tool.execution_start" && /^(ask_user|exit_plan_mode)$/.test(asText(dig(data, "toolName")))
    const isAsked = dig(data, "input", "notificationType") === "elicitation_dialog" && closed.size === 0
    if (isAsked || (isQuestion && !closed.has(dig(data, "toolCallId"))))
      return { state: "waiting", dialog: { kind: "question" } }
    if (!isOwn) return undefined
    latest ??= stateAfter(type, data, transcript)
    return latest?.state === "idle" || type === "assistant.message" || type === "user.message" ? latest : undefined
  })
  return { ...(found ?? latest), progress: transcriptSize(transcript) }
}

function stateAfter(type: unknown, data: unknown, transcript: string | undefined): Observation | undefined {
  const hook = dig(data, "hookType")
  if (type === "abort" || type === "session.resume") return { state: "idle" }
  // Esc has taken the prompt back, and the turn's events have gone with it.
  if (type === "session.usage_checkpoint")
    return JSON.stringify(data).includes('"rewind"') ? { state: "idle" } : undefined
  if (type === "session.error") return { state: "idle", ending: { outcome: "failed", ...failureOf(data) } }
  if (type === "hook.end" && hook === "agentStop" && dig(data, "output", "decision") !== "block")
    return { state: "idle", ending: { outcome: "finished", ...finishedTurn(transcript) } }
  if (type === "assistant.message") return { state: "working", retrying: null }
  const goesOn = type === "user.message" || ["userPromptSubmitted", "errorOccurred"].includes(asText(hook))
  return goesOn ? { state: "working" } : undefined
}

function failureOf(data: unknown) {
  const error = oneLine(textOf(dig(data, "errorType")) ?? "", 80) || "unknown"
  const errorText = textOf(dig(data, "message"))
  const answer = [errorText, dig(data, "errorCode"), dig(data, "providerErrorType")].join("\n")
  const byAnswer = classifyApiError(numberOf(dig(data, "statusCode")), answer)
  return { error, errorKind: byAnswer === "account" ? byAnswer : (ERROR_KINDS[error] ?? byAnswer), errorText }
}
