// The hub's own records, read straight from its tables once it has stopped. None of the hub's code takes part.

type Row = ReturnType<typeof JSON.parse>

export type Query = (sql: string) => Promise<Row[]>

export interface Records {
  head: { seq: number; hash: string }
  members: Row[]
  events: Row[]
  messages: Row[]
  deliveries: Row[]
  requests: Row[]
}

/** A SQLite file holds one team, whatever its name. */
export async function readRecords(query: Query, name: string): Promise<Records> {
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
  }
}
