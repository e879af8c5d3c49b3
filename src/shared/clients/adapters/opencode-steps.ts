import { SqliteFile } from "../../../core/sqlite.js"
import { type Step, type StepReader, textSteps } from "../activity/step.js"
import type { ToolCall } from "../activity.js"
import { dig, numberOf } from "../loose-json.js"

// OpenCode keeps all conversations in one SQLite file, with a row for each part of a message.

const LATEST_PARTS = `
  select json_remove(part.data, '$.state.output', '$.state.metadata.output', '$.state.attachments') as data
  from (select id, time_created, data from message where session_id = ? order by time_created desc, id desc limit 40) latest
  join part on part.message_id = latest.id
  where latest.data ->> 'role' = 'assistant' and part.data ->> 'type' in ('text', 'tool')
  order by latest.time_created desc, latest.id desc, part.id desc`

const ENDINGS: Record<string, ToolCall["state"]> = { completed: "done", error: "failed" }

export const readSteps: StepReader = async function* (store, conversation) {
  const database = new SqliteFile(store, { readOnly: true, timeout: 100 })
  let parts: { data: string }[]
  try {
    parts = database.all(LATEST_PARTS, [conversation])
  } finally {
    database.close()
  }
  for (const { data } of parts) yield* stepsIn(JSON.parse(data))
}

function stepsIn(part: unknown): Step[] {
  if (dig(part, "type") === "text") return textSteps(part, numberOf(dig(part, "time", "start")))
  const field = (...path: string[]) => dig(part, "state", ...path)
  const state = field("metadata", "exit") ? "failed" : ENDINGS[String(field("status"))]
  const at = numberOf(field("time", "start"))
  return [{ type: "call", id: dig(part, "callID"), tool: dig(part, "tool"), args: field("input"), at, state }]
}
