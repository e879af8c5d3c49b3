import { timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"
import { appendedLinesReader } from "../usage/appended-lines.js"
import { countsIn, reportedTokens } from "../usage/reader.js"
import { requestLogOf } from "./qwen-evidence.js"

// The log of requests has those of subagents and of compaction too, which the transcript lacks.

const RESPONSE = "qwen-code.api_response"

export const readUsage = appendedLinesReader({
  markers: [`"${RESPONSE}"`],
  otherFiles: async ({ transcript }) => [requestLogOf(transcript)],

  requestIn(record) {
    const event = dig(record, "systemPayload", "uiEvent")
    if (dig(event, "event.name") !== RESPONSE) return undefined
    const count = countsIn(event)
    const cached = count("cached_content_token_count")
    const input = count("input_token_count")
    // Some providers count thoughts as output and others beside it, but the total has them once.
    const output = Math.max(count("output_token_count"), count("total_token_count") - input)
    const at = timeOf(record)
    const id = textOf(dig(event, "execution_id")) ?? textOf(dig(record, "uuid")) ?? String(at)
    return { id, at, tokens: reportedTokens({ input: input - cached, cached, output }) }
  },
})
