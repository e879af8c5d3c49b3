import pg from "pg"
import { sha256 } from "../../core/digest.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { shortId } from "../../core/ids.js"
import { type Connection, type Database, STREAM_STEP, type Statement, type Step } from "./database.js"
import { isBehindPooler, sharedSessionError } from "./postgres-pooler.js"

/** A hub that falls silent in a transaction loses it, and with it the team's lock. */
const IDLE_IN_TRANSACTION_TIMEOUT = 10 * SECOND
/** After this a writer gives its connection back and queues again, so that other teams' writers get one. */
const LOCK_TIMEOUT = SECOND
const QUERY_TIMEOUT = 60 * SECOND
const MAX_JSON_LENGTH = 1024 * 1024
/** Pipelined statements go out in groups of this many: a system call costs more than most statements do. */
const STATEMENTS_PER_PACKET = 12
const [WRITERS, READERS] = [10, 5]

/** How the server's list of sessions shows this process. */
export const PROCESS_NAME = `earshot-${shortId(10)}`

// A receipt means flushed, even on a server that is set not to wait for that. A stricter setting is kept.
const ALWAYS_FLUSH = `select set_config('synchronous_commit',
  coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false)`
const LIMIT_IDLING = `set idle_in_transaction_session_timeout = ${IDLE_IN_TRANSACTION_TIMEOUT}`
const BEGIN_WRITE = "begin isolation level read committed"
const BEGIN_READ = "begin isolation level repeatable read read only"

/** Connections that share their settings. A pooler refuses those as start-up parameters, so they are statements. */
interface Pool {
  connections: pg.Pool
  settings: string
}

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
  const writers = poolOf(url, `${ALWAYS_FLUSH}; ${LIMIT_IDLING}; set lock_timeout = ${LOCK_TIMEOUT}`, {
    max: WRITERS,
    query_timeout: QUERY_TIMEOUT,
  })
  const readers = poolOf(url, LIMIT_IDLING, { max: READERS, query_timeout: QUERY_TIMEOUT })
  const longRunning = poolOf(url, ALWAYS_FLUSH, { max: 2, idleTimeoutMillis: 100 })

  let checking: Promise<void> | undefined
  async function checkPooler(): Promise<void> {
    try {
      if (!(await isBehindPooler(readers.connections))) return
      // An idle connection holds one of the pooler's few, for which another hub may be waiting.
      for (const { connections } of [writers, readers]) connections.options.idleTimeoutMillis = SECOND
    } catch (cause) {
      checking = undefined
      explainRefusal(cause)
    }
  }
  async function checked<Result>(pool: Pool, begin: string, work: Work<Result>): Promise<Result> {
    checking ??= checkPooler()
    await checking
    return transaction(pool, begin, work)
  }

  return {
    isShared: true,
    write: (work, { isLong } = {}) => checked(isLong ? longRunning : writers, BEGIN_WRITE, work),
    read: (work, { isLong } = {}) => checked(isLong ? longRunning : readers, BEGIN_READ, work),
    // PostgreSQL's vacuum frees old versions of rows. Only `vacuum full` overwrites them, and that would lock every team.
    scrub: async () => {},
    close: async () => void (await Promise.all([writers, readers, longRunning].map((pool) => pool.connections.end()))),
  }
}

function poolOf(url: string, settings: string, options: pg.PoolConfig): Pool {
  const pool = new pg.Pool({ ...connectionOptions(url), pipeline: true, idleTimeoutMillis: 60 * SECOND, ...options })
  // A connection that breaks fails its next query, and the error is handled there.
  pool.on("error", () => {})
  pool.on("connect", (client) => client.on("error", () => {}))
  return { connections: pool, settings }
}

type Work<Result> = (connection: Connection) => Promise<Result>

/** The connections that have their pool's settings. */
const configured = new WeakSet<pg.ClientBase>()

async function transaction<Result>(pool: Pool, begin: string, work: Work<Result>) {
  const client = await pool.connections.connect().catch(explainRefusal)
  const connection = new PostgresConnection(client)
  let isBroken = false
  try {
    if (!configured.has(client)) await connection.script(pool.settings)
    configured.add(client)
    connection.submit({ text: begin })
    const result = await work(connection)
    // After an error that somebody swallowed, the server answers a commit with a rollback, and no error.
    if ((await connection.request({ text: "commit" })).command !== "COMMIT")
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

/** `pipeline` needs a client in pipeline mode. The server then works on one call's writes while the hub plans the next. */
export class PostgresConnection implements Connection {
  readonly dialect = "postgres"
  /** The error of the first statement that failed while nobody was waiting for it. */
  private failure: unknown = null
  private unsent = 0

  constructor(private readonly client: pg.ClientBase) {}

  async query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    return (await this.request(prepared({ sql, values }))).rows
  }

  async run(step: Step): Promise<void> {
    for (const statement of statementsOf(step)) await this.request(prepared(statement))
  }

  async pipeline(step: Step): Promise<void> {
    for (const statement of statementsOf(step)) this.submit(prepared(statement))
  }

  async script(sql: string): Promise<void> {
    await this.request({ text: sql })
  }

  async *stream(sql: string): AsyncIterable<object[]> {
    await this.script(`declare stream no scroll cursor for ${sql}`)
    for (;;) {
      const { rows } = await this.request({ text: `fetch ${STREAM_STEP} from stream` })
      if (rows.length === 0) break
      yield rows
    }
    await this.script("close stream")
  }

  /** Sends a statement, and doesn't wait for its result. */
  submit(query: pg.QueryConfig): void {
    this.gather()
    this.client.query(query, (error) => {
      this.failure ??= error
    })
  }

  /** Sends a statement, and waits for it and so for all before it. */
  async request(query: pg.QueryConfig): Promise<pg.QueryResult> {
    this.gather()
    const result = await this.client.query(query).catch((cause) => explain(this.failure ?? cause))
    return this.failure ? explain(this.failure) : result
  }

  /** Corks the socket until a packet is full or the hub has nothing more to do. */
  private gather(): void {
    const { stream } = (this.client as pg.Client).connection
    const flush = () => {
      if (this.unsent > 0) stream.uncork()
      this.unsent = 0
    }
    if (this.unsent === STATEMENTS_PER_PACKET) flush()
    if (this.unsent++ > 0) return
    stream.cork()
    process.nextTick(flush)
  }
}

/** A statement is named after its text, so that a name never means another one in a session that a pooler has shared. */
function prepared({ sql, values = [] }: Statement): pg.QueryConfig {
  const name = statementNames.get(sql) ?? `earshot_${sha256(sql).slice(0, 16)}`
  statementNames.set(sql, name)
  return { name, text: sql, values: values as unknown[] }
}

function statementsOf(step: Step): Statement[] {
  if ("sql" in step) return [step]
  const { table, rows } = step
  const [first = {}] = rows
  const columns = Object.keys(first)
  const insert = `insert into ${table} (${columns})`
  if (rows.length === 1)
    return [{ sql: `${insert} values (${columns.map((_, index) => `$${index + 1}`)})`, values: Object.values(first) }]
  const sql = `${insert} select ${columns} from json_populate_recordset(null::${table}, $1)`
  return Array.from(asJsonLists(rows), (list) => ({ sql, values: [list] }))
}

/** Several lists, since a batch of large messages may not fit into one string. */
function* asJsonLists(rows: readonly object[]): Generator<string> {
  let list = ""
  for (const row of rows) {
    list += (list && ",") + JSON.stringify(row)
    if (list.length < MAX_JSON_LENGTH) continue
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
  // A prepared statement is missing, or is there already.
  if (code === "26000" || code === "42P05") throw sharedSessionError()
  // These classes: a broken connection, a read-only standby, an idle transaction, exhausted resources, a shutdown.
  const isOutage = !(cause instanceof pg.DatabaseError) || /^(08|25006|25P03|53|57)/.test(code)
  throw isOutage ? unavailable(cause) : cause
}

/** For a connection that could not be made. Trying again won't mend a wrong password or name. */
export function explainRefusal(cause: unknown): never {
  if (cause instanceof EarshotError) throw cause
  // PgBouncer gives all its errors one code, so only their words tell them apart.
  const poolerSays = errorCode(cause) === "08P01" ? errorMessage(cause) : ""
  if (poolerSays.includes("unsupported startup parameter")) {
    throw new EarshotError(
      "database_refused",
      `the pooler in front of PostgreSQL refuses this hub: ${poolerSays}.`,
      "Take that out of the address, and set it for the user instead, as in ALTER ROLE earshot SET search_path = earshot.",
    )
  }
  if (
    !/^(28|3D)/.test(errorCode(cause)) &&
    !/authentication failed|no such (database|user)|does not exist/.test(poolerSays)
  )
    throw unavailable(cause)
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
