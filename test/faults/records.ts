// The hub's own records, read straight from its tables once it has stopped. None of the hub's code takes part.

import { SECRETS } from "./history.js"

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

/** A table or a file that holds a word of a text that was meant to be erased. */
export interface Trace {
  place: string
  word: string
}

export function tracesIn(place: string, content: string): Trace[] {
  return [...new Set(content.match(SECRETS))].map((word) => ({ place, word }))
}

/** Searches every column of every table that `listing` names, whichever team a row belongs to. */
export async function tracesInTables(query: Query, listing: string): Promise<Trace[]> {
  const traces: Trace[] = []
  for (const { name } of await query(listing)) {
    const rows = await query(`select * from "${name}"`)
    traces.push(...tracesIn(`the table ${name}`, rows.flatMap(Object.values).join(" ")))
  }
  return traces
}

/** A SQLite file holds one team, whatever its name. */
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
