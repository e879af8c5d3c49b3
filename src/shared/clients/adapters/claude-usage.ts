import { join } from "node:path"
import { timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"
import { appendedLinesReader, filesBelow } from "../usage/appended-lines.js"
import { countsIn, reportedTokens } from "../usage/reader.js"

// Each block of a response is a line, with the response's id and its counts so far. The request that compacts a
// conversation is not in its transcript, but in model-calls/calls.jsonl.record among the subagents' files.

export const readUsage = appendedLinesReader({
  markers: ['"usage"'],
  otherFiles: ({ transcript }) =>
    filesBelow(join(transcript.replace(/\.jsonl$/, ""), "subagents"), /\.jsonl(\.record)?$/),

  requestIn(record) {
    const response = dig(record, "message") ?? dig(record, "attachment", "came")
    const usage = dig(response, "usage")
    // The client writes its own errors and remarks as messages of this model.
    if (!usage || dig(response, "model") === "<synthetic>") return undefined
    const count = countsIn(usage)
    const tokens = reportedTokens({
      input: count("input_tokens") + count("cache_creation_input_tokens"),
      cached: count("cache_read_input_tokens"),
      output: count("output_tokens"),
    })
    const at = timeOf(record)
    return { id: textOf(dig(response, "id")) ?? textOf(dig(record, "uuid")) ?? String(at), at, tokens }
  },
})
