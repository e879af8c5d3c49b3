import type { Endpoint } from "../../contract/transport.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { isHubAddress } from "../../core/invitation.js"
import { isNewer, thisRelease } from "../../core/package.js"
import { isRunning } from "../../core/processes.js"
import { quoted } from "../../core/text.js"
import { chosenDatabase, describeDatabase } from "../../shared/local/database-choice.js"
import { type HubFile, readHubFile } from "../../shared/local/hub-file.js"
import { guestFileIn, locateFolder, readGuestFile } from "../../shared/local/joined-folder.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { callerFolder } from "./caller-folder.js"
import { followMove, identityOf } from "./moved-team.js"
import { startHub } from "./start-hub.js"

export interface HubFinder {
  /** Null for a hub that was given by its address. */
  location: TeamLocation | null
  /** The folder that accepted an invitation to that hub, if one did. */
  joinedFrom?: TeamLocation
  /**
   * Returns where to send a request. `dead` is an endpoint that has just refused a connection. Returns null if no hub
   * runs and `mayStart` is false.
   */
  find(options: { dead: Endpoint | null; mayStart: boolean }): Promise<Endpoint | null>
}

export interface HubFinderOptions {
  url?: string
  token?: string
  cwd?: string
}

export function hubFinder({ url, token, cwd }: HubFinderOptions, env: Environment): HubFinder {
  const address = (url ?? env.EARSHOT_URL)?.replace(/^[\s,]+|[\s,]+$|\s*(,)\s*/g, "$1")
  const secret = (token ?? env.EARSHOT_TOKEN)?.trim()
  if (!address && !secret) return hubOfFolder(locateFolder(cwd ?? callerFolder(process.cwd(), env), env))
  if (!address || !secret) {
    const [given, missing] = address ? ["an address", "EARSHOT_TOKEN"] : ["a token", "EARSHOT_URL"]
    throw new EarshotError(
      "usage",
      `${given} is given for the hub, but ${missing} is not set.`,
      "earshot token create NAME prints both.",
    )
  }
  return remoteHub(address, secret)
}

/** The hub whose invitation the folder has accepted, or else the folder's own hub. */
export function hubOfFolder(location: TeamLocation): HubFinder {
  const path = guestFileIn(location.dir)
  let last = readGuestFile(path)
  if (!last) return localHub(location)
  return {
    location: null,
    joinedFrom: location,
    // The file is read each time, so that a long-running program picks up a renewed token.
    find(options) {
      last = readGuestFile(path) ?? last
      return remoteHub(last?.url ?? "", last?.token ?? "").find(options)
    },
  }
}

export function remoteHub(address: string, secret: string): HubFinder {
  if (!isHubAddress(address)) {
    throw new EarshotError("usage", `the hub's address, ${quoted(address)}, must start with http:// or https://.`)
  }
  if (!/^[!-~]+$/.test(secret))
    throw new EarshotError("unauthorized", "the token holds characters that no token has.", "Copy it again.")
  const endpoint = { url: address, token: secret }
  return { location: null, find: async () => endpoint }
}

/** Refuses a hub on another database than the chosen one, since it would take mail that nobody else finds. */
function onChosenDatabase(hub: HubFile | null): HubFile | null {
  const chosen = chosenDatabase(process.env)
  if (!hub || !chosen || describeDatabase(chosen) === describeDatabase(hub.database)) return hub
  if (!isRunning(hub.pid)) return null
  throw new EarshotError(
    "conflict",
    `this team's hub runs on ${describeDatabase(hub.database)}, but EARSHOT_DATABASE_URL names ${describeDatabase(chosen)}.`,
    "earshot stop ends that hub. To take the team along, run earshot export before, and earshot import after.",
  )
}

export function localHub(first: TeamLocation): HubFinder {
  let location = first
  let identity = identityOf(first.dir)
  let known: HubFile | null = null
  // Ignores a hub file that was copied along with a repository, or that is a dead or an older hub's.
  const current = (dead: Endpoint | null) => {
    const hub = onChosenDatabase(readHubFile(location.dir))
    return hub?.dir === location.dir && hub.token !== dead?.token && !isNewer(thisRelease(), hub) ? hub : null
  }
  return {
    get location() {
      return location
    },
    async find({ dead, mayStart }) {
      if (known && known.token !== dead?.token) return known
      if (!current(dead)) location = followMove(location, identity)
      known = current(dead)
      identity ??= identityOf(location.dir)
      if (known || !mayStart) return known
      await startHub(location, () => current(dead) !== null)
      identity = identityOf(location.dir)
      known = readHubFile(location.dir)
      return known
    },
  }
}
