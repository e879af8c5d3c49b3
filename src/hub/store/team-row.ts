import { sql } from "kysely"
import type { Clock } from "../../core/clock.js"
import type { Connection, Database } from "./database.js"
import { CHAIN_START } from "./event-chain.js"
import { refuseNewerFormat } from "./migrate.js"
import { type Builder, type Query, query } from "./query.js"
import type { TeamRow } from "./tables.js"

const CREATION_LOCK = 0x7465_616d

/** PostgreSQL's own time, in milliseconds since 1970. */
export const DATABASE_TIME = "(extract(epoch from clock_timestamp()) * 1000)::bigint"

export function blankTeamRow(id: number, name: string): TeamRow {
  return {
    id,
    name,
    revision: 0,
    table_revisions: "{}",
    head_seq: 0,
    head_hash: CHAIN_START,
    alive_at: 0,
    expected_by: null,
    indexed_seq: 0,
    pruned_seq: 0,
    paused: 0,
    clock_jump: 0,
    clock_jump_at: 0,
  }
}

// By name, so that the query still runs after a newer hub has added a column.
const COLUMNS = Object.keys(blankTeamRow(0, "")) as (keyof TeamRow)[]

/** Other hubs may share a PostgreSQL, so there the query also gives the format, and the time once the lock is taken. */
function selectTeam({ db, team, dialect }: Builder, lock: boolean) {
  const row = db.selectFrom("teams").select(COLUMNS).where("id", "=", team)
  const shared = sql`select *, (select max(number) from migrations) as format, ${sql.raw(DATABASE_TIME)} as time
    from ${lock ? row.forUpdate() : row} as team`
  return { compile: () => (dialect === "sqlite" ? row.compile() : shared.compile(db)) }
}

const select = query((builder) => selectTeam(builder, false))

// SQLite has taken its one lock when the transaction began.
const selectLocked = query((builder) => selectTeam(builder, true))

const selectByName = query(({ db }, p: { name: string }) =>
  db.selectFrom("teams").select("id").where("name", "=", p.name),
)

const selectByToken = query(({ db }, p: { hash: string }) =>
  db.selectFrom("tokens").select("team").where("hash", "=", p.hash),
)

const selectLastId = query(({ db }) => db.selectFrom("teams").select((eb) => eb.fn.max("id").as("id")))

export const saveTeamRow = query(({ db, team }, p: TeamRow) =>
  db
    .updateTable("teams")
    .set(Object.fromEntries(COLUMNS.filter((name) => name !== "id" && name !== "name").map((name) => [name, p[name]])))
    .where("id", "=", team),
)

async function first<Parameters, Row>(on: Connection, wanted: Query<Parameters, Row>, team: number, given: Parameters) {
  const { sql, values } = wanted.bind(on.dialect, team, given)
  return (await on.query<Row>(sql, values))[0]
}

/** On PostgreSQL, also sets `clock` to the database's time. */
export async function readTeamRow(
  connection: Connection,
  team: number,
  { lock = false, clock }: { lock?: boolean; clock?: Clock } = {},
): Promise<TeamRow> {
  const row = await first(connection, lock ? selectLocked : select, team, {})
  const { format, time, ...rest } = row as TeamRow & { format?: number; time?: number }
  if (format !== undefined) refuseNewerFormat(format)
  if (time !== undefined) clock?.set?.(time)
  return rest
}

export function teamOfToken(database: Database, hash: string): Promise<number | undefined> {
  return database.read(async (connection) => (await first(connection, selectByToken, 0, { hash }))?.team)
}

/** The id of the team with this name. If it is new, it is created, and `fill` runs in the same transaction. */
export function findOrCreateTeam(
  database: Database,
  name: string,
  fill?: (connection: Connection, team: number) => Promise<unknown>,
): Promise<number> {
  return database.write((connection) => findOrCreateTeamOn(connection, name, fill), { isLong: true })
}

export async function findOrCreateTeamOn(
  connection: Connection,
  name: string,
  fill?: (connection: Connection, team: number) => Promise<unknown>,
): Promise<number> {
  const find = async () => (await first(connection, selectByName, 0, { name }))?.id
  const known = await find()
  if (known) return known
  // Not a lock on the table, which would wait for every team's writer.
  if (connection.dialect === "postgres") await connection.script(`select pg_advisory_xact_lock(${CREATION_LOCK})`)
  const createdMeanwhile = await find()
  if (createdMeanwhile) return createdMeanwhile
  const id = ((await first(connection, selectLastId, 0, {}))?.id ?? 0) + 1
  await connection.run({ table: "teams", rows: [blankTeamRow(id, name)] })
  await fill?.(connection, id)
  return id
}
