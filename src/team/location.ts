import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import type { Environment } from "../core/environment.js"
import { EarshotError } from "../core/errors.js"
import type { Place } from "./session.schema.js"

export const SETTINGS_FILE = "earshot.yaml"

export interface TeamLocation {
  /** The top of the main worktree, which holds the settings. */
  root: string
  /** The state folder. */
  dir: string
}

export interface Repository {
  /** The top of the worktree that holds the folder asked about. */
  worktree: string
  mainWorktree: string
  gitDir: string
  commonDir: string
}

export function locateTeam(cwd: string, env: Environment): TeamLocation {
  const chosenDir = env.EARSHOT_DIR ? realPathOf(resolve(cwd, env.EARSHOT_DIR)) : undefined
  const repository = findRepository(cwd)
  if (repository) return { root: repository.mainWorktree, dir: chosenDir ?? join(repository.commonDir, "earshot") }
  const root = foldersUpFrom(cwd).find((folder) => existsSync(join(folder, SETTINGS_FILE)))
  if (root) return { root, dir: chosenDir ?? join(root, ".earshot") }
  if (chosenDir) return { root: realPathOf(cwd), dir: chosenDir }
  throw new EarshotError(
    "no_team",
    `there is no team here: ${cwd} is not in a git repository, and no folder above it has an ${SETTINGS_FILE}.`,
    "Go to a repository, or run earshot init to make this folder a team's.",
  )
}

/** Reads git's own files, because starting git would cost every command more than the rest of its work. */
export function findRepository(cwd: string): Repository | null {
  for (const worktree of foldersUpFrom(cwd)) {
    const gitDir = gitDirOf(worktree)
    if (!gitDir) continue
    const pointer = readIfThere(join(gitDir, "commondir"))
    if (!pointer) return { worktree, mainWorktree: worktree, gitDir, commonDir: gitDir }
    const commonDir = realPathOf(resolve(gitDir, pointer))
    return { worktree, mainWorktree: mainWorktreeOf(commonDir), gitDir, commonDir }
  }
  return null
}

export function placeOf(cwd: string): Place | undefined {
  const repository = findRepository(cwd)
  if (!repository) return undefined
  const branch = /^ref: refs\/heads\/(.{1,300})$/.exec(readIfThere(join(repository.gitDir, "HEAD")))?.[1] ?? null
  return { worktree: repository.worktree, branch }
}

/** The main worktree first, then the linked ones that still exist. Outside git, just the team's folder. */
export function worktreesOf(root: string): string[] {
  const commonDir = findRepository(root)?.commonDir
  const linked = commonDir && join(commonDir, "worktrees")
  const names = linked && existsSync(linked) ? readdirSync(linked).sort() : []
  const dotGits = names.map((name) => resolve(linked ?? "", name, readIfThere(join(linked ?? "", name, "gitdir"))))
  return [
    root,
    ...dotGits.filter((path) => basename(path) === ".git" && existsSync(path)).map((path) => realPathOf(dirname(path))),
  ]
}

function gitDirOf(folder: string): string | null {
  const dotGit = join(folder, ".git")
  const entry = statSync(dotGit, { throwIfNoEntry: false })
  if (!entry) return null
  const gitDir = entry.isDirectory() ? dotGit : resolve(folder, readIfThere(dotGit).replace(/^gitdir:\s*/, ""))
  return existsSync(join(gitDir, "HEAD")) ? realPathOf(gitDir) : null
}

function mainWorktreeOf(commonDir: string): string {
  if (basename(commonDir) === ".git") return dirname(commonDir)
  // A submodule names its worktree. A bare repository has none, so its own folder holds the settings.
  const named = /^\s*worktree\s*=\s*(.+?)\s*$/m.exec(readIfThere(join(commonDir, "config")))?.[1]
  return named ? resolve(commonDir, named) : commonDir
}

function foldersUpFrom(start: string): string[] {
  const folders = [realPathOf(resolve(start))]
  for (let folder = folders[0] as string; dirname(folder) !== folder; folder = dirname(folder))
    folders.push(dirname(folder))
  return folders
}

/** Also for a path that doesn't exist yet, so that it has the same name before and after. */
export function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path)
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path))
}

function readIfThere(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : ""
}
