import { basename } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { findRepository, type TeamLocation } from "../../shared/local/location.js"
import type { Context } from "./context.js"

export function requireRepository({ root, dir }: Pick<Context, "root" | "dir">): TeamLocation {
  if (root !== null && dir !== null) return { root, dir }
  throw new EarshotError(
    "no_team",
    "this needs the team's repository, and this hub was started elsewhere.",
    "Use a hub that was started in the repository.",
  )
}

/** The name of the linked repository that a worktree belongs to, which is its folder's. Null for the team's own. */
export function linkedRepositoryOf({ root }: Context, worktree: string): string | null {
  const main = findRepository(worktree)?.mainWorktree
  return main === undefined || main === root ? null : basename(main)
}
