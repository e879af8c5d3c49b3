import { existsSync } from "node:fs"
import { basename, join, sep } from "node:path"
import { gitDirOf, linkedWorktrees, placeOf, repositoryOfTeam, worktreeIdOf } from "../../../shared/local/location.js"
import type { Intent } from "./records.js"

/** Where a worktree is now, and what git knows of it. */
export interface Site {
  path: string
  /**
   * `moved`: it or its repository was moved, and git can't use it until `git worktree repair`.
   * `foreign`: the folder is there, but is no worktree of this repository.
   */
  state: "linked" | "moved" | "foreign" | "gone"
  /** git's own folder for it, with its HEAD and its submodules' repositories. It outlasts the worktree's folder. */
  gitDir: string | null
}

/** `folder` is where the settings put new worktrees, which finds one that was moved along with a folder above. */
export function siteOf(root: string, { name, path }: Intent, folder?: string): Site {
  const commonDir = repositoryOfTeam(root)?.commonDir
  const known = (commonDir ? linkedWorktrees(commonDir) : []).map((one) => ({
    ...one,
    id: basename(one.gitDir),
    isLinked: gitDirOf(one.path) === one.gitDir,
  }))
  const at = (place: string): Site => {
    const linked = known.find((one) => one.isLinked && one.path === place)
    if (linked) return { path: place, state: "linked", gitDir: linked.gitDir }
    const id = worktreeIdOf(place)
    const broken = known.filter((one) => !one.isLinked)
    const gitDir = (broken.find((one) => one.path === place) ?? broken.find((one) => one.id === (id ?? name)))?.gitDir
    // In a copy of the repository, the folder still belongs to the original.
    const isMoved = id !== undefined && gitDir !== undefined && (gitDirOf(place) ?? gitDir) === gitDir
    // Outside the team's folder, another repository's checkout is not ours to delete, even by force.
    const isOthers = gitDirOf(place) !== null && !place.startsWith(root + sep)
    const state = isMoved ? "moved" : existsSync(place) && !isOthers ? "foreign" : "gone"
    return { path: place, state, gitDir: gitDir ?? null }
  }

  const recorded = at(path)
  if (recorded.state !== "gone") return recorded
  const moved = known.find((one) => one.isLinked && one.id === name && placeOf(one.path)?.branch === name)
  if (moved) return at(moved.path)
  const usual = folder === undefined ? undefined : at(join(folder, name))
  return usual?.state === "moved" || (usual?.state === "linked" && basename(usual.gitDir ?? "") === name)
    ? usual
    : recorded
}

export function repairAdvice({ path }: Site): string {
  return `Run git worktree repair ${path} in the repository`
}
