import { orNull } from "../../../core/errors.js"
import { jsonLinesReader } from "../activity/json-lines.js"
import { type Step, textSteps, timeOf } from "../activity/step.js"
import { dig, textOf } from "../loose-json.js"

/** A command that takes more than a few seconds gets a first output with this heading, and runs on. */
const STILL_RUNNING = /^(?:.+\n){0,2}Process running with session ID/

export const readSteps = jsonLinesReader((record): Step[] => {
  const field = (...path: string[]) => dig(record, "payload", ...path)
  const id = field("call_id")
  switch (field("type")) {
    case "message":
      return field("role") === "assistant" ? textSteps(field("content"), timeOf(record)) : []
    case "function_call":
    case "custom_tool_call": {
      const tool = [field("namespace"), field("name")].filter(Boolean).join("__")
      const args = field("input") ?? orNull(() => JSON.parse(String(field("arguments"))))
      return [{ type: "call", id, tool, args, at: timeOf(record) }]
    }
    case "function_call_output":
    case "custom_tool_call_output":
      return STILL_RUNNING.test(textOf(field("output")) ?? "") ? [] : [{ type: "result", id, hasFailed: false }]
    // Only this says whether a call has failed.
    case "item_completed":
      return [
        { type: "result", id: field("item", "id"), hasFailed: /failed|declined/.test(`${field("item", "status")}`) },
      ]
    default:
      return []
  }
})
