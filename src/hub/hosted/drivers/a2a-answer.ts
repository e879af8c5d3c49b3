import type { Part } from "@a2a-js/sdk"
import { decodeOutput } from "../../../core/decode.js"
import { MAX_SNAPSHOT_BYTES } from "../../../core/limits.js"
import { withCommas } from "../../../core/text.js"
import type { Answer } from "../../turns/answers.js"

/** Gives what goes between two text parts. */
type Seam = (before: string, after: string) => string

/** A task doesn't show whether an artifact's text parts are whole, or chunks that were cut anywhere. A stream does. */
export const SEAMS = {
  whole: (before, after) => (/\s/.test(before.slice(-1) + after.slice(0, 1)) ? "" : "\n"),
  chunks: () => "",
  // One sentence doesn't run into the next, though a single word, such as "System." before "Console", may.
  unknown: (before, after) => (/[.!?]$/.test(before) && before.includes(" ") && /^\p{Lu}/u.test(after) ? "\n" : ""),
} satisfies Record<string, Seam>

export function answerFromParts(parts: readonly Part[], ifNone = "", seam: Seam = () => "\n"): Answer {
  const texts: string[] = []
  const data: unknown[] = []
  const files: Answer["files"] = []
  for (const { content, filename, mediaType } of parts) {
    if (content?.$case === "text") texts.push(content.value)
    if (content?.$case === "url") texts.push(`\n${content.value}\n`)
    if (content?.$case === "data") data.push(content.value)
    if (content?.$case !== "raw") continue
    const [name, bytes] = [filename || "attachment", content.value]
    if (mediaType.startsWith("text/")) texts.push(`\n${decodeOutput(bytes)}\n`)
    else if (bytes.length <= MAX_SNAPSHOT_BYTES) files.push({ name, latin1: bytes.toString("latin1") })
    else
      texts.push(`\n(The file ${name} is left out: it is past the limit of ${withCommas(MAX_SNAPSHOT_BYTES)} bytes.)\n`)
  }
  const text = texts.map((after, index) => seam(texts[index - 1] ?? "", after) + after).join("")
  return { text: text.trim() || ifNone, data: data.length > 1 ? data : data[0], files }
}

export function mergeAnswers(answers: readonly Answer[]): Answer {
  const data = answers.map((answer) => answer.data).filter((one) => one !== undefined)
  const texts = answers.map(({ text }) => text).filter(Boolean)
  const files = answers.flatMap(({ files = [] }) => files)
  return { text: texts.join("\n\n"), data: data.length > 1 ? data : data[0], files }
}
