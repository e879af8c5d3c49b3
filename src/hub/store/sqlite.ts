import { EarshotError } from "../../core/errors.js"
import type { SqliteFile } from "../../core/sqlite.js"
import { type Connection, type Database, type Insert, STREAM_STEP, type Statement, type Step } from "./database.js"
import { explainSqliteError, openSqliteFile } from "./sqlite-file.js"
import { runOnThread, yieldIfOverdue } from "./sqlite-thread.js"

/** Few, because a statement is prepared and kept for each number of rows. */
const ROWS_PER_INSERT = 8

// The index keeps deleted words until it is merged, free pages keep deleted rows, and the journal keeps old pages.
const SCRUB = "insert into search (search) values ('optimize'); vacuum"

/** A SQLite file holds one team. Readers have a connection of their own, so they see only what is committed. */
export function openSqlite(path: string): Database {
  const writer = new SqliteConnection(path)
  writer.configure()
  const reader = new SqliteConnection(path)
  let longReads = 0
  const scrub = async () => {
    // A reader sees the file as it was when it began, so SQLite keeps the old pages until the reader ends.
    if (longReads > 0)
      throw new EarshotError("conflict", "an export is being read.", "Let the export finish, or stop it.")
    await runOnThread(path, SCRUB)
    const [checkpoint] = await writer.query<{ busy: number }>("pragma wal_checkpoint(truncate)")
    if (checkpoint?.busy)
      throw new EarshotError(
        "conflict",
        `an export or another program is reading ${path}.`,
        "Let it finish, or stop it.",
      )
  }
  return {
    isShared: false,
    write: (work) => writer.transaction("begin immediate", work),
    read(work, { isLong } = {}) {
      if (!isLong) return reader.transaction("begin", work)
      const own = new SqliteConnection(path)
      longReads++
      return own.transaction("begin", work).finally(() => own.close().finally(() => longReads--))
    },
    // Reads wait too, since the journal can't be emptied during one.
    scrub: () => reader.serially(() => writer.serially(scrub)),
    async close() {
      await reader.close()
      await writer.close()
    },
  }
}

class SqliteConnection implements Connection {
  readonly dialect = "sqlite"
  private readonly file: SqliteFile
  private readonly inserts = new Map<string, string>()
  private lastTask: Promise<unknown> = Promise.resolve()

  constructor(private readonly path: string) {
    this.file = openSqliteFile(path)
    // 16 MB at most. Builds of SQLite differ in their default.
    this.explainErrors(() => this.file.exec("pragma cache_size = -16000"))
  }

  configure(): void {
    this.explainErrors(() => {
      this.file.exec("pragma journal_mode = wal")
      // Under WAL the default is NORMAL, which can lose the last commits when the power fails.
      this.file.exec("pragma synchronous = full")
      // On macOS a plain fsync stops at the drive's cache.
      this.file.exec("pragma fullfsync = on")
    })
  }

  transaction<Result>(begin: string, work: (connection: Connection) => Promise<Result>): Promise<Result> {
    return this.serially(async () => {
      await this.query(begin)
      try {
        const result = await work(this)
        await this.query("commit")
        return result
      } finally {
        if (this.file.isInTransaction) await this.query("rollback")
      }
    })
  }

  serially<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.lastTask.then(work)
    this.lastTask = done.catch(() => {})
    return done
  }

  async query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    const rows = this.explainErrors(() => this.execute<Row>({ sql, values }))
    await yieldIfOverdue()
    return rows
  }

  async run(step: Step): Promise<void> {
    this.explainErrors(() => ("sql" in step ? this.execute(step) : this.insert(step)))
    await yieldIfOverdue()
  }

  /** SQLite has no round trips to save. */
  pipeline = this.run

  async *stream(sql: string): AsyncIterable<object[]> {
    const rows: object[] = []
    for (const row of this.file.iterate<object>(sql)) {
      if (rows.push(row) < STREAM_STEP) continue
      yield rows.splice(0)
      // The hub's other work must get its turn.
      await new Promise(setImmediate)
    }
    if (rows.length > 0) yield rows
  }

  async script(sql: string): Promise<void> {
    this.explainErrors(() => this.file.exec(sql))
  }

  async close(): Promise<void> {
    await this.lastTask
    this.file.close()
  }

  private execute<Row>({ sql, values = [] }: Statement): Row[] {
    const bound = values.map((value) => (Array.isArray(value) ? JSON.stringify(value) : value))
    return this.file.all(sql, bound)
  }

  private insert({ table, rows }: Insert): void {
    const columns = Object.keys(rows[0] ?? {})
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
      const part = rows.slice(start, start + ROWS_PER_INSERT)
      this.file.all(this.insertSql(table, columns, part.length), part.flatMap(Object.values))
    }
  }

  private insertSql(table: string, columns: string[], count: number): string {
    const key = `${table} ${count} ${columns}`
    let sql = this.inserts.get(key)
    if (!sql) {
      // `or fail` spares SQLite a journal for undoing the one statement. After an error we roll back further anyway.
      sql = `insert or fail into ${table} (${columns}) values ${Array(count).fill(`(${columns.map(() => "?")})`)}`
      this.inserts.set(key, sql)
    }
    return sql
  }

  private explainErrors<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (cause) {
      throw explainSqliteError(cause, this.path)
    }
  }
}
