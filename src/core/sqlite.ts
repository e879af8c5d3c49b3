import { createRequire } from "node:module"
import type { DatabaseSyncInstance, DatabaseSyncOptions, StatementSyncInstance } from "@photostructure/sqlite"
import { packagePath } from "./package.js"

// earshot speaks the API of node:sqlite. Where Node lacks that, or still warns that it is experimental, it comes from a
// port of the same code. The port holds Node-API binaries, so nothing is compiled or tied to one version of Node.
// Its makers no longer test Node 20, so its version is pinned, and earshot's own tests run there.

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number)
const IS_BUILT_IN = major >= 26 || (major === 24 && minor >= 15)
const load = createRequire(packagePath("package.json"))

/** What to pass to `require` for that API. */
export function sqliteModule(): string {
  return IS_BUILT_IN ? "node:sqlite" : load.resolve("@photostructure/sqlite")
}

/** An open database, which prepares each statement once. */
export class SqliteFile {
  private readonly database: DatabaseSyncInstance
  private readonly statements = new Map<string, StatementSyncInstance>()

  constructor(path: string, options: Pick<DatabaseSyncOptions, "readOnly" | "timeout"> = {}) {
    const { DatabaseSync } = load(sqliteModule()) as typeof import("@photostructure/sqlite")
    this.database = new DatabaseSync(path, options)
  }

  get isInTransaction(): boolean {
    return this.database.isTransaction
  }

  all<Row>(sql: string, values: readonly unknown[] = []): Row[] {
    return this.prepared(sql).all(...values)
  }

  iterate<Row>(sql: string): Iterable<Row> {
    return this.prepared(sql).iterate()
  }

  /** Runs a script of any number of statements. */
  exec(sql: string): void {
    this.database.exec(sql)
  }

  close(): void {
    if (this.database.isOpen) this.database.close()
  }

  private prepared(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql)
    if (!statement) {
      statement = this.database.prepare(sql)
      this.statements.set(sql, statement)
    }
    return statement
  }
}
