import type { Dialog } from "../../../contract/signal.js"
import type { HookInput } from "../adapter.js"
import { dig, textOf } from "../loose-json.js"
import { lastInTranscript } from "../transcript.js"
import { describeQuestions, permissionDialog, questionDialog } from "./common/dialogs.js"

// What Gemini CLI's hooks and transcript say about stalls.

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
