import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { describe, inject } from "vitest"
import type { Database, Dialect } from "../../src/store/database.js"
import { openPostgres } from "../../src/store/postgres.js"
import { openSqlite } from "../../src/store/sqlite.js"
import { temporaryFolder } from "./temporary.js"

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
  const schema = `test_${randomUUID().replaceAll("-", "")}`
  const server = openPostgres(inject("postgres"))
  await server.write((connection) => connection.script(`create schema ${schema}`))
  await server.close()
  return () => openPostgres(`${inject("postgres")}&options=${encodeURIComponent(`-c search_path=${schema}`)}`)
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
