import { existsSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { hubTimeout } from "../../agent/sdk/hub-timeout.js"
import { sandboxError } from "../../agent/sdk/sandbox.js"
import type { HttpRequest } from "../../contract/transport.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import { isRunning, processInfo } from "../../core/processes.js"
import { SQLITE } from "../../shared/local/database-choice.js"
import { type HubFile, hubFilePath, readHubFile } from "../../shared/local/hub-file.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { socketTransport } from "../../shared/local/socket-transport.js"
import { proxyFetch } from "../../shared/proxy/proxy-fetch.js"
import type { Invocation } from "../helpers/invocation.js"

/** How many times to wait for a busy hub to exit: a minute in all, by default. */
const MAX_ROUNDS = 10
const HEALTH = { method: "GET", path: "/healthz" } as const
const STOP = { method: "POST", path: "/v1/stop" } as const

/** Returns false if no hub was running. */
export function stopHub({ finder, connection }: Invocation): Promise<boolean> {
  return finder.location ? stopOwnHub(finder.location) : connection.request(() => STOP).then(() => true)
}

/** Returns once the hub has exited. A hub that has stopped answering is killed, which loses nothing that it stored. */
export async function stopOwnHub({ dir }: TeamLocation): Promise<boolean> {
  const hub = readHubFile(dir)
  if (!hub) return false
  const limit = hubTimeout(process.env)
  const outcome = await (hub.dir === dir ? askToStop : probeMovedHub)(hub, limit / 4)
  if (outcome === "absent") return false
  if (outcome === "silent") {
    // A suspended process sees the first signal only after the second.
    signalHub(hub, "SIGTERM")
    signalHub(hub, "SIGCONT")
  }
  for (let round = 1; !(await hasExited(hub, limit / 2)); round++) {
    // On SQLite, a hub that still answers is finishing its work. On PostgreSQL it may be waiting for a frozen server.
    const isBusy =
      hub.database === SQLITE && round < MAX_ROUNDS && (await trySend(hub, HEALTH, limit / 6)) === "answered"
    if (isBusy) continue
    signalHub(hub, "SIGKILL")
    if (await hasExited(hub, limit / 4)) break
    throw new EarshotError(
      "hub_unreachable",
      `the hub (process ${hub.pid}) doesn't stop.`,
      "End that process. Nothing that it stored is lost.",
    )
  }
  return true
}

type Outcome = "answered" | "silent" | "absent"

async function askToStop(hub: HubFile, limit: number): Promise<Outcome> {
  const outcome = await trySend(hub, STOP, limit)
  // The system may have cleaned its socket away, which a request over TCP makes it put back.
  const mayLackSocket = outcome === "absent" && isRunning(hub.pid)
  return mayLackSocket && (await knock(hub, limit)) === "answered" ? trySend(hub, STOP, limit) : outcome
}

async function trySend(hub: HubFile, request: HttpRequest, limit: number): Promise<Outcome> {
  try {
    await socketTransport(hub, { ...request, signal: AbortSignal.timeout(Math.ceil(limit)) })
    return "answered"
  } catch (cause) {
    if (errorCode(cause) === "EPERM") throw sandboxError()
    return ["ECONNREFUSED", "ENOENT"].includes(errorCode(cause)) ? "absent" : "silent"
  }
}

/**
 * For a hub file that names another folder. If the repository was moved, its hub exits at any request. If the
 * repository was copied, the hub is the original's, and is left alone.
 */
async function probeMovedHub(hub: HubFile, limit: number): Promise<Outcome> {
  if (existsSync(hubFilePath(hub.dir)) || !isRunning(hub.pid)) return "absent"
  return knock(hub, limit)
}

function knock(hub: HubFile, limit: number): Promise<Outcome> {
  const signal = AbortSignal.timeout(Math.ceil(limit))
  return proxyFetch(hub.url + HEALTH.path, { signal }).then(
    () => "answered",
    () => (signal.aborted ? "silent" : "absent"),
  )
}

async function hasExited({ pid }: HubFile, limit: number): Promise<boolean> {
  for (const giveUpAt = performance.now() + limit; isRunning(pid); await delay(10))
    if (performance.now() > giveUpAt) return false
  return true
}

/**
 * Checks the command line first: in another container that shares the folder, the pid may be an unrelated process's.
 */
function signalHub({ pid }: HubFile, signal: NodeJS.Signals): void {
  const commandLine = processInfo(pid)?.argv.join(" ") ?? ""
  if (!/hub\.cjs |earshot\S* serve/.test(commandLine)) return
  try {
    process.kill(pid, signal)
  } catch {
    // The hub has just exited, or is another user's. The wait for its exit tells which.
  }
}
