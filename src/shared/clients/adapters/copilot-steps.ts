import { jsonLinesReader } from "../activity/json-lines.js"
import { textSteps, timeOf } from "../activity/step.js"
import { dig } from "../loose-json.js"

export const readSteps = jsonLinesReader((record) => {
  if (dig(record, "agentId")) return []
  const field = (...path: string[]) => dig(record, "data", ...path)
  const id = field("toolCallId")
  switch (dig(record, "type")) {
    case "assistant.message":
      return textSteps(field("content"), timeOf(record))
    case "tool.execution_start":
      return [{ type: "call", id, tool: field("toolName"), args: field("arguments"), at: timeOf(record) }]
    case "tool.execution_complete":
      // The shell tool succeeds whatever its command's status is.
      return [{ type: "result", id, hasFailed: !field("success") || Boolean(field("shellExecution", "exitCode")) }]
    default:
      return []
  }
})
