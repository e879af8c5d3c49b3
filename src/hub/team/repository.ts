import { EarshotError } from "../../core/errors.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { isLinkedToAny, repositoryOfWorktree } from "../../shared/local/repositories.js"
import type { Context } from "./context.js"

type Folders = Pick<Context, "root" | "dir">

export function requireRepository({ root, dir }: Folders): TeamLocation {
  if (root !== null && dir !== null) return { root, dir }
  throw new EarshotError(
    "no_team",
    "this needs the team's repository, and this hub was started elsewhere.",
    "Use a hub that was started in the repository.",
  )
}

/** The team's location if it has more than one repository, and otherwise null. */
export function teamWithLinks({ root, dir }: Folders): TeamLocation | null {
  return root !== null && dir !== null && isLinkedToAny({ dir }) ? { root, dir } : null
}

/** The name of the linked repository that a worktree belongs to. Null for the team's own. */
export function linkedRepositoryOf(context: Folders, worktree: string): string | null {
  const team = teamWithLinks(context)
  const repository = team && repositoryOfWorktree(team, worktree)
  return repository?.isLinked ? repository.name : null
}

/** What a listing calls a worktree's repository. Null in a team that has only one, where listings name none. */
export function repositoryLabel(context: Folders, worktree: string): string | null {
  const team = teamWithLinks(context)
  return team && repositoryOfWorktree(team, worktree).name
}
