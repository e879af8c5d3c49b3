import { jsonLinesReader } from "../activity/json-lines.js"
import { type Step, textSteps, timeOf } from "../activity/step.js"
import type { ToolCall } from "../activity.js"
import { dig, textOf } from "../loose-json.js"

const ENDINGS: Record<string, ToolCall["state"]> = { success: "done", error: "failed", cancelled: "failed" }
/** A command that fails is a call that succeeded, with these lines after its output. */
const FAILED_COMMAND = /\nExit Code: [1-9]\d*\nProcess Group PGID/

// A message is written again whenever one of its calls changes.
export const readSteps = jsonLinesReader((record) => {
  if (dig(record, "type") !== "gemini") return []
  const calls = [dig(record, "toolCalls") ?? []].flat().map((call): Step => {
    const field = (name: string) => dig(call, name)
    const output = textOf(dig([field("result")].flat()[0], "functionResponse", "response", "output")) ?? ""
    const state = FAILED_COMMAND.test(output) ? "failed" : ENDINGS[String(field("status"))]
    return { type: "call", id: field("id"), tool: field("name"), args: field("args"), at: timeOf(record), state }
  })
  return [...textSteps(dig(record, "content"), timeOf(record)), ...calls]
})
