import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../core/duration.js"
import { codeOf, EarshotError } from "../core/errors.js"
import { isRunning } from "../core/processes.js"
import { readHubFile } from "../sdk/hub-file.js"
import { sandboxed } from "../sdk/sandbox.js"
import { socketTransport } from "../sdk/socket-transport.js"
import type { TeamLocation } from "../team/location.js"
import type { Invocation } from "./invocation.js"

const LONGEST_STOP = 20 * SECOND
const request = { method: "POST", path: "/v1/stop" } as const

/** False if none ran. */
export function stopHub({ finder, link }: Invocation): Promise<boolean> {
  return finder.location
    ? stopOwnHub(finder.location)
    : link.exchange(
        () => request,
        () => true,
      )
}

/** Returns once the hub has exited. */
export async function stopOwnHub({ dir }: TeamLocation): Promise<boolean> {
  const hub = readHubFile(dir)
  if (hub?.dir !== dir) return false
  const giveUpAt = Date.now() + LONGEST_STOP
  try {
    await socketTransport(hub, { ...request, signal: AbortSignal.timeout(LONGEST_STOP) })
  } catch (cause) {
    if (["ECONNREFUSED", "ENOENT"].includes(codeOf(cause))) return false
    if (codeOf(cause) === "EPERM") throw sandboxed()
  }
  while (isRunning(hub.pid)) {
    if (Date.now() > giveUpAt) {
      throw new EarshotError(
        "hub_unreachable",
        `the hub (process ${hub.pid}) doesn't stop.`,
        "End that process. Nothing that it stored is lost.",
      )
    }
    await delay(10)
  }
  return true
}
