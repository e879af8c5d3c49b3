import type { DialogAdapter } from "../dialog-adapter.js"
import { dig } from "../loose-json.js"
import { questionRequest } from "./common/dialog-requests.js"
import { fieldsOf } from "./copilot-evidence.js"

// The extension runs the holding hook with a question's `form`, passes the hook's `result` to Copilot CLI, and ends the
// hook when the dialog closes. Permissions stay in the window. The PermissionRequest hook runs before the user's rules,
// whether a dialog follows or not, and an extension may answer only with a right that it must ask for as it starts.

export const copilotDialogs: DialogAdapter = {
  onlyQuestions: true,

  requestIn({ form }) {
    const questions = fieldsOf(form).map(({ title, choices, type }) => ({
      question: `${dig(form, "message")}\n${title}`,
      options: choices,
      several: type === "array",
      // An MCP server's form takes only its own choices.
      custom: choices.length === 0 || dig(form, "elicitationSource") === undefined,
    }))
    return questionRequest(questions, "several")
  },

  formatAnswer({ form }, answer) {
    if (answer.decision !== "answer") return { result: { action: "decline" } }
    const entries = fieldsOf(form).map(({ name, type, choices }, index) => {
      const values = (answer.answers[index] ?? []).map(
        (text) => choices.find(({ label }) => label === text)?.value ?? asType(text, type),
      )
      return [name, type === "array" ? values : values[0]]
    })
    return { result: { action: "accept", content: Object.fromEntries(entries) } }
  },

  watch: () => () => "shown",
}

function asType(text: string, type: unknown): string | number {
  return (type === "number" || type === "integer") && Number.isFinite(Number(text)) ? Number(text) : text
}
