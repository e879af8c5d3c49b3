import { timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"
import { appendedLinesReader } from "../usage/appended-lines.js"
import { countsIn, reportedTokens } from "../usage/reader.js"

// Each request has a record in the conversation's log, also a subagent's. A compaction has its counts in its own event.

const COUNTS: Record<string, string> = {
  "session.usage_record": "usage",
  "session.compaction_complete": "compactionTokensUsed",
}

export const readUsage = appendedLinesReader({
  markers: Object.keys(COUNTS).map((type) => `"type":"${type}"`),
  otherFiles: async () => [],

  requestIn(record) {
    const usage = dig(record, "data", COUNTS[String(dig(record, "type"))] ?? "")
    if (!usage) return undefined
    const count = countsIn(usage)
    const cached = count("cacheReadTokens")
    const tokens = reportedTokens({ input: count("inputTokens") - cached, cached, output: count("outputTokens") })
    const at = timeOf(record)
    return { id: textOf(dig(record, "id")) ?? String(at), at, tokens }
  },
})
