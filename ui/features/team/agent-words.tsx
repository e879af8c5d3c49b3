import { endOf, linesOf } from "../../../src/core/text.js"

const MAX_LINES = 6
const MAX_LENGTH = 400

/** What an agent or its client printed, character for character. */
export function AgentWords({ title, text }: { title: string; text: string }) {
  return (
    <figure className="agent-words">
      <figcaption className="label">{title}</figcaption>
      <blockquote dir="auto">{linesOf(text.trim()).join("\n")}</blockquote>
    </figure>
  )
}

/** Last words keep their end, which is where the question is. */
export function lastLinesOf(text: string): string {
  const lines = linesOf(endOf(text.trim(), MAX_LENGTH))
  return lines.length > MAX_LINES ? `…${lines.slice(-MAX_LINES).join("\n").trimStart()}` : lines.join("\n")
}
