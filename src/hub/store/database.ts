/** How many rows a stream gives at once. Few, since each may hold a whole message. */
export const STREAM_STEP = 100

export type Dialect = "sqlite" | "postgres"

export interface Statement {
  sql: string
  values?: readonly unknown[]
}

/** Rows to insert. Every row must have the same fields in the same order. */
export interface Insert {
  table: string
  rows: readonly object[]
}

export type Step = Statement | Insert

/** One open transaction. Drivers turn the failures of a disk or a server into an `EarshotError`. */
export interface Connection {
  readonly dialect: Dialect
  /** Runs one statement and gives its rows. The statement is prepared once and kept. */
  query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]>
  /** Runs one write, and waits for it. */
  run(step: Step): Promise<void>
  /** Like `run`, but needn't wait for the database. If the write fails, the next statement that waits throws its error. */
  pipeline(step: Step): Promise<void>
  /** The rows of a query that takes no parameters, a few at a time. */
  stream(sql: string): AsyncIterable<object[]>
  /** Runs statements that take no parameters. */
  script(sql: string): Promise<void>
}

/** `isLong` is for a transaction that may take minutes, and must not keep a connection from the others. */
type Transact = <Result>(
  work: (connection: Connection) => Promise<Result>,
  how?: { isLong?: boolean },
) => Promise<Result>

export interface Database {
  /** Whether other hubs may be using it. */
  readonly isShared: boolean
  /** Resolves once the changes are flushed to disk. If `work` throws, nothing has changed. */
  write: Transact
  /** `work` sees one committed state throughout. */
  read: Transact
  /** Overwrites deleted data on disk, as far as the database can. Throws if a reader prevents that. */
  scrub(): Promise<void>
  close(): Promise<void>
}

/** The code of the error that abandons a batch's transaction, so that the store runs the batch again. */
export const MUST_RERUN = "batch_must_rerun"

const FAILURES = new Set([
  MUST_RERUN,
  "disk_full",
  "database_damaged",
  "database_unavailable",
  "database_busy",
  "database_refused",
])

/** Whether the transaction can't go on after an error with this code. Code that catches errors must rethrow these. */
export function isDatabaseFailure(code: string): boolean {
  return FAILURES.has(code)
}
