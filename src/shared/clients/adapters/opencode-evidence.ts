import type { Dialog } from "../../../contract/signal.js"
import { dig, textOf } from "../loose-json.js"
import { describeQuestions, permissionDialog, questionDialog } from "./common/dialogs.js"

// Reads the parts of OpenCode's events that the plugin passes on as they are.

/** `request` is that of a `permission.asked` or `question.asked` event. */
export function dialogOf(request: unknown): Dialog {
  const questions = dig(request, "questions")
  if (questions) return questionDialog("question", describeQuestions(questions))
  const detail = (key: string) => textOf(dig(request, "metadata", key))
  const patterns = [dig(request, "patterns")].flat().filter((pattern) => pattern !== "*")
  return permissionDialog(dig(request, "permission"), detail("command") ?? detail("filepath") ?? patterns.join("\n"))
}
