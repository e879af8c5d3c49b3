import { closeSync, openSync } from "node:fs"
import { dirname } from "node:path"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { diskFull } from "../../core/file-errors.js"
import { SqliteFile } from "../../core/sqlite.js"

// SQLite's result codes. The low byte of an extended code is its primary one.
const [PERM, BUSY, READONLY, IOERR, CORRUPT, FULL, CANTOPEN, NOTADB] = [3, 5, 8, 10, 11, 13, 14, 26]
const IOERR_SHMSIZE = 4874

const extendedCode = (cause: unknown) => (cause as { errcode?: number } | null)?.errcode ?? 0
const isOneOf = (cause: unknown, ...codes: number[]) => codes.includes(extendedCode(cause) & 0xff)

/** `timeout` is how long a statement waits for another program's lock. */
export function openSqliteFile(path: string, { timeout = 5000 } = {}): SqliteFile {
  try {
    // SQLite would make the file readable by everyone, and it gives its journal files the same mode.
    closeSync(openSync(path, "wx", 0o600))
  } catch (cause) {
    if (errorCode(cause) !== "EEXIST") throw explainSqliteError(cause, path)
  }
  try {
    return new SqliteFile(path, { timeout })
  } catch (cause) {
    throw explainSqliteError(cause, path)
  }
}

/** Takes a lock that the system gives up when this process ends, however it ends. Null if another process has it. */
export function tryLockFile(path: string): { release(): void } | null {
  const file = openSqliteFile(path, { timeout: 0 })
  try {
    file.exec("pragma journal_mode = memory; begin immediate")
    return { release: () => file.close() }
  } catch (cause) {
    file.close()
    if (isOneOf(cause, BUSY)) return null
    throw explainSqliteError(cause, path)
  }
}

export function explainSqliteError(cause: unknown, path: string): unknown {
  const code = errorCode(cause)
  const isFull = isOneOf(cause, FULL) || extendedCode(cause) === IOERR_SHMSIZE
  if (isFull || /^(ENOSPC|EDQUOT)/.test(code)) return diskFull(dirname(path))
  if (isOneOf(cause, CORRUPT, NOTADB)) {
    return new EarshotError(
      "database_damaged",
      `the database ${path} is damaged (${errorMessage(cause)}). It was left as it is.`,
      "Run earshot stop. Then put back a backup, try sqlite3's .recover on a copy, or move the file away to start afresh.",
    )
  }
  if (isOneOf(cause, IOERR, CANTOPEN, READONLY, BUSY, PERM) || /^(EACCES|EROFS)/.test(code)) {
    return new EarshotError(
      "database_unavailable",
      `the database ${path} can't be written (${errorMessage(cause)}).`,
      "Check the disk, the file's owner, and that no other program has it locked.",
    )
  }
  return cause
}
