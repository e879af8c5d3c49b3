import {
  type AliasedRawBuilder,
  type Compilable,
  type DeleteQueryBuilder,
  type DeleteResult,
  DummyDriver,
  type Expression,
  Kysely,
  type LimitNode,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type RawBuilder,
  type SelectQueryBuilder,
  SqliteAdapter,
  SqliteQueryCompiler,
  sql,
  type UpdateQueryBuilder,
  type UpdateResult,
} from "kysely"
import type { Dialect } from "./database.js"
import type { Tables } from "./tables.js"

type TableName = keyof Tables

export interface Builder {
  // These three reach only the team's own rows. Prefer them to `db`, whose queries must compare `team` themselves.
  selectFrom<Table extends TableName>(table: Table, index?: string): SelectQueryBuilder<Tables, Table, object>
  updateTable<Table extends TableName>(
    table: Table,
    index?: string,
  ): UpdateQueryBuilder<Tables, Table, Table, UpdateResult>
  deleteFrom<Table extends TableName>(table: Table): DeleteQueryBuilder<Tables, Table, DeleteResult>
  db: Kysely<Tables>
  team: number
  /** A list of numbers, for use after `in`. */
  each(numbers: readonly number[]): RawBuilder<number>
  /**
   * A list of texts as a table, to look each up with a subquery. Given `in`, PostgreSQL would read all of a table that
   * has grown since it last counted the rows.
   */
  given(texts: readonly string[]): AliasedRawBuilder<{ value: string }, "given">
  /** A condition that a column equals a row of a subquery. Unlike with `in`, PostgreSQL looks each up in an index. */
  isOneOf(column: string, subquery: Expression<unknown>): RawBuilder<boolean>
  /**
   * A table that SQLite must read through this index. With no statistics, it would rather scan a `without rowid` table
   * than use an index that lacks some of the columns wanted.
   */
  indexed<Table extends TableName>(table: Table, index: string): Table
  /** A number, limited to the range from 0 to 1. */
  clamp(value: Expression<unknown>): RawBuilder<number>
  /** Only for hub/store. Nothing outside it knows which database runs. */
  dialect: Dialect
}

interface Bound {
  sql: string
  values: unknown[]
  /** The tables that the statement names. In a write, the first is the one that changes. */
  tables: readonly string[]
}

export interface Query<Parameters, Row> {
  bind(dialect: Dialect, team: number, parameters: Parameters): Bound
  /** Only for the type checker. */
  readonly row?: Row
}

class Placeholder {
  constructor(readonly name: string) {}
}

const TEAM = new Placeholder("team")
const PLACEHOLDERS = new Proxy({}, { get: (_, name) => new Placeholder(String(name)) })

/**
 * A typed query that is compiled once for each database, which is several times cheaper than building it for each call.
 * `build` is given placeholders, so it may pass its parameters on, but must not look at them.
 */
export function query<Row, Parameters extends object = Record<never, never>>(
  build: (builder: Builder, parameters: Parameters) => Compilable<Row>,
): Query<Parameters, Row> {
  const compiled: Partial<Record<Dialect, ReturnType<Compilable["compile"]>>> = {}
  let tables: string[] | undefined
  return {
    bind(dialect, team, parameters) {
      compiled[dialect] ??= build(builderFor(dialect), PLACEHOLDERS as Parameters).compile()
      const valueFor = (slot: Placeholder) => (slot === TEAM ? team : parameters[slot.name as keyof Parameters])
      tables ??= [...compiled[dialect].sql.matchAll(/\b(?:from|join|into|update) "?(\w+)/g)].map(
        ([, name = ""]) => name,
      )
      return {
        tables,
        sql: compiled[dialect].sql,
        values: compiled[dialect].parameters.map((slot) => (slot instanceof Placeholder ? valueFor(slot) : slot)),
      }
    },
  }
}

class SqliteCompiler extends SqliteQueryCompiler {
  // SQLite prepares a statement anew for each call if its limit is a bare parameter, at ten times the cost of running it.
  protected override visitLimit(node: LimitNode): void {
    super.visitLimit(node)
    this.append(" + 0")
  }
}

function builderFor(dialect: Dialect): Builder {
  const isSqlite = dialect === "sqlite"
  const db = new Kysely<Tables>({
    dialect: {
      createAdapter: () => (isSqlite ? new SqliteAdapter() : new PostgresAdapter()),
      createQueryCompiler: () => (isSqlite ? new SqliteCompiler() : new PostgresQueryCompiler()),
      createDriver: () => new DummyDriver(),
      createIntrospector: (kysely) => new PostgresIntrospector(kysely),
    },
  })
  const list = <Row>(items: readonly unknown[], type: string): RawBuilder<Row> =>
    isSqlite
      ? sql`(select value from json_each(${items}))`
      : sql`(select unnest(${items}::${sql.raw(type)}[]) as value)`
  // Were PostgreSQL shown the id of a team that it hasn't counted yet, it would expect no rows and take any index.
  const team = (isSqlite ? TEAM : sql`(select ${TEAM}::int)`) as unknown as number
  const indexed = <Table extends TableName>(table: Table, index?: string): Table =>
    isSqlite && index ? (sql.raw(`${table} indexed by ${index}`) as never) : table
  const isOwnRow = (table: TableName) => sql<boolean>`${sql.ref(`${table}.team`)} = ${team}`
  // Kysely can't type a query on a table that is only known as a type parameter, so `Builder` states the types.
  const anyTable = db as unknown as Kysely<Record<string, object>>
  return {
    selectFrom: (table, index) => anyTable.selectFrom(indexed<TableName>(table, index)).where(isOwnRow(table)) as never,
    updateTable: (table, index) =>
      anyTable.updateTable(indexed<TableName>(table, index)).where(isOwnRow(table)) as never,
    deleteFrom: (table) => anyTable.deleteFrom(table as TableName).where(isOwnRow(table)) as never,
    db,
    dialect,
    team,
    each: (numbers) => list(numbers, "bigint"),
    isOneOf: (column, subquery) =>
      isSqlite ? sql`${sql.ref(column)} in ${subquery}` : sql`${sql.ref(column)} = any(array${subquery})`,
    indexed,
    clamp: (value) => (isSqlite ? sql`max(0, min(1, ${value}))` : sql`greatest(0, least(1, ${value}))`),
    given: (texts) => list<{ value: string }>(texts, "text").as("given"),
  }
}

/** Stands for "no upper bound" in a comparison. */
export const NO_BOUND = Number.MAX_SAFE_INTEGER
