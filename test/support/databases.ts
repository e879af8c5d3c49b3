import { randomUUID } from "node:crypto"
import { join } from "node:path"
import pg from "pg"
import { describe, inject, onTestFinished } from "vitest"
import type { Database, Dialect } from "../../src/hub/store/database.js"
import { migrate } from "../../src/hub/store/migrate.js"
import { openPostgres } from "../../src/hub/store/postgres.js"
import { openSqlite } from "../../src/hub/store/sqlite.js"
import { temporaryFolder } from "./temporary-folder.js"

/** Runs one suite on both databases. */
export function onEachDatabase(suite: (dialect: Dialect) => void): void {
  describe("on SQLite", () => suite("sqlite"))
  describe.skipIf(!inject("postgres"))("on PostgreSQL", () => suite("postgres"))
}

/** An empty database. Each call of the result opens it anew. */
export async function newDatabase(dialect: Dialect): Promise<() => Database> {
  if (dialect === "sqlite") {
    const path = join(temporaryFolder(), "earshot.db")
    return () => openSqlite(path)
  }
  const { url } = await newSchema()
  return () => openPostgres(url)
}

/**
 * Like `newDatabase`, but reuses an emptied schema on PostgreSQL,
 * where migrating and connecting take longer than most tests.
 */
export async function migratedDatabase(dialect: Dialect): Promise<() => Database> {
  if (dialect === "sqlite") return newDatabase(dialect)
  const schema = spareSchemas.pop() ?? (await migratedSchema())
  onTestFinished(async () => {
    // A schema whose tables a test has altered is not used again.
    if (String(await columnsOf(schema.name)) !== String(schema.columns)) return schema.database.close()
    await administer(schema.tables.map((table) => `delete from ${schema.name}.${table};`).join(""))
    spareSchemas.push(schema)
  })
  return () => ({ ...schema.database, close: async () => {} })
}

const spareSchemas = []

async function migratedSchema() {
  const { name, url } = await newSchema()
  const database = openPostgres(url)
  await migrate(database)
  const columns = await columnsOf(name)
  const tables = [...new Set(columns.map(([table]) => table))].filter((table) => table !== "migrations")
  return { name, database, columns, tables }
}

async function columnsOf(schema: string) {
  const { rows } = await administer(`
    select relname, attname, relchecks, relhastriggers from pg_class join pg_attribute on attrelid = pg_class.oid
    where relnamespace = '${schema}'::regnamespace and relkind = 'r' and attnum > 0 order by relname, attnum`)
  return rows.map(Object.values)
}

/** An empty schema on the tests' PostgreSQL. */
export async function newSchema() {
  const name = `test_${randomUUID().replaceAll("-", "")}`
  await administer(`create schema ${name}`)
  return { name, url: `${inject("postgres")}&options=${encodeURIComponent(`-c search_path=${name}`)}` }
}

let administrator: pg.Pool | undefined

export function administer(sql: string) {
  // The server is stopped under this connection when the run ends.
  administrator ??= new pg.Pool({ connectionString: inject("postgres"), max: 1, allowExitOnIdle: true }).on(
    "error",
    () => {},
  )
  return administrator.query(sql)
}

/** Runs `last` at the end of each write, just before its commit, which fails if it throws. Returns how to stop. */
export function interceptCommits(database: Database, last: () => unknown): () => void {
  const { write } = database
  database.write = (work) =>
    write(async (connection) => {
      const result = await work(connection)
      await last()
      return result
    })
  return () => {
    database.write = write
  }
}
