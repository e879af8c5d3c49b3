import { existsSync, readFileSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import type { Environment } from "../../core/environment.js"
import { EarshotError, errorCode, orNull } from "../../core/errors.js"
import { findRepository, locateTeam, realPathOf, SETTINGS_FILE, type TeamLocation } from "./location.js"

// A folder that has accepted an invitation keeps its credentials where a team of its own would keep its state.

export interface GuestFile {
  url: string
  token: string
  /** The SHA-256 of the invitation's secret, by which a repeat of that invitation is recognized. */
  invitation: string
  /** The inode of the folder that the file was written into. A copy that came with a clone has another. */
  inode: number
}

export function guestFileIn(dir: string): string {
  return join(dir, "guest.json")
}

export function hasJoined({ dir }: TeamLocation): boolean {
  return existsSync(guestFileIn(dir))
}

/** Like `locateTeam`, but a folder that has accepted an invitation needs neither a repository nor settings. */
export function locateFolder(cwd: string, env: Environment): TeamLocation {
  if (env.EARSHOT_DIR) return locateTeam(cwd, env)
  const repository = findRepository(cwd)
  for (let root = realPathOf(resolve(cwd)); ; root = dirname(root)) {
    const location = { root, dir: join(root, ".earshot") }
    // The folder may have become a repository since it joined.
    if (hasJoined(location) && (!repository || wasWrittenIn(location.dir))) return location
    const isTop = repository ? root === repository.worktree : existsSync(join(root, SETTINGS_FILE))
    if (isTop || root === dirname(root)) return locateTeam(cwd, env)
  }
}

/** The folder at or above `cwd` that has accepted an invitation, if there is one. */
export function joinedFolder(cwd: string, env: Environment): TeamLocation | undefined {
  try {
    const location = locateFolder(cwd, env)
    return hasJoined(location) ? location : undefined
  } catch (cause) {
    if (errorCode(cause) === "no_team") return undefined
    throw cause
  }
}

export function readGuestFile(path: string): GuestFile | null {
  let file: Partial<GuestFile> | null = null
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats) return null
    // Another user could send our commands to a hub of theirs, from a shared folder above ours.
    if (stats.uid === (process.getuid?.() ?? 0)) file = JSON.parse(readFileSync(path, "utf8"))
  } catch (cause) {
    if (["ENOENT", "ENOTDIR"].includes(errorCode(cause))) return null
  }
  if (typeof file?.url === "string" && typeof file.token === "string") return file as GuestFile
  throw new EarshotError(
    "unauthorized",
    `the credentials in ${path} are damaged, or another user's.`,
    "Remove that file, and accept a new invitation.",
  )
}

function wasWrittenIn(dir: string): boolean {
  return orNull(() => readGuestFile(guestFileIn(dir))?.inode === statSync(dir).ino) ?? false
}
