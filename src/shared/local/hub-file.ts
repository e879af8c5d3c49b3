import { readFileSync } from "node:fs"
import { join } from "node:path"
import type { Endpoint } from "../../contract/transport.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import type { Release } from "../../core/package.js"
import type { DatabaseChoice } from "./database-choice.js"

/** What a running hub writes into the state folder. Whoever can read this file counts as the local user. */
export interface HubFile extends Endpoint, Release {
  pid: number
  dir: string
  host: string
  socket: string
  /** Started by `earshot serve`, not on demand. */
  isForeground: boolean
  database: DatabaseChoice
}

export function hubFilePath(dir: string): string {
  return join(dir, "hub.json")
}

/** A hub that was killed leaves its file behind, so only a connection shows that one runs. */
export function readHubFile(dir: string): HubFile | null {
  try {
    return JSON.parse(readFileSync(hubFilePath(dir), "utf8"))
  } catch (cause) {
    if (errorCode(cause) !== "EACCES") return null
    throw new EarshotError(
      "forbidden",
      `the team's state in ${dir} belongs to another user.`,
      "Run earshot as that user, or use a token.",
    )
  }
}
