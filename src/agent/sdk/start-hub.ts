import { spawn } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join, parse } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { formatDuration, SECOND } from "../../core/duration.js"
import { EarshotError, errorCode, type Failure, fromFailure } from "../../core/errors.js"
import { explainFileError } from "../../core/file-errors.js"
import { nodePath } from "../../core/node-path.js"
import { packagePath } from "../../core/package.js"
import { isRunning } from "../../core/processes.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { withRememberedProxy } from "../../shared/proxy/remembered-proxy.js"
import { isInSandbox, sandboxError } from "./sandbox.js"

const START_TIMEOUT = 30 * SECOND

/**
 * Starts the team's hub, or waits for another command that is doing so. The hub's own lock ensures that only one runs.
 * The marker file only keeps twenty racing commands from starting twenty processes.
 */
export async function startHub({ root, dir }: TeamLocation, hasStarted: () => boolean): Promise<void> {
  if (!existsSync(root)) throw new EarshotError("no_team", `the team's folder, ${root}, is gone.`)
  if (isInSandbox(process.env)) throw sandboxError()
  const marker = join(dir, "starting")
  while (!hasStarted()) {
    if (!claim(dir, marker)) {
      await delay(20)
      continue
    }
    try {
      return hasStarted() ? undefined : await spawnHub(root, dir)
    } finally {
      rmSync(marker, { force: true })
    }
  }
}

function claim(dir: string, marker: string): boolean {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 })
    writeFileSync(marker, String(process.pid), { flag: "wx", mode: 0o600 })
    return true
  } catch (cause) {
    if (errorCode(cause) === "ENOSPC") rmSync(marker, { force: true })
    if (errorCode(cause) !== "EEXIST" || !statSync(dir).isDirectory()) throw explainFileError(cause, dir)
    if (isAbandoned(marker)) rmSync(marker, { force: true })
    return false
  }
}

function isAbandoned(marker: string): boolean {
  try {
    const pid = Number(readFileSync(marker, "utf8"))
    const age = Math.abs(Date.now() - statSync(marker).mtimeMs)
    return pid ? !isRunning(pid) || age > START_TIMEOUT : age > SECOND
  } catch {
    return false
  }
}

/** The hub writes one line, once it listens or has failed. */
function spawnHub(root: string, dir: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const hub = spawn(nodePath(), [packagePath("dist", "hub.cjs"), root, dir], {
      // The hub must not keep its starter's folder in use.
      cwd: parse(dir).root,
      env: withRememberedProxy(dir, process.env),
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
      windowsHide: true,
    })
    const detach = () => {
      clearTimeout(timer)
      hub.stdout.destroy()
      hub.unref()
    }
    // A slow hub is left running, since it may be migrating a large database.
    const timer = setTimeout(() => {
      detach()
      const message = `the hub (process ${hub.pid}) is still starting after ${formatDuration(START_TIMEOUT)}.`
      reject(new EarshotError("hub_unreachable", message, "Try again in a moment. If it stays so, end that process."))
    }, START_TIMEOUT).unref()
    let report = ""
    hub.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      report += chunk
      if (!report.endsWith("\n")) return
      detach()
      const outcome: Failure | { ready: true } = JSON.parse(report)
      return "error" in outcome ? reject(fromFailure(outcome)) : resolve()
    })
    hub.on("error", reject).on("close", (status, signal) => {
      const message = `the hub ended while it was starting (${signal ?? `status ${status}`}).`
      reject(new EarshotError("hub_unreachable", message, "Run earshot serve to see why."))
    })
  })
}
