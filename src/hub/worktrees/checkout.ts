import { existsSync } from "node:fs"
import { basename, join, sep } from "node:path"
import {
  gitDirOf,
  linkedWorktrees,
  placeOf,
  repositoryOfTeam,
  type TeamLocation,
  worktreeIdOf,
} from "../../shared/local/location.js"
import { environmentFor } from "../system/exec.js"
import { WorktreeGit } from "./git.js"
import type { WorktreeSpec } from "./records.js"

/** Where a worktree is now, and what git knows of it. */
interface Location {
  path: string
  /**
   * `moved`: the worktree or its repository was moved, and git can't use it until `git worktree repair`.
   * `foreign`: the folder is there, but is no worktree of this repository.
   */
  state: "linked" | "moved" | "foreign" | "gone"
  /** `.git/worktrees/ID`, which has the worktree's HEAD and its submodules' repositories, and outlasts its folder. */
  gitDir: string | null
}

/** A recorded worktree as it is on disk now, with what is needed to work on it. */
export interface Checkout extends Location {
  spec: WorktreeSpec
  team: TeamLocation
  git: WorktreeGit
}

/** `folder` is where the settings put new worktrees. It finds a worktree that has moved with a folder above it. */
export function inspectCheckout(team: TeamLocation, spec: WorktreeSpec, folder?: string): Checkout {
  return { ...locate(spec, folder), spec, team, git: new WorktreeGit(spec.repository, environmentFor(spec)) }
}

function locate({ name, path, branch, repository: root }: WorktreeSpec, folder?: string): Location {
  const commonDir = repositoryOfTeam(root)?.commonDir
  const registered = (commonDir ? linkedWorktrees(commonDir) : []).map((one) => ({
    ...one,
    id: basename(one.gitDir),
    isLinked: gitDirOf(one.path) === one.gitDir,
  }))
  const at = (candidate: string): Location => {
    const linked = registered.find((one) => one.isLinked && one.path === candidate)
    if (linked) return { path: candidate, state: "linked", gitDir: linked.gitDir }
    const id = worktreeIdOf(candidate)
    const broken = registered.filter((one) => !one.isLinked)
    const gitDir = (broken.find((one) => one.path === candidate) ?? broken.find((one) => one.id === (id ?? name)))
      ?.gitDir
    // In a copy of the repository, the folder still belongs to the original.
    const isMoved = id !== undefined && gitDir !== undefined && (gitDirOf(candidate) ?? gitDir) === gitDir
    // Outside the team's folder, another repository's checkout counts as gone, so that not even --force deletes it.
    const isOtherRepository = gitDirOf(candidate) !== null && !candidate.startsWith(root + sep)
    const state = isMoved ? "moved" : existsSync(candidate) && !isOtherRepository ? "foreign" : "gone"
    return { path: candidate, state, gitDir: gitDir ?? null }
  }

  const recorded = at(path)
  if (recorded.state !== "gone") return recorded
  const moved = registered.find((one) => one.isLinked && one.id === name && placeOf(one.path)?.branch === branch)
  if (moved) return at(moved.path)
  const inFolder = folder === undefined ? undefined : at(join(folder, name))
  const isThere =
    inFolder?.state === "moved" || (inFolder?.state === "linked" && basename(inFolder.gitDir ?? "") === name)
  return isThere ? inFolder : recorded
}

export function repairAdvice({ path }: Checkout): string {
  return `Run git worktree repair ${path} in the repository`
}
