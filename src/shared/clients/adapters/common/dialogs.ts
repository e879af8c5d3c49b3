import type { Dialog } from "../../../../contract/signal.js"
import { oneLine } from "../../../../core/text.js"
import { dig, textOf } from "../../loose-json.js"

export function permissionDialog(tool: unknown, text: string | null | undefined): Dialog {
  return { kind: "permission", tool: toolName(tool), text: text || undefined }
}

export function questionDialog(tool: unknown, text: unknown): Dialog {
  return { kind: "question", tool: toolName(tool), text: textOf(text) }
}

/** One line for each question, with its choices. Every client's question tool takes its questions in this shape. */
export function describeQuestions(questions: unknown): string {
  const describe = (one: unknown) => {
    const choices = [dig(one, "options")].flat().flatMap((option) => textOf(dig(option, "label")) ?? [])
    return [textOf(dig(one, "question")), choices.length > 0 && `(${choices.join(" / ")})`].filter(Boolean).join(" ")
  }
  return [questions].flat().map(describe).join("\n")
}

function toolName(tool: unknown): string | undefined {
  return oneLine(textOf(tool) ?? "", 200) || undefined
}
