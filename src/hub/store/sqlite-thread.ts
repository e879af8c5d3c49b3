import { createRequire } from "node:module"
import { Worker } from "node:worker_threads"
import { packagePath } from "../../core/package.js"
import { explainSqliteError } from "./sqlite-file.js"

// SQLite's calls block the event loop. A hub that answers no probe for long is taken for dead, so long work must either
// run on another thread or give the event loop a turn now and then.

const LONGEST_HOLD = 200

const RUN_SCRIPT = `
  const { parentPort, workerData: { driver, path, sql } } = require("node:worker_threads")
  let file
  try {
    file = new (require(driver))(path)
    file.exec("pragma synchronous = full; pragma fullfsync = on; " + sql)
  } catch ({ code, message }) {
    parentPort.postMessage({ code, message })
  } finally {
    file?.close()
  }`

/** For statements that may take minutes. They get a connection of their own, so the caller must hold its writer back. */
export function runOnThread(path: string, sql: string): Promise<void> {
  const driver = createRequire(packagePath("package.json")).resolve("better-sqlite3")
  return new Promise((resolve, reject) => {
    let fault: unknown
    new Worker(RUN_SCRIPT, { eval: true, execArgv: [], workerData: { driver, path, sql } })
      .on("message", ({ code, message }) => {
        fault = explainSqliteError(Object.assign(new Error(message), { code }), path)
      })
      .on("error", reject)
      .on("exit", () => (fault ? reject(fault) : resolve()))
  })
}

let heldSince: number | null = null

/** For after each statement. Gives a promise to wait for if statements have held the event loop for too long. */
export function yieldIfOverdue(): Promise<void> | undefined {
  if (heldSince !== null) return performance.now() - heldSince > LONGEST_HOLD ? new Promise(setImmediate) : undefined
  heldSince = performance.now()
  setImmediate(() => {
    heldSince = null
  })
  return undefined
}
