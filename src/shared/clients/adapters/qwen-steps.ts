import { jsonLinesReader } from "../activity/json-lines.js"
import { type Step, textSteps, timeOf } from "../activity/step.js"
import { dig } from "../loose-json.js"
import { partsOf } from "./qwen-evidence.js"

export const readSteps = jsonLinesReader((record): Step[] => {
  const result = dig(record, "toolCallResult")
  if (result) return [{ type: "result", id: dig(result, "callId"), hasFailed: dig(result, "status") !== "success" }]
  if (dig(record, "type") !== "assistant") return []
  const [parts, at] = [partsOf(record), timeOf(record)]
  const calls = parts
    .flatMap((part) => dig(part, "functionCall") ?? [])
    .map((call): Step => ({ type: "call", id: dig(call, "id"), tool: dig(call, "name"), args: dig(call, "args"), at }))
  return [...textSteps(parts, at), ...calls]
})
