import type { EventSubject, EventType } from "../../contract/event.js"
import { errorCode } from "../../core/errors.js"
import { type Connection, isDatabaseFailure } from "./database.js"
import { chainHash } from "./event-chain.js"
import { HeldWrites } from "./held-writes.js"
import type { Query } from "./query.js"
import { ALL_TABLES, type TableCache } from "./table-cache.js"
import type { EventRow, Rows, TeamRow } from "./tables.js"

type Arguments<Parameters> = keyof Parameters extends never ? [] : [Parameters]

/**
 * What one operation has found out about a table, for the next in its batch. Whoever calls `insert` or `runMerged` must
 * keep them true.
 */
export interface Notes<Value> {
  table: keyof Rows
  blank(): Value
}

/** One team's view of one committed state. */
export class ReadTransaction {
  /** How many operations share it. */
  batchSize = 1
  /** While something is loaded to be remembered: the tables that it has come from. */
  private sources: Set<string> | null = null

  constructor(
    protected readonly connection: Connection,
    readonly team: TeamRow,
    readonly now: number,
    protected readonly memory: TableCache,
  ) {}

  all<Parameters, Row>(query: Query<Parameters, Row>, ...[parameters]: Arguments<Parameters>): Promise<Row[]> {
    const { sql, values, tables } = query.bind(this.connection.dialect, this.team.id, parameters as Parameters)
    if (this.sources) for (const table of tables) this.sources.add(table)
    return this.read<Row>(sql, values, tables)
  }

  protected read<Row>(sql: string, values: unknown[], _tables: readonly string[]): Promise<Row[]> {
    return this.connection.query<Row>(sql, values)
  }

  /** Empty at first. A writer keeps them until the transaction ends, is partly undone, or `run`s a change of their table. */
  notes<Value>({ blank }: Notes<Value>): Value {
    return blank()
  }

  async first<Parameters, Row>(
    query: Query<Parameters, Row>,
    ...rest: Arguments<Parameters>
  ): Promise<Row | undefined> {
    return (await this.all(query, ...rest))[0]
  }

  /**
   * What `load` gives, kept from one transaction to the next. A writer keeps it until a rollback, or until another hub
   * changes its tables, so whoever changes the rows must change the value too.
   */
  async cached<Value>(load: (tx: ReadTransaction) => Promise<Value>): Promise<Value> {
    const { value, tables } = this.memory.recall(load, this.team) ?? this.memory.keep(load, await this.traced(load))
    if (this.sources) for (const table of tables) this.sources.add(table)
    return value as Value
  }

  private async traced(load: (tx: ReadTransaction) => Promise<unknown>) {
    const [outer, sources] = [this.sources, new Set<string>()]
    this.sources = sources
    try {
      const value = await load(this)
      // This table grows all the time, and what changes in it is not remembered.
      sources.delete("messages")
      return { value, tables: [...sources], asOf: this.team.revision }
    } finally {
      this.sources = outer
    }
  }
}

/** Holds the team's lock. Several operations share one, each inside `attempt`. */
export class Transaction extends ReadTransaction {
  /** Appended so far. They are written together, just before the commit. */
  readonly events: EventRow[] = []
  /** Members whose waiting calls should look again after the commit. */
  readonly toNotify = new Set<number>()
  /** Unlogged events whose reactions have yet to run, as JSON, so that equal ones count once. */
  readonly unlogged = new Set<string>()
  readonly changedTables = new Set<string>()
  timersChanged = false
  writes = 0

  /** Holds nothing back, so that a statement that fails takes only its own operation with it. */
  isCareful = false
  private readonly held = new HeldWrites(this.connection)
  private readonly noted = new Map<Notes<unknown>, unknown>()

  protected override read<Row>(sql: string, values: unknown[], tables: readonly string[]): Promise<Row[]> {
    return this.held.read({ sql, values }, tables)
  }

  override notes<Value>(notes: Notes<Value>): Value {
    if (!this.noted.has(notes)) this.noted.set(notes, notes.blank())
    return this.noted.get(notes) as Value
  }

  /** Held back until something reads the table, or the transaction ends. */
  async run<Parameters>(query: Query<Parameters, unknown>, ...[parameters]: Arguments<Parameters>): Promise<void> {
    this.hold(query, parameters as Parameters)
    if (this.isCareful) await this.held.sendAll()
  }

  /** Like `run`, but waits for the statement, and gives its rows. */
  runNow<Parameters, Row>(query: Query<Parameters, Row>, ...[parameters]: Arguments<Parameters>): Promise<Row[]> {
    this.hold(query, parameters as Parameters)
    return this.held.sendAll()
  }

  /** Like `run`, for a statement that may follow later inserts, and that a later one with the same key makes needless. */
  async runMerged<Parameters>(query: Query<Parameters, unknown>, parameters: Parameters, key = ""): Promise<void> {
    const { sql, values, tables } = query.bind(this.connection.dialect, this.team.id, parameters)
    const [table = ALL_TABLES] = tables
    this.noteChange(table)
    this.held.add({ table, key, sql, values })
    if (this.isCareful) await this.held.sendAll()
  }

  /** Held back like `run`, and merged with the inserts next to it. */
  async insert<Table extends keyof Rows>(table: Table, rows: readonly Rows[Table][]): Promise<void> {
    if (rows.length === 0) return
    this.noteChange(table)
    const team = this.team.id
    this.held.add({ table, rows: rows.map((row) => ({ team, ...row })) })
    if (this.isCareful) await this.held.sendAll()
  }

  /** Makes every hub load anew what it has remembered. */
  invalidateCaches(): void {
    this.noteChange(ALL_TABLES)
    this.memory.clear()
  }

  private hold<Parameters>(query: Query<Parameters, unknown>, parameters: Parameters): void {
    const { sql, values, tables } = query.bind(this.connection.dialect, this.team.id, parameters)
    const [table = ALL_TABLES] = tables
    this.noteChange(table)
    for (const notes of this.noted.keys()) if (notes.table === table || table === ALL_TABLES) this.noted.delete(notes)
    this.held.add({ table, sql, values })
  }

  private noteChange(table: string): void {
    this.writes++
    this.changedTables.add(table)
  }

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

  /** If `work` throws, what it did is undone, and the rest of the transaction stands. */
  async savepoint<Result>(work: () => Promise<Result>): Promise<Result> {
    const before = {
      events: this.events.length,
      writes: this.writes,
      team: { ...this.team },
      unlogged: [...this.unlogged],
    }
    const savepoint = this.held.savepoint()
    if (this.isCareful) await this.held.sendAll()
    try {
      const result = await work()
      this.held.release(savepoint)
      return result
    } catch (cause) {
      if (isDatabaseFailure(errorCode(cause))) throw cause
      await this.held.rollBackTo(savepoint)
      if (this.writes > before.writes) {
        this.memory.clear()
        this.noted.clear()
      }
      this.events.length = before.events
      this.unlogged.clear()
      for (const event of before.unlogged) this.unlogged.add(event)
      Object.assign(this.team, before.team)
      throw cause
    }
  }
}
