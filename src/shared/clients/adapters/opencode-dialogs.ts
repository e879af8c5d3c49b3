import { isRecord } from "../../../core/json.js"
import type { DialogAdapter } from "../dialog-adapter.js"
import { dig } from "../loose-json.js"
import { describeDenial, permissionRequest, questionRequest } from "./common/dialog-requests.js"

// `request` is that of a `permission.asked` or `question.asked` event, and `args` are those of the tool call that asks.
// The plugin posts the hook's `reply` to OpenCode, and ends the hook when the dialog closes.

export const opencodeDialogs = (title: string): DialogAdapter => ({
  requestIn({ request, args, session_id: conversation }) {
    const questions = dig(request, "questions")
    if (questions) return questionRequest(questions, "multiple")
    const [given = {}, metadata = {}] = [args, dig(request, "metadata")].map((one) => (isRecord(one) ? one : {}))
    const patterns = [dig(request, "patterns")].flat().filter((pattern) => pattern && pattern !== "*")
    const known = Object.values(given)
    const details = Object.entries({ ...metadata, patterns: patterns.join("\n") })
      .filter(([, value]) => value !== "" && !known.includes(value))
      .map(([name, value]) => [name in given ? `${name} (${title}'s)` : name, value])
    const subagent = dig(request, "sessionID") === conversation ? undefined : ""
    return permissionRequest(dig(request, "permission"), { ...given, ...Object.fromEntries(details) }, subagent)
  },

  formatAnswer(_, answer) {
    if (answer.decision === "answer") return { reply: { answers: answer.answers } }
    // A rejection with a message lets the turn go on.
    return {
      reply: answer.decision === "allow" ? { reply: "once" } : { reply: "reject", message: describeDenial(answer) },
    }
  },

  watch: () => () => "shown",
})
