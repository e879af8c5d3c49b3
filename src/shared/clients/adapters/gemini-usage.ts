import { readdir } from "node:fs/promises"
import { dirname, join } from "node:path"
import { timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"
import { appendedLinesReader, filesBelow } from "../usage/appended-lines.js"
import { countsIn, reportedTokens, type UsageReader, type UsageSource } from "../usage/reader.js"

/** What the client puts in the model's mouth after a compaction, whose own requests it doesn't record. */
const AFTER_COMPACTION = "Got it. Thanks for the additional context!"

/** A resumed conversation begins in a new file, which the client may delete again after a hook has named it. */
export const readUsage: UsageReader = async (source) => {
  const files = await filesOf(source)
  const transcript = files.includes(source.transcript) ? source.transcript : (files[0] ?? source.transcript)
  return readFiles({ ...source, transcript })
}

async function filesOf({ transcript, conversation }: UsageSource): Promise<string[]> {
  const names = await readdir(dirname(transcript))
  const ending = `-${conversation.slice(0, 8)}.jsonl`
  return names.filter((name) => name.endsWith(ending)).map((name) => join(dirname(transcript), name))
}

// A message is written again, with the same id and time, whenever one of its calls changes.
const readFiles = appendedLinesReader({
  markers: ['"tokens"', AFTER_COMPACTION],
  otherFiles: async (source) => [
    ...(await filesOf(source)),
    ...(await filesBelow(join(dirname(source.transcript), source.conversation), /\.jsonl$/)),
  ],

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
