import { jsonLinesReader } from "../activity/json-lines.js"
import { type Step, textSteps, timeOf } from "../activity/step.js"
import { dig } from "../loose-json.js"

export const readSteps = jsonLinesReader((record) => {
  const type = dig(record, "type")
  // A sidechain is a subagent's. The client writes its own errors and remarks as messages of this model.
  const isOwn = !dig(record, "isSidechain") && dig(record, "message", "model") !== "<synthetic>"
  if (!isOwn || (type !== "assistant" && type !== "user")) return []
  const content = dig(record, "message", "content")
  const toolSteps = [content].flat().flatMap((block): Step[] => {
    const field = (name: string) => dig(block, name)
    if (field("type") === "tool_use")
      return [{ type: "call", id: field("id"), tool: field("name"), args: field("input"), at: timeOf(record) }]
    if (field("type") !== "tool_result") return []
    return [{ type: "result", id: field("tool_use_id"), hasFailed: field("is_error") === true }]
  })
  return [...(type === "assistant" ? textSteps(content, timeOf(record)) : []), ...toolSteps]
})
