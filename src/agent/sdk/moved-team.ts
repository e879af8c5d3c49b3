import { existsSync, realpathSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { locateTeam, type TeamLocation } from "../../shared/local/location.js"

/** The same for a state folder wherever it is moved to, and different for a copy. */
export function identityOf(dir: string): string | undefined {
  const stats = statSync(dir, { throwIfNoEntry: false })
  return stats && `${stats.dev} ${stats.ino}`
}

/**
 * Where a team is now, for a program that has been running since before `mv` or `git init`. Without this it would start
 * a second, empty team in the old place.
 */
export function followMove(before: TeamLocation, identity: string | undefined): TeamLocation {
  if (identity === undefined) return before
  // Node remembers the working folder's first path, so the system is asked for its present one.
  for (const folder of [before.root, ".", dirname(before.dir)].filter((one) => existsSync(one))) {
    try {
      const now = locateTeam(realpathSync.native(folder), {})
      if (identityOf(now.dir) === identity) return now
    } catch {
      // No team is there.
    }
  }
  return before
}
