import { existsSync } from "node:fs"
import { readdir } from "node:fs/promises"
import { join, relative } from "node:path"
import { gitDirOf, repositoryOfTeam, worktreeIdOf } from "../../shared/local/location.js"
import type { Checkout } from "./checkout.js"

/** A submodule, or any other repository, that would be deleted with a worktree. */
export interface NestedRepository {
  /** The path from the top of the worktree. */
  name: string
  gitDir: string
  /** Null for a submodule that is not checked out. */
  worktree: string | null
  /** Whether this is a linked worktree of a repository that lives elsewhere. */
  isLinked: boolean
  /** The git directory of the main worktree's clone of the same repository, if there is one. */
  mainClone: string | null
}

export async function findNestedRepositories({ spec, path, state, gitDir }: Checkout): Promise<NestedRepository[]> {
  const checkouts = state === "linked" ? await foldersWith(".git", path, { nested: true }) : []
  const found = checkouts.flatMap((worktree): NestedRepository[] => {
    const own = worktree === path ? null : gitDirOf(worktree)
    const name = relative(path, worktree)
    const isLinked = worktreeIdOf(worktree) !== undefined
    return own ? [{ name, gitDir: own, worktree, isLinked, mainClone: gitDirOf(join(spec.repository, name)) }] : []
  })
  if (gitDir === null) return found

  // Each worktree has its own clones of the submodules, which stay in its git directory after `git submodule deinit`.
  const commonDir = repositoryOfTeam(spec.repository)?.commonDir ?? spec.repository
  for (const module of await submoduleGitDirs(gitDir)) {
    if (found.some((one) => one.gitDir === module)) continue
    const clone = join(commonDir, relative(gitDir, module))
    const name = relative(join(gitDir, "modules"), module)
    found.push({ name, gitDir: module, worktree: null, isLinked: false, mainClone: existsSync(clone) ? clone : null })
  }
  return found
}

async function submoduleGitDirs(gitDir: string): Promise<string[]> {
  const folder = join(gitDir, "modules")
  const modules = existsSync(folder) ? await foldersWith("HEAD", folder, { nested: false }) : []
  return [...modules, ...(await Promise.all(modules.map(submoduleGitDirs))).flat()]
}

/** The folders that have an entry called `name`. Symlinks are not followed, since deleting doesn't follow them. */
async function foldersWith(name: string, folder: string, { nested }: { nested: boolean }): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true })
  const found = entries.some((entry) => entry.name === name) ? [folder] : []
  if (found.length > 0 && !nested) return found
  for (const entry of entries)
    if (entry.isDirectory() && entry.name !== name)
      found.push(...(await foldersWith(name, join(folder, entry.name), { nested })))
  return found
}
