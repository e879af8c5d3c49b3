import { dirname, join } from "node:path"
import { timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"
import { appendedLinesReader, filesBelow } from "../usage/appended-lines.js"
import { countsIn, reportedTokens } from "../usage/reader.js"

/** What the client puts in the model's mouth after a compaction, whose own requests it doesn't record. */
const AFTER_COMPACTION = "Got it. Thanks for the additional context!"

// A message is written again, with the same id and time, whenever one of its calls changes.
export const readUsage = appendedLinesReader({
  markers: ['"tokens"'],
  otherFiles: ({ transcript, conversation }) => filesBelow(join(dirname(transcript), conversation), /\.jsonl$/),

  requestIn(record) {
    if (dig(record, "type") !== "gemini") return undefined
    const count = countsIn(dig(record, "tokens"))
    const tokens = reportedTokens({
      input: count("input") + count("tool") - count("cached"),
      cached: count("cached"),
      output: count("output") + count("thoughts"),
    })
    const followsCompaction = dig([dig(record, "content")].flat()[0], "text") === AFTER_COMPACTION
    // A message with no model is one that the client has made up or copied.
    if (!tokens && !dig(record, "model") && !followsCompaction) return undefined
    const at = timeOf(record)
    return { id: textOf(dig(record, "id")) ?? String(at), at, tokens }
  },
})
