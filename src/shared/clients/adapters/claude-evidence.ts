import type { ErrorKind } from "../../../contract/signal.js"
import { oneLine } from "../../../core/text.js"
import type { HookInput, HookSignal } from "../adapter.js"
import { dig, textOf } from "../loose-json.js"
import { questionDialog } from "./common/dialogs.js"

// What Claude Code's hooks say about stalls, beyond the standard format.

const ERROR_KINDS: Record<string, ErrorKind> = {
  rate_limit: "rate_limit",
  authentication_failed: "account",
  oauth_org_not_allowed: "account",
  billing_error: "account",
}

export function evidenceIn(input: HookInput, event: HookSignal["event"]): Partial<HookSignal> {
  if (event === "halt") {
    const error = oneLine(textOf(input.error) ?? "", 80) || "unknown"
    const errorText = textOf(input.last_assistant_message) ?? textOf(input.error_details)
    return { error, errorKind: ERROR_KINDS[error] ?? "service", errorText, lastText: undefined }
  }
  if (event === "stop") return { hasBackgroundJob: [input.background_tasks, input.session_crons].flat().some(Boolean) }
  if (event === "prompt") return { isAutomatic: /^<task-notification>/.test(textOf(input.prompt) ?? "") }
  if (event === "end") return { wasQuit: input.reason === "prompt_input_exit" || input.reason === "logout" }
  if (event === "dialog" && input.tool_name === "ExitPlanMode")
    return { dialog: questionDialog(input.tool_name, dig(input, "tool_input", "plan")) }
  return {}
}
