import { Worker } from "node:worker_threads"
import { sqliteModule } from "../../core/sqlite.js"
import { explainSqliteError } from "./sqlite-file.js"

// SQLite's calls block the event loop. A hub that answers no probe for long is taken for dead, so long work must either
// run on another thread or give the event loop a turn now and then.

const MAX_BLOCKING_TIME = 200

const RUN_SCRIPT = `
  const { parentPort, workerData: { driver, path, sql } } = require("node:worker_threads")
  let file
  try {
    file = new (require(driver).DatabaseSync)(path, { timeout: 5000 })
    file.exec("pragma synchronous = full; pragma fullfsync = on; " + sql)
  } catch ({ errcode, message }) {
    parentPort.postMessage({ errcode, message })
  } finally {
    file?.close()
  }`

/** For statements that may take minutes. They get a connection of their own, so the caller must hold its writer back. */
export function runOnThread(path: string, sql: string): Promise<void> {
  const driver = sqliteModule()
  return new Promise((resolve, reject) => {
    let error: unknown
    new Worker(RUN_SCRIPT, { eval: true, execArgv: [], workerData: { driver, path, sql } })
      .on("message", ({ errcode, message }) => {
        error = explainSqliteError(Object.assign(new Error(message), { errcode }), path)
      })
      .on("error", reject)
      .on("exit", () => (error ? reject(error) : resolve()))
  })
}

let blockingSince: number | null = null

/** Call this after each statement. If statements have blocked the event loop for too long, it gives a promise to await. */
export function yieldIfOverdue(): Promise<void> | undefined {
  if (blockingSince !== null)
    return performance.now() - blockingSince > MAX_BLOCKING_TIME ? new Promise(setImmediate) : undefined
  blockingSince = performance.now()
  setImmediate(() => {
    blockingSince = null
  })
  return undefined
}
