import { existsSync } from "node:fs"
import { readdir } from "node:fs/promises"
import { join, relative } from "node:path"
import { gitDirOf, repositoryOfTeam, worktreeIdOf } from "../../../shared/local/location.js"
import type { Site } from "./checkout.js"

/** A submodule, or any other repository, that would be deleted with a worktree. */
export interface InnerRepository {
  /** From the top of the worktree. */
  name: string
  gitDir: string
  /** Null for a submodule that is not checked out. */
  worktree: string | null
  /** It is a linked worktree of a repository that is kept elsewhere. */
  isLinked: boolean
  /** The main worktree's own clone of it, if there is one. */
  twin: string | null
}

export async function innerRepositories(root: string, { path, state, gitDir }: Site): Promise<InnerRepository[]> {
  const checkouts = state === "linked" ? await foldersWith(".git", path, { goesOn: true }) : []
  const found = checkouts.flatMap((worktree): InnerRepository[] => {
    const own = worktree === path ? null : gitDirOf(worktree)
    const name = relative(path, worktree)
    const isLinked = worktreeIdOf(worktree) !== undefined
    return own ? [{ name, gitDir: own, worktree, isLinked, twin: gitDirOf(join(root, name)) }] : []
  })
  if (gitDir === null) return found

  // Each worktree has its own clones of the submodules, and they stay there after `git submodule deinit`.
  const commonDir = repositoryOfTeam(root)?.commonDir ?? root
  for (const module of await modulesIn(gitDir)) {
    if (found.some((one) => one.gitDir === module)) continue
    const twin = join(commonDir, relative(gitDir, module))
    const name = relative(join(gitDir, "modules"), module)
    found.push({ name, gitDir: module, worktree: null, isLinked: false, twin: existsSync(twin) ? twin : null })
  }
  return found
}

async function modulesIn(gitDir: string): Promise<string[]> {
  const folder = join(gitDir, "modules")
  const modules = existsSync(folder) ? await foldersWith("HEAD", folder, { goesOn: false }) : []
  return [...modules, ...(await Promise.all(modules.map(modulesIn))).flat()]
}

/** Links are not followed, as they are not when a folder is deleted. */
async function foldersWith(name: string, folder: string, { goesOn }: { goesOn: boolean }): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true })
  const found = entries.some((entry) => entry.name === name) ? [folder] : []
  if (found.length > 0 && !goesOn) return found
  for (const entry of entries)
    if (entry.isDirectory() && entry.name !== name)
      found.push(...(await foldersWith(name, join(folder, entry.name), { goesOn })))
  return found
}
