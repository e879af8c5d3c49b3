/** How many rows a stream gives at once. Each may hold a whole message. */
export const STREAM_STEP = 100

export type Dialect = "sqlite" | "postgres"

export interface Statement {
  sql: string
  values?: readonly unknown[]
}

/** Every row must have the same fields in the same order. */
export interface Insert {
  table: string
  rows: readonly object[]
}

export type Step = Statement | Insert

/** One open transaction. Drivers turn the failures of a disk or a server into an `EarshotError`. */
export interface Connection {
  readonly dialect: Dialect
  /** Runs one statement, which is prepared once and kept. */
  query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]>
  /** Runs them in one round trip, up to the first that fails. Gives the rows of the last. */
  pipeline<Row>(steps: readonly Step[]): Promise<Row[]>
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
  /** Overwrites what was deleted, as far as the database can. It throws if something kept it from that. */
  scrub(): Promise<void>
  close(): Promise<void>
}

/** The code of a statement's failure in a batch that held writes back, so that nobody can tell whose it was. */
export const SPOILED = "batch_spoiled"

const FAULTS = new Set([
  SPOILED,
  "disk_full",
  "database_damaged",
  "database_unavailable",
  "database_busy",
  "database_refused",
])

/** Whether the database itself has failed, so that the transaction can't go on. */
export function isDatabaseFailure(code: string): boolean {
  return FAULTS.has(code)
}
