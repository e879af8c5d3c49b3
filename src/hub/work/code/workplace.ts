import { existsSync } from "node:fs"
import { findRepository, type Repository, type TeamLocation } from "../../../shared/local/location.js"
import { locateInTeam, repositoryOfWorktree } from "../../../shared/local/repositories.js"
import { environmentFor } from "../../system/exec.js"
import { Git } from "../../system/git.js"
import type { Call } from "../../team/context.js"
import type { Teammate } from "../../team/teammate.js"
import { homeOf } from "../../team/workplaces.js"

// Where a task is worked on. What the hub knows comes before where a call says that it is from, which any `cd` changes.

/** The worktree in which the member works on a task. `claimedIn` is where it has worked on that task so far. */
export async function workplaceOf(
  call: Call,
  team: TeamLocation,
  member: Teammate,
  claimedIn: string | null,
): Promise<Repository | null> {
  const home = await homeOf(call, member)
  if (home !== null) return worktreeAround(team, home)
  const isHere = call.isLocal && member.id === call.speaker.id
  const calledFrom = isHere && call.place ? worktreeAround(team, call.place.worktree) : null
  if (claimedIn === null) return calledFrom
  // A member may make a worktree for its task. But once it works in one, it stays there.
  const claimed = worktreeAt(claimedIn)
  return calledFrom?.mainWorktree === claimedIn ? calledFrom : claimed
}

/** Null unless the folder is the top of a worktree. */
export function worktreeAt(folder: string): Repository | null {
  const repository = findRepository(folder)
  return repository?.worktree === folder && repository.gitDir !== folder ? repository : null
}

/** A submodule counts as part of the team's worktree around it. */
function worktreeAround(team: TeamLocation, folder: string): Repository | null {
  const found = existsSync(folder) ? locateInTeam(team, folder) : null
  return found && worktreeAt(found.worktree)
}

export function gitFor(team: TeamLocation, worktree: string, { turns }: Teammate): Git {
  const env = environmentFor({ searchPath: turns.launch?.searchPath ?? "" })
  return new Git(repositoryOfWorktree(team, worktree).root, env)
}
