import type { OpenDialog, Question } from "../../contract/dialog.js"
import { revealInvisible, TOO_LONG_TO_ALLOW } from "../../contract/wording/dialog.js"
import { style } from "../helpers/terminal.js"

function exact(text: string): string {
  return revealInvisible(text)
    .map((part) => (part.isInvisible ? style.red(`<${part.text}>`) : part.text))
    .join("")
}

/** Every line is marked as the agent's, so that none can pass for earshot's own. */
function block(text: string): string {
  return exact(text).replace(/^/gm, "  | ")
}

function viewQuestion({ text, options }: Question): string {
  const lines = options.map(({ label, description }) => `- ${label}${description ? `: ${description}` : ""}`)
  return block([text, ...lines].join("\n"))
}

export function viewDialog({ member, folder, request }: OpenDialog): string {
  if (request.kind === "question")
    return `${style.bold(member)} asks:\n${request.questions.map(viewQuestion).join("\n\n")}`
  const asker = request.subagent === undefined ? style.bold(member) : `A subagent of ${style.bold(member)}`
  return [
    `${asker}, working in ${exact(folder)}, asks to use ${style.bold(exact(request.tool))}:`,
    ...request.input.flatMap(({ name, text }) => [`  ${style.dim(exact(name).replaceAll("\n", " "))}`, block(text)]),
    ...(request.isCut ? [style.yellow(TOO_LONG_TO_ALLOW)] : []),
  ].join("\n")
}
