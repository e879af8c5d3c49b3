import type { Part } from "@a2a-js/sdk"
import { decodeOutput } from "../../../core/decode.js"
import { MAX_SNAPSHOT_BYTES } from "../../../core/limits.js"
import { withCommas } from "../../../core/text.js"
import type { Answer } from "../../turns/answers.js"

/** The parts of a streamed artifact are pieces of one text, so pass an empty `separator` for those. */
export function answerFromParts(parts: readonly Part[], ifNone = "", separator = "\n"): Answer {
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
  return { text: texts.join(separator).trim() || ifNone, data: data.length > 1 ? data : data[0], files }
}

export function mergeAnswers(answers: readonly Answer[]): Answer {
  const data = answers.map((answer) => answer.data).filter((one) => one !== undefined)
  const texts = answers.map(({ text }) => text).filter(Boolean)
  const files = answers.flatMap(({ files = [] }) => files)
  return { text: texts.join("\n\n"), data: data.length > 1 ? data : data[0], files }
}
