import type { Connection, Insert, Statement, Step } from "./database.js"
import { ALL_TABLES } from "./table-cache.js"

// Most of what an operation writes, nothing reads before the commit. Holding it back turns neighbouring inserts into one
// for each table, sends the rest in one round trip, and spares each operation its savepoint: what was never written
// needs no rolling back.

export interface Savepoint {
  name: string
  isSet: boolean
}

/** With a `key`, it runs after the inserts that were held with it, and only the last with its `sql` and `key` does. */
interface Write extends Statement {
  table: string
  key?: string
}

type Entry = Insert | Write | Savepoint | Statement

/** A transaction's writes and savepoints that the database has not been sent yet, in order. */
export class HeldWrites {
  private readonly held: Entry[] = []
  private readonly tables = new Set<string>()
  private depth = 0

  constructor(private readonly connection: Connection) {}

  add(write: Insert | Write): void {
    this.held.push(write)
    this.tables.add(write.table)
  }

  savepoint(): Savepoint {
    // Named by depth, since an inner one's release may be dropped unsent.
    const savepoint = { name: `attempt_${this.depth++}`, isSet: false }
    this.held.push(savepoint)
    return savepoint
  }

  release(savepoint: Savepoint): void {
    this.depth--
    if (savepoint.isSet) this.held.push({ sql: `release savepoint ${savepoint.name}` })
    else this.held.splice(this.held.lastIndexOf(savepoint), 1)
  }

  async rollBackTo(savepoint: Savepoint): Promise<void> {
    const { name, isSet } = savepoint
    this.depth--
    this.held.length = isSet ? 0 : this.held.lastIndexOf(savepoint)
    if (isSet) await this.connection.script(`rollback to savepoint ${name}; release savepoint ${name}`)
  }

  /** Runs a read, after the writes that it might see. Savepoints that no write follows can go on waiting. */
  read<Row>(read: Statement, tables: readonly string[]): Promise<Row[]> {
    if (!this.tables.has(ALL_TABLES) && !tables.some((table) => this.tables.has(table)))
      return this.connection.query(read.sql, read.values)
    return this.connection.pipeline([...this.take(this.held.findLastIndex((entry) => "table" in entry) + 1), read])
  }

  /** Sends all that is held, and gives the rows of the last. */
  sendAll<Row>(): Promise<Row[]> {
    return this.connection.pipeline(this.take(this.held.length))
  }

  private take(count: number): Step[] {
    const steps: Step[] = []
    let mergeable: (Insert | Write)[] = []
    for (const entry of this.held.splice(0, count)) {
      if ("rows" in entry || "key" in entry) mergeable.push(entry)
      else {
        steps.push(...merged(mergeable), "isSet" in entry ? set(entry) : entry)
        mergeable = []
      }
    }
    this.tables.clear()
    return [...steps, ...merged(mergeable)]
  }
}

function set(savepoint: Savepoint): Statement {
  savepoint.isSet = true
  return { sql: `savepoint ${savepoint.name}` }
}

function merged(writes: (Insert | Write)[]): Step[] {
  if (writes.length < 2) return writes
  const inserts = new Map<string, { table: string; lists: Insert["rows"][] }>()
  const changes = new Map<string, Map<unknown, Write>>()
  for (const write of writes) {
    if ("sql" in write) changes.set(write.sql, (changes.get(write.sql) ?? new Map()).set(write.key, write))
    else {
      const shape = `${write.table} ${Object.keys(write.rows[0] ?? {})}`
      if (!inserts.has(shape)) inserts.set(shape, { table: write.table, lists: [] })
      inserts.get(shape)?.lists.push(write.rows)
    }
  }
  return [
    ...[...inserts.values()].map(({ table, lists }) => ({ table, rows: lists.flat() })),
    ...[...changes.values()].flatMap((byKey) => [...byKey.values()]),
  ]
}
