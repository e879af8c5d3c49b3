import { rmSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../../core/duration.js"
import { EarshotError } from "../../../core/errors.js"
import { isNewer, thisRelease } from "../../../core/package.js"
import { isWindows } from "../../../core/system/platform.js"
import { type HubFile, hubFilePath, readHubFile } from "../../../shared/local/hub-file.js"
import { socketTransport } from "../../../shared/local/socket-transport.js"
import { proxyFetch } from "../../../shared/proxy/proxy-fetch.js"
import { tryLockFile } from "../../store/sqlite-file.js"
import type { StateFolder } from "./state-folder.js"

const TAKEOVER_TIMEOUT = 12 * SECOND

export type Takeover = { lock: { release(): void }; predecessor: HubFile | null } | { incumbent: HubFile }

/**
 * Becomes the team's one hub, or finds that another is. A hub makes way for a newer version, and one that was started on
 * demand makes way for `earshot serve`.
 */
export async function claimTeam(folder: StateFolder, isForeground: boolean): Promise<Takeover> {
  let predecessor: HubFile | null = null
  for (const giveUpAt = performance.now() + TAKEOVER_TIMEOUT; performance.now() < giveUpAt; await delay(25)) {
    const lock = tryLockFile(folder.lock)
    const hub = readHubFile(folder.dir)
    if (lock) {
      // Clears up after a killed hub. A copy of the folder names the original's socket, which must be left alone.
      if (hub?.dir === folder.dir && !isWindows()) rmSync(hub.socket, { force: true })
      rmSync(hubFilePath(folder.dir), { force: true })
      return { lock, predecessor }
    }
    if (!hub) continue
    if (hub.dir !== folder.dir || !(await answers(hub, "GET", "/healthz"))) {
      // Any request makes a hub notice that its repository was moved, and exit, or put back a socket that was removed.
      await proxyFetch(`${hub.url}/healthz`, { signal: AbortSignal.timeout(SECOND) }).catch(() => {})
    } else {
      const outranks =
        isNewer(thisRelease(), hub) || (isForeground && !hub.isForeground && !isNewer(hub, thisRelease()))
      if (!outranks) return { incumbent: hub }
      predecessor = hub
      await answers(hub, "POST", "/v1/stop")
    }
  }
  const pid = readHubFile(folder.dir)?.pid
  throw new EarshotError(
    "conflict",
    `another hub${pid ? ` (process ${pid})` : ""} holds ${folder.lock}, but doesn't answer.`,
    "It may still be starting. If not, run earshot stop, or end that process. Nothing that it stored is lost.",
  )
}

function answers(hub: HubFile, method: "GET" | "POST", path: string): Promise<boolean> {
  return socketTransport(hub, { method, path, signal: AbortSignal.timeout(2 * SECOND) }).then(
    ({ status }) => status === 200,
    () => false,
  )
}
