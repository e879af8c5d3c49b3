import { timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"
import { appendedLinesReader } from "../usage/appended-lines.js"
import { countsIn, reportedTokens } from "../usage/reader.js"

// A reply has its counts in its message, and so has the result of a tool that called a model. A compaction, a branch's
// summary and a refresh of the cache have them in their entry. A fork's copies of earlier entries keep their times.

export const readUsage = appendedLinesReader({
  markers: ['"usage"'],
  otherFiles: async () => [],

  requestIn(record) {
    const message = dig(record, "message")
    const own = dig(message ?? record, "usage")
    const counts = (own ? [own] : subagentUsagesIn(message)).map(countsIn)
    const sum = (name: string) => counts.reduce((total, count) => total + count(name), 0)
    const tokens = reportedTokens({
      input: sum("input") + sum("cacheWrite"),
      cached: sum("cacheRead"),
      output: sum("output"),
    })
    const isAnswered = own && !["error", "aborted"].includes(String(dig(message, "stopReason")))
    const at = timeOf(record)
    return tokens || isAnswered ? { id: textOf(dig(record, "id")) ?? String(at), at, tokens } : undefined
  },
})

/** The subagent extension that comes with Pi keeps its agents' counts in the details of its tool's result. */
function subagentUsagesIn(message: unknown): unknown[] {
  const results = dig(message, "toolName") === "subagent" && dig(message, "details", "results")
  return Array.isArray(results) ? results.map((result) => dig(result, "usage")) : []
}
