import type { EventSubject, EventType } from "../../contract/event.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import { type Connection, isDatabaseFailure, MUST_RERUN, type Step } from "./database.js"
import { chainHash } from "./event-chain.js"
import { NO_BOUND, type Query } from "./query.js"
import { ALL_TABLES, type TableCache } from "./table-cache.js"
import type { EventRow, Rows, TeamRow } from "./tables.js"

type Arguments<Parameters> = keyof Parameters extends never ? [] : [Parameters]

/** One team's view of one committed state. */
export class ReadTransaction {
  protected readonly memos = new Map<unknown, unknown>()
  /** While a value is loaded for the cache: the tables that have been read for it. */
  private sources: Set<string> | null = null

  constructor(
    protected readonly connection: Connection,
    readonly team: TeamRow,
    readonly now: number,
    protected readonly cache: TableCache,
  ) {}

  all<Parameters, Row>(query: Query<Parameters, Row>, ...[parameters]: Arguments<Parameters>): Promise<Row[]> {
    const { sql, values, tables } = query.bind(this.connection.dialect, this.team.id, parameters as Parameters)
    if (this.sources) for (const table of tables) this.sources.add(table)
    return this.connection.query<Row>(sql, values)
  }

  async first<Parameters, Row>(
    query: Query<Parameters, Row>,
    ...rest: Arguments<Parameters>
  ): Promise<Row | undefined> {
    return (await this.all(query, ...rest))[0]
  }

  /** The result of `create`, shared by the calls of one batch. A rollback discards it. */
  memo<Value>(create: () => Value): Value {
    if (!this.memos.has(create)) this.memos.set(create, create())
    return this.memos.get(create) as Value
  }

  /**
   * The result of `load`, kept from one transaction to the next. The writer keeps it until a rollback, or until another
   * hub changes its tables, so code that changes the rows must change the value too.
   */
  async cached<Value>(load: (tx: ReadTransaction) => Promise<Value>): Promise<Value> {
    const { value, tables } = this.cache.get(load, this.team) ?? this.cache.set(load, await this.traceTables(load))
    if (this.sources) for (const table of tables) this.sources.add(table)
    return value as Value
  }

  private async traceTables(load: (tx: ReadTransaction) => Promise<unknown>) {
    const [outer, sources] = [this.sources, new Set<string>()]
    this.sources = sources
    try {
      const value = await load(this)
      // Every send changes this table, and only parts of a message that never change are cached.
      sources.delete("messages")
      return { value, tables: [...sources], asOf: this.team.revision }
    } finally {
      this.sources = outer
    }
  }
}

/** A batch's transaction, which holds the team's lock. store.ts explains how its calls are kept apart. */
export class Transaction extends ReadTransaction {
  /** The events emitted so far. They are inserted together, just before the commit. */
  readonly events: EventRow[] = []
  /** Unlogged events whose reactions have yet to run, as JSON, so that equal ones count once. */
  readonly unlogged = new Set<string>()
  /** Members whose waiting calls should look again. */
  readonly toNotify = new Set<number>()
  /** Called after the commit, or with the error if the transaction fails. */
  readonly onEnd: ((error?: unknown) => void)[] = []
  readonly changedTables = new Set<string>()
  /** Whether the next alarm must be read from the table again. Otherwise only `newTimerDue` can have moved it. */
  timersChanged = false
  newTimerDue = NO_BOUND
  writes = 0
  /** The batch has failed once. Now every call gets a savepoint, and every write is waited for. */
  isRerun = false

  /** Sends a write. On PostgreSQL it is pipelined: later reads see it, and an error surfaces later too. */
  run<Parameters>(query: Query<Parameters, unknown>, ...[parameters]: Arguments<Parameters>): Promise<void> {
    const statement = query.bind(this.connection.dialect, this.team.id, parameters as Parameters)
    this.countWrite(statement.tables[0])
    return this.send(statement)
  }

  /** Like `run`, with one statement for all the rows. */
  async insert<Table extends keyof Rows>(table: Table, rows: readonly Rows[Table][]): Promise<void> {
    if (rows.length === 0) return
    this.countWrite(table)
    const team = this.team.id
    await this.send({ table, rows: rows.map((row) => ({ team, ...row })) })
  }

  /** Runs a write that has a `returning` clause, and waits for its rows. */
  async runReturning<Parameters, Row>(
    query: Query<Parameters, Row>,
    ...[parameters]: Arguments<Parameters>
  ): Promise<Row[]> {
    const { sql, values, tables } = query.bind(this.connection.dialect, this.team.id, parameters as Parameters)
    const rows = await this.connection.query<Row>(sql, values)
    if (rows.length > 0) this.countWrite(tables[0])
    return rows
  }

  /** Makes every hub load its cached values again. */
  invalidateCaches(): void {
    this.countWrite(ALL_TABLES)
    this.cache.clear()
  }

  /** The latest event, committed or not. */
  get head(): { seq: number; hash: string } {
    return this.events.at(-1) ?? { seq: this.team.head_seq, hash: this.team.head_hash }
  }

  /** Events are numbered under the team's lock, so the log has no gaps and commits in order. */
  emit<Data extends object>(type: EventType<Data>, { actor, message }: EventSubject, data: Data): void {
    if (!type.logged) return void this.unlogged.add(JSON.stringify([type.name, data]))
    const event = {
      seq: this.head.seq + 1,
      at: this.now,
      type: type.name,
      actor: actor?.id ?? null,
      actor_name: actor?.name ?? null,
      message: message?.seq ?? null,
      message_id: message?.id ?? null,
      data: JSON.stringify(data),
    }
    this.events.push({ hash: chainHash(this.head.hash, event), ...event })
  }

  /**
   * If `work` throws, what it did is undone, and the rest of the transaction stands.
   *
   * `isLazy` is for work that is not expected to throw once it has written. No SAVEPOINT is sent for it, and if it
   * throws after a write all the same, the batch is rerun.
   */
  async savepoint<Result>(work: () => Promise<Result>, { isLazy = false } = {}): Promise<Result> {
    const { events, writes } = this
    const before = { events: events.length, team: { ...this.team }, unlogged: [...this.unlogged] }
    const isSet = !isLazy || this.isRerun
    if (isSet) await this.send({ sql: "savepoint step" })
    try {
      const result = await work()
      if (isSet) await this.send({ sql: "release savepoint step" })
      return result
    } catch (cause) {
      if (isDatabaseFailure(errorCode(cause))) throw cause
      const hasWritten = this.writes > writes
      // An unexpected error may come from an earlier call's pipelined write, so only a rerun can tell whose it is.
      const isAttributable = cause instanceof EarshotError || this.isRerun
      if (!isAttributable || (hasWritten && !isSet)) requestRerun(cause)
      if (isSet) await this.connection.script("rollback to savepoint step; release savepoint step").catch(requestRerun)
      if (hasWritten) {
        this.cache.clear()
        this.memos.clear()
        this.timersChanged = true
      }
      events.length = before.events
      this.unlogged.clear()
      for (const event of before.unlogged) this.unlogged.add(event)
      Object.assign(this.team, before.team)
      throw cause
    }
  }

  private send(step: Step): Promise<void> {
    return this.isRerun ? this.connection.run(step) : this.connection.pipeline(step)
  }

  private countWrite(table = ALL_TABLES): void {
    this.writes++
    this.changedTables.add(table)
  }
}

function requestRerun(cause: unknown): never {
  if (isDatabaseFailure(errorCode(cause))) throw cause
  throw Object.assign(new Error("a call of this batch could not be undone alone", { cause }), { code: MUST_RERUN })
}
