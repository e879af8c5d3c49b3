import pg from "pg"
import { SECOND } from "../../core/duration.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { shortId } from "../../core/ids.js"
import { type Connection, type Database, type Insert, STREAM_STEP, type Statement } from "./database.js"

/** A hub that falls silent in a transaction loses it, and with it the team's lock. */
const LONGEST_SILENCE = 10 * SECOND
/** After this a writer gives its connection back and queues again, so that other teams' writers get one. */
const LONGEST_LOCK_WAIT = SECOND
const LONGEST_QUERY = 60 * SECOND
const LONGEST_LIST = 1024 * 1024
const [WRITERS, READERS] = [10, 5]

/** How the server's list of sessions shows this process. */
export const PROCESS_NAME = `earshot-${shortId(10)}`

// A receipt means flushed, even on a server that is set not to wait for that.
const BEGIN_WRITE = `begin isolation level read committed;
  select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`
const BEGIN_READ = "begin isolation level repeatable read read only"

// Counts and times in milliseconds are far below 2^53, so a bigint is safe as a number.
const types = new pg.TypeOverrides()
types.setTypeParser(pg.types.builtins.INT8, Number)

const statementNames = new Map<string, string>()

export function connectionOptions(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    types,
    application_name: PROCESS_NAME,
    keepAlive: true,
    keepAliveInitialDelayMillis: 15 * SECOND,
    connectionTimeoutMillis: 10 * SECOND,
  }
}

export function openPostgres(url: string): Database {
  const brisk = { idle_in_transaction_session_timeout: LONGEST_SILENCE, query_timeout: LONGEST_QUERY }
  const writers = poolOf(url, { ...brisk, max: WRITERS, lock_timeout: LONGEST_LOCK_WAIT })
  const readers = poolOf(url, { ...brisk, max: READERS })
  const patient = poolOf(url, { max: 2, idleTimeoutMillis: 100 })
  return {
    isShared: true,
    write: (work, { isLong } = {}) => transaction(isLong ? patient : writers, BEGIN_WRITE, work),
    read: (work, { isLong } = {}) => transaction(isLong ? patient : readers, BEGIN_READ, work),
    // Its own vacuum frees old versions of rows. Only `vacuum full` overwrites them, and that would lock every team.
    scrub: async () => {},
    close: async () => void (await Promise.all([writers, readers, patient].map((pool) => pool.end()))),
  }
}

function poolOf(url: string, options: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({ ...connectionOptions(url), pipeline: true, idleTimeoutMillis: 60 * SECOND, ...options })
  // A connection that breaks fails its next query, which is where it is dealt with.
  pool.on("error", () => {})
  pool.on("connect", (client) => client.on("error", () => {}))
  return pool
}

async function transaction<Result>(pool: pg.Pool, begin: string, work: (connection: Connection) => Promise<Result>) {
  const client = await pool.connect().catch(explainRefusal)
  let isBroken = false
  try {
    const result = await work(connectionOn(client, begin))
    // After an error that somebody swallowed, the server answers a commit with a rollback, and no error.
    if ((await client.query("commit").catch(explain)).command !== "COMMIT")
      throw new Error("the commit was rolled back")
    return result
  } catch (cause) {
    // Closing the connection rolls back too, and needs no answer from a server that may give none.
    isBroken = errorCode(cause) === "database_unavailable" || !(await client.query("rollback").catch(() => null))
    throw cause
  } finally {
    client.release(isBroken)
  }
}

/** `begin` goes out with the first statement. Only a client in pipeline mode can be given several statements at once. */
export function connectionOn(client: pg.ClientBase, begin?: string): Connection {
  let opening = begin ? [{ text: begin }] : []
  async function send<Row>(queries: pg.QueryConfig[]): Promise<Row[]> {
    writeAsOne(client)
    const results = [...opening, ...queries].map((one) => client.query(one))
    opening = []
    return ((await Promise.all(results).catch(explain)).at(-1)?.rows ?? []) as Row[]
  }
  return {
    dialect: "postgres",
    pipeline: (steps) => send(steps.flatMap((step) => ("sql" in step ? step : statementsOf(step))).map(prepared)),
    query: (sql, values) => send([prepared({ sql, values })]),
    script: async (sql) => void (await send([{ text: sql }])),
    async *stream(sql) {
      await send([{ text: `declare stream no scroll cursor for ${sql}` }])
      for (;;) {
        const rows = await send<object>([{ text: `fetch ${STREAM_STEP} from stream` }])
        if (rows.length === 0) break
        yield rows
      }
      await send([{ text: "close stream" }])
    },
  }
}

/** What is sent before the next wait takes one system call, which costs more than most statements do. */
function writeAsOne(client: pg.ClientBase): void {
  const { stream } = (client as pg.Client).connection
  stream.cork()
  process.nextTick(() => stream.uncork())
}

function prepared({ sql, values = [] }: Statement): pg.QueryConfig {
  const name = statementNames.get(sql) ?? `earshot_${statementNames.size}`
  statementNames.set(sql, name)
  return { name, text: sql, values: [...values] }
}

function statementsOf({ table, rows }: Insert): Statement[] {
  const columns = Object.keys(rows[0] ?? {}).join(", ")
  const sql = `insert into ${table} (${columns}) select ${columns} from json_populate_recordset(null::${table}, $1)`
  return Array.from(asJsonLists(rows), (list) => ({ sql, values: [list] }))
}

/** In parts, since a batch of large messages may not fit into one string. */
function* asJsonLists(rows: readonly object[]): Generator<string> {
  let list = ""
  for (const row of rows) {
    list += (list && ",") + JSON.stringify(row)
    if (list.length < LONGEST_LIST) continue
    yield `[${list}]`
    list = ""
  }
  if (list) yield `[${list}]`
}

function explain(cause: unknown): never {
  const code = errorCode(cause)
  if (code === "53100") {
    throw new EarshotError("disk_full", "PostgreSQL's disk is full, so nothing was changed.", "Free some space there.")
  }
  if (code === "55P03" || code === "40P01")
    throw new EarshotError("database_busy", "another hub holds this team's lock.", "Try again in a moment.")
  // The connection, a standby or a session that was silent for too long, the server's resources, a shutdown.
  const isOutage = !(cause instanceof pg.DatabaseError) || /^(08|25006|25P03|53|57)/.test(code)
  throw isOutage ? unavailable(cause) : cause
}

/** For a connection that could not be made. Trying again won't mend a wrong password or name. */
export function explainRefusal(cause: unknown): never {
  if (!/^(28|3D)/.test(errorCode(cause))) throw unavailable(cause)
  throw new EarshotError(
    "database_refused",
    `PostgreSQL refuses this hub: ${errorMessage(cause)}.`,
    "Check the user, the password and the database's name in its address. The database must exist.",
  )
}

function unavailable(cause: unknown): EarshotError {
  return new EarshotError(
    "database_unavailable",
    `PostgreSQL can't be reached (${errorMessage(cause) || errorCode(cause)}).`,
    "Check that it runs, and try again.",
  )
}
