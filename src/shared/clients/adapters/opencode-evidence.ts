import type { Dialog } from "../../../contract/signal.js"
import { oneLine } from "../../../core/text.js"
import type { HookInput, HookSignal } from "../adapter.js"
import { dig, numberOf, textOf } from "../loose-json.js"
import { describeQuestions, permissionDialog, questionDialog } from "./common/dialogs.js"
import { classifyApiError } from "./common/errors.js"

// Reads the parts of OpenCode's events that the plugin passes on as they are.

/** `request` is that of a `permission.asked` or `question.asked` event. */
export function dialogOf(request: unknown): Dialog {
  const questions = dig(request, "questions")
  if (questions) return questionDialog("question", describeQuestions(questions))
  const detail = (key: string) => textOf(dig(request, "metadata", key))
  const patterns = [dig(request, "patterns")].flat().filter((pattern) => pattern !== "*")
  return permissionDialog(dig(request, "permission"), detail("command") ?? detail("filepath") ?? patterns.join("\n"))
}

/** `details` is the data of a `session.error`, or the message of a retry, which OpenCode makes at the time `next`. */
export function errorIn({ error: name, details, next }: HookInput): Partial<HookSignal> {
  const error = oneLine(textOf(name) ?? "", 80)
  if (!error) return {}
  const errorText = textOf(dig(details, "message"))
  const answer = [errorText, textOf(dig(details, "responseBody"))].join("\n")
  const status = numberOf(dig(details, "statusCode"))
  const errorKind = error === "ProviderAuthError" ? "account" : classifyApiError(status, answer)
  const header = (key: string) => numberOf(dig(details, "responseHeaders", key))
  const resetsAt = Math.ceil(numberOf(next) || Date.now() + (header("retry-after-ms") || header("retry-after") * 1000))
  return { error, errorKind, errorText, resetsAt: isTime(resetsAt) ? resetsAt : undefined }
}

/** A server may name any number, and the hub would refuse the whole signal for it. */
function isTime(time: number): boolean {
  return !Number.isNaN(new Date(time).getTime())
}
