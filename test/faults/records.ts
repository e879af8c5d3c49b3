// The hub's records, read directly from its tables after it has stopped, without any of the hub's code.

import { SECRET_WORDS } from "./history.js"

type Row = ReturnType<typeof JSON.parse>

export type Query = (sql: string) => Promise<Row[]>

export interface Records {
  head: { seq: number; hash: string }
  members: Row[]
  events: Row[]
  messages: Row[]
  deliveries: Row[]
  requests: Row[]
  tasks: Row[]
  notes: Row[]
  traces: Trace[]
}

/** A place, such as a table or a file, that contains a secret word. */
export interface Trace {
  place: string
  word: string
}

export function findTraces(place: string, content: string): Trace[] {
  return [...new Set(content.match(SECRET_WORDS))].map((word) => ({ place, word }))
}

/** Searches every row, of any team, in the tables that the query `listing` returns. */
export async function findTracesInTables(query: Query, listing: string): Promise<Trace[]> {
  const traces: Trace[] = []
  for (const { name } of await query(listing)) {
    const rows = await query(`select * from "${name}"`)
    traces.push(...findTraces(`the table ${name}`, rows.flatMap(Object.values).join(" ")))
  }
  return traces
}

/** Reads one team's tables. A SQLite file holds a single team, whatever its name. */
export async function readRecords(query: Query, name: string, traces: Trace[]): Promise<Records> {
  const teams = await query("select * from teams")
  const team = teams.length === 1 ? teams[0] : teams.find((row) => row.name === name)
  const table = (from: string, order: string, columns = "*") =>
    query(`select ${columns} from ${from} where team = ${team.id} order by ${order}`)
  return {
    head: { seq: team.head_seq, hash: team.head_hash },
    members: await table("members", "id", "id, name"),
    events: await table("events", "seq"),
    messages: await table("messages", "seq"),
    deliveries: await table("deliveries", "message, recipient", "message, recipient, outcome"),
    requests: await table("requests", "message"),
    tasks: await table("tasks", "number"),
    notes: await table("task_notes", "seq"),
    traces,
  }
}
