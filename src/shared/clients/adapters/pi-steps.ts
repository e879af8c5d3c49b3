import { jsonLinesReader } from "../activity/json-lines.js"
import { type Step, textSteps, timeOf } from "../activity/step.js"
import { dig } from "../loose-json.js"

export const readSteps = jsonLinesReader((record) => {
  const field = (name: string) => dig(record, "message", name)
  if (field("role") === "toolResult")
    return [{ type: "result", id: field("toolCallId"), hasFailed: field("isError") === true }]
  if (field("role") !== "assistant") return []
  const at = timeOf(record)
  const calls = [field("content")]
    .flat()
    .filter((part) => dig(part, "type") === "toolCall")
    .map(
      (part): Step => ({
        type: "call",
        id: dig(part, "id"),
        tool: dig(part, "name"),
        args: dig(part, "arguments"),
        at,
      }),
    )
  return [...textSteps(field("content"), at), ...calls]
})
