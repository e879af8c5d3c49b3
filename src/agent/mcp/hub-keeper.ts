import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import { isRunning } from "../../core/processes.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { localHub } from "../sdk/hub-finder.js"

const CHECK_EVERY = 5 * SECOND

/**
 * Waits a while, and starts the hub again if it was killed, since a stalled agent runs no hook that would. A hub that
 * was stopped, or had nothing to do, has removed its file.
 */
export async function restartKilledHub(location: TeamLocation, signal: AbortSignal): Promise<void> {
  await delay(CHECK_EVERY, undefined, { signal })
  const hub = readHubFile(location.dir)
  if (hub && !isRunning(hub.pid)) await localHub(location).find({ dead: hub, mayStart: true })
}
