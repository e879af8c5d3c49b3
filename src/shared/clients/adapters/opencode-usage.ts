import { stat } from "node:fs/promises"
import { SqliteFile } from "../../../core/sqlite.js"
import { dig, numberOf } from "../loose-json.js"
import { countsIn, type ModelRequest, reportedTokens, type UsageReader } from "../usage/reader.js"

// Each request is one assistant message, and a subagent has a session below its parent's. A fork's copies of earlier
// messages get new ids, but keep their times.

const HAS_CONVERSATION = "select 1 from session where id = ?"

const CHANGED_MESSAGES = `
  with recursive family (id) as (
    select ? union select session.id from session join family on session.parent_id = family.id
  )
  select message.id, message.data from family join message on message.session_id = family.id
  where message.time_updated > ? and message.data ->> 'role' = 'assistant'`

type Row = { id: string; data: string }

export const readUsage: UsageReader = async ({ transcript, conversation, after }) => {
  if (!(await stat(transcript)).isFile()) throw new Error(`${transcript} is not a file`)
  const database = new SqliteFile(transcript, { readOnly: true, timeout: 100 })
  try {
    if (database.all(HAS_CONVERSATION, [conversation]).length === 0)
      throw new Error(`${transcript} lacks the conversation`)
    const rows = database.all<Row>(CHANGED_MESSAGES, [conversation, after])
    return { requests: rows.flatMap(requestIn) }
  } finally {
    database.close()
  }
}

function requestIn({ id, data }: Row): ModelRequest[] {
  const message: unknown = JSON.parse(data)
  const count = countsIn(dig(message, "tokens"))
  const tokens = reportedTokens({
    input: count("input") + count("cache", "write"),
    cached: count("cache", "read"),
    output: count("output") + count("reasoning"),
  })
  // The counts are written once the message's tool calls have ended.
  const [at, completed] = [numberOf(dig(message, "time", "created")), numberOf(dig(message, "time", "completed"))]
  const isAnswered = completed && dig(message, "finish") && !dig(message, "error")
  return tokens || isAnswered ? [{ id, at, writtenAt: completed || at, tokens }] : []
}
