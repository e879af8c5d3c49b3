import { existsSync, realpathSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { orNull } from "../../core/errors.js"
import { pointerFileIn } from "../../shared/local/link-files.js"
import { locateTeam, type TeamLocation } from "../../shared/local/location.js"

/** Identifies a state folder: unchanged by a move, and different for a copy. */
export function identityOf(dir: string): string | undefined {
  const stats = statSync(dir, { throwIfNoEntry: false })
  return stats && `${stats.dev} ${stats.ino}`
}

/**
 * Finds a team again after `mv`, `git init` or `earshot link`. A long-running program would otherwise start a second, empty team in the
 * old place.
 */
export function followMove(before: TeamLocation, identity: string | undefined): TeamLocation {
  if (existsSync(pointerFileIn(dirname(before.dir)))) return locateTeam(before.root, {})
  if (identity === undefined) return before
  // Node caches the working folder's path, so "." is resolved by the system.
  for (const folder of [before.root, ".", dirname(before.dir)]) {
    const now = orNull(() => locateTeam(realpathSync.native(folder), {}))
    if (now && orNull(() => identityOf(now.dir)) === identity) return now
  }
  return before
}
