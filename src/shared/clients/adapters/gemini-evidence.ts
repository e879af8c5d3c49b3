import { execFileSync } from "node:child_process"
import type { Dialog } from "../../../contract/signal.js"
import { SECOND } from "../../../core/duration.js"
import { orNull } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import type { Environment, HookInput, HookSignal } from "../adapter.js"
import { dig, numberOf, textOf } from "../loose-json.js"
import type { Observation } from "../observation.js"
import { lastInTranscript } from "../transcript.js"
import { describeQuestions, permissionDialog, questionDialog } from "./common/dialogs.js"
import { classifyApiError } from "./common/errors.js"
import { tmuxArgs } from "./common/tmux-pane.js"

// What Gemini CLI's hooks, transcript and screen say about stalls.

/** A notification names the kind of dialog. A question's words are only in the transcript. */
export function dialogOf({ details, transcript_path: transcript }: HookInput): Dialog {
  const detail = (key: string) => textOf(dig(details, key))
  const argsOf = (tool: string) =>
    lastInTranscript(transcript, `"name":"${tool}"`, (line) =>
      dig(
        [dig(line, "toolCalls")].flat().findLast((call) => dig(call, "name") === tool),
        "args",
      ),
    )
  switch (detail("type")) {
    case "ask_user":
      return questionDialog("ask_user", describeQuestions(dig(argsOf("ask_user"), "questions")))
    case "exit_plan_mode":
      return questionDialog("exit_plan_mode", detail("title"))
    case "exec":
      return permissionDialog("run_shell_command", detail("command"))
    case "edit":
      return permissionDialog("edit", detail("filePath"))
    case "mcp":
      return permissionDialog(detail("toolName"), detail("toolDisplayName"))
    default:
      return permissionDialog(undefined, detail("prompt") ?? detail("title"))
  }
}

/** A turn that dies runs the same hook as one that finishes, but leaves an error in the transcript. */
export function evidenceAtStop({ transcript_path: transcript, prompt_response: said }: HookInput): Partial<HookSignal> {
  const { outcome, lastText, ...failure } = endingIn(transcript)
  if (outcome === "failed") return { event: "halt", ...failure }
  const isEmpty = said === "[no response text]"
  // With nothing on record, this text is the only sign of an error.
  if (isEmpty && !lastMessageIn(transcript)) return { event: "halt", ...failureOf(said) }
  // The hook's own text joins all that was said since the prompt, even what an earlier stop has reported.
  return { lastText: lastText ?? (isEmpty ? undefined : textOf(said)) }
}

function lastMessageIn(transcript: unknown): unknown {
  return lastInTranscript(transcript, '"type"', (line) => {
    const isCancel = dig(line, "content") === "Request cancelled."
    return isCancel || ["user", "gemini", "error"].includes(String(dig(line, "type"))) ? line : undefined
  })
}

/** How the latest turn ended, given that it has. */
export function endingIn(transcript: unknown): NonNullable<Observation["ending"]> {
  const message = lastMessageIn(transcript)
  const text = textOf(dig(message, "content"))
  if (dig(message, "type") === "error") return { outcome: "failed", ...failureOf(text ?? "") }
  const isAnswer = dig(message, "type") === "gemini" && !dig(message, "toolCalls")
  return isAnswer ? { outcome: "finished", lastText: text } : { outcome: "interrupted" }
}

/** `text` is as in `[API Error: {"error":{"code":400,"message":"…","status":"INVALID_ARGUMENT"}}]`, or plain words. */
function failureOf(text: string) {
  const body = orNull(() => dig(JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)), "error"))
  const errorKind = classifyApiError(numberOf(dig(body, "code")), text)
  const seconds = Number(/retry (?:after|in) (\d{1,7}(?:\.\d+)?)s/.exec(text)?.[1])
  return {
    error: /^[A-Z_]{1,80}$/.exec(String(dig(body, "status")))?.[0] ?? "api_error",
    errorKind,
    errorText: textOf(dig(body, "message")) ?? text,
    resetsAt: seconds ? Math.ceil(Date.now() + seconds * SECOND) : undefined,
  }
}

/** The line beside the spinner, while a request is tried again. */
const RETRYING = /(Rate limit reached|This is taking a bit longer|Trying to reach).*\(esc to cancel/
/** The box that offers to keep trying, switch models or stop, with only the footer below it. */
const QUOTA_DIALOG =
  /╭─+╮\n((?:│.*\n)*?)│ +(?:● )?1\. .*\n(?:│.*\n)*│ +(?:● )?\d\. Stop +│\n(?:│.*\n)*╰─+╯(?![\s\S]*Type your)/

/** No hook runs while Gemini CLI tries a request again, or asks what to do about a used-up quota. */
export function troubleOnScreen(screen: string): Observation {
  const asked = QUOTA_DIALOG.exec(screen)?.[1]
  if (asked !== undefined)
    return { state: "waiting", dialog: questionDialog(undefined, oneLine(asked.replaceAll("│", " "))) }
  const phrase = RETRYING.exec(screen)?.[1]
  return { retrying: phrase ? { error: phrase.startsWith("Rate") ? "rate_limit" : "api_error" } : null }
}

/** The last hook gives the same reason for a signal. Only a person's quit gets the farewell, in Qwen Code too. */
export function wasQuit(env: Environment): boolean {
  const options = { env, encoding: "utf8", stdio: "pipe", timeout: SECOND } as const
  const screen = env.TMUX_PANE && orNull(() => execFileSync("tmux", tmuxArgs(env, "capture-pane", "-p"), options))
  return showsFarewell(screen || "")
}

export function showsFarewell(screen: string): boolean {
  return /Agent powering down(?![\s\S]*Type your message)/.test(screen)
}
