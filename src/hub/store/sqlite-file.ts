import { closeSync, openSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname } from "node:path"
import Sqlite from "better-sqlite3"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { diskFull } from "../../core/file-errors.js"
import { packagePath } from "../../core/package.js"

export function openSqliteFile(path: string, options?: Sqlite.Options): Sqlite.Database {
  try {
    // SQLite would make the file readable by everyone, and it gives its journal files the same mode.
    closeSync(openSync(path, "wx", 0o600))
  } catch (cause) {
    if (errorCode(cause) !== "EEXIST") throw explainSqliteError(cause, path)
  }
  try {
    return new Sqlite(path, options)
  } catch (cause) {
    throw isUnbuilt(cause) ? unbuiltModule() : explainSqliteError(cause, path)
  }
}

/** Takes a lock that the system gives up when this process ends, however it ends. Null if another process has it. */
export function tryLockFile(path: string): { release(): void } | null {
  const file = openSqliteFile(path, { timeout: 0 })
  try {
    file.pragma("journal_mode = memory")
    file.exec("begin immediate")
    return { release: () => file.close() }
  } catch (cause) {
    file.close()
    if (errorCode(cause).startsWith("SQLITE_BUSY")) return null
    throw explainSqliteError(cause, path)
  }
}

export function explainSqliteError(cause: unknown, path: string): unknown {
  const code = errorCode(cause)
  if (/^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)/.test(code)) return diskFull(dirname(path))
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return new EarshotError(
      "database_damaged",
      `the database ${path} is damaged (${errorMessage(cause)}). It was left as it is.`,
      "Run earshot stop. Then put back a backup, try sqlite3's .recover on a copy, or move the file away to start afresh.",
    )
  }
  if (/^(SQLITE_(IOERR|CANTOPEN|READONLY|BUSY|PERM)|EACCES|EROFS)/.test(code)) {
    return new EarshotError(
      "database_unavailable",
      `the database ${path} can't be written (${errorMessage(cause)}).`,
      "Check the disk, the file's owner, and that no other program has it locked.",
    )
  }
  return cause
}

function isUnbuilt(cause: unknown): boolean {
  return errorCode(cause) === "ERR_DLOPEN_FAILED" || errorMessage(cause).includes("bindings file")
}

// Not `npm rebuild`, which skips the script for the same reason as the install did, and reports success.
function unbuiltModule(): EarshotError {
  const module = dirname(createRequire(packagePath("package.json")).resolve("better-sqlite3/package.json"))
  return new EarshotError(
    "not_installed",
    `the SQLite module is not built for Node ${process.versions.node}. npm may have skipped install scripts.`,
    `Build it: cd ${JSON.stringify(module)} && npm run install`,
  )
}
