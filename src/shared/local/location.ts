import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import type { Place } from "../../contract/session.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { folderStateOf, hasOwnFolderState, holdsTeam, moveIntoRepository, wasMovedFrom } from "./folder-state.js"
import { readLinks, readPointer } from "./link-files.js"

export const SETTINGS_FILE = "earshot.yaml"

export interface TeamLocation {
  /** The top of the main worktree, which holds the settings. */
  root: string
  /** The state folder. */
  dir: string
  /** The main worktree of the linked repository from which the team was found, if it was found from one. */
  linkedRoot?: string
}

export interface Repository {
  /** The top of the worktree that holds the folder asked about. */
  worktree: string
  mainWorktree: string
  gitDir: string
  commonDir: string
  isBare: boolean
}

/** With `followsLink` false, a linked repository gives the team that it would have by itself. */
export function locateTeam(cwd: string, env: Environment, followsLink = true): TeamLocation {
  const chosenDir = env.EARSHOT_DIR ? realPathOf(resolve(cwd, env.EARSHOT_DIR)) : undefined
  const repository = findRepository(cwd)
  const folders = foldersUpFrom(cwd)
  const older = repository && olderTeamIn(repository.worktree, folders)
  if (repository && !older) {
    const linked = followsLink && linkedTeamOf(repository, chosenDir)
    return linked || { root: repository.mainWorktree, dir: stateFolderOf(repository, chosenDir) }
  }
  const root = older ?? folders.find((folder) => existsSync(join(folder, SETTINGS_FILE)))
  if (chosenDir) return { root: root ?? realPathOf(cwd), dir: chosenDir }
  if (!root || !holdsTeam(folderStateOf(root))) refuseLostWorktree(folders)
  if (root) return { root, dir: folderStateOf(root) }
  throw new EarshotError(
    "no_team",
    `there is no team here: ${cwd} is not in a git repository, and no folder above it has an ${SETTINGS_FILE}.`,
    "Go to a repository, or run earshot init to make this folder a team's.",
  )
}

/** Refuses a link that the team doesn't confirm, since going on would start a second, empty team. */
function linkedTeamOf({ commonDir, mainWorktree }: Repository, chosenDir: string | undefined): TeamLocation | null {
  const pointer = readPointer(commonDir)
  if (!pointer) return null
  const root = resolve(commonDir, String(pointer.root))
  const team = orNull(() => locateTeam(root, { EARSHOT_DIR: pointer.dir }, false))
  if (chosenDir && chosenDir !== team?.dir) return null
  const link = team && readLinks(team.dir).find(({ id }) => id === pointer.id)
  if (link && repositoryOfTeam(realPathOf(resolve(team.root, link.path)))?.commonDir === commonDir)
    return { ...team, linkedRoot: mainWorktree }
  throw new EarshotError(
    "no_team",
    `${mainWorktree} was linked to a team in ${root}, but one of the two has been moved, copied or deleted.`,
    "In the team's folder, run earshot link with this repository's path. For a team apart from it, run earshot unlink . here.",
  )
}

/** Finds a subfolder whose team is older than the repository around it. Such a subfolder keeps its team. */
function olderTeamIn(worktree: string, folders: string[]): string | undefined {
  const below = folders.slice(0, folders.indexOf(worktree))
  return below.find((folder) => existsSync(join(folder, SETTINGS_FILE)) && hasOwnFolderState(folder))
}

function stateFolderOf({ mainWorktree, commonDir }: Repository, chosenDir: string | undefined): string {
  const dir = join(commonDir, "earshot")
  if (chosenDir) return wasMovedFrom(chosenDir, mainWorktree, dir) ? dir : chosenDir
  return !existsSync(dir) && hasOwnFolderState(mainWorktree) ? moveIntoRepository(mainWorktree, dir) : dir
}

/** Refuses a worktree whose repository has moved, since its checked-out settings would start a second, empty team. */
function refuseLostWorktree(folders: string[]): void {
  const lost = folders.find((folder) => worktreeIdOf(folder) !== undefined && !gitDirOf(folder))
  if (!lost) return
  throw new EarshotError(
    "no_team",
    `${lost} is a git worktree whose repository is no longer where it was, so its team can't be found.`,
    `In the repository, run git worktree repair ${lost}. For a team apart from it, set EARSHOT_DIR.`,
  )
}

/** Reads git's own files, because starting git would cost every command more than the rest of its work. */
export function findRepository(cwd: string): Repository | null {
  const folders = foldersUpFrom(cwd)
  const found = nearestWorktree(folders)
  if (!found) {
    // Bare repositories count only outside any worktree, since a checkout can hold a folder that looks like one.
    const bare = folders.find((folder) => existsSync(join(folder, "HEAD")) && isBareRepository(folder))
    if (!bare) return null
    return { worktree: bare, mainWorktree: mainWorktreeOfBare(bare), gitDir: bare, commonDir: bare, isBare: true }
  }
  const pointer = readIfThere(join(found.gitDir, "commondir"))
  const commonDir = pointer ? realPathOf(resolve(found.gitDir, pointer)) : found.gitDir
  const isBare = isBareRepository(commonDir)
  const mainWorktree = isBare ? mainWorktreeOfBare(commonDir) : pointer ? mainWorktreeOf(commonDir) : found.worktree
  return { ...found, mainWorktree, commonDir, isBare }
}

function nearestWorktree(folders: string[]): Pick<Repository, "worktree" | "gitDir"> | null {
  for (const worktree of folders) {
    const gitDir = existsSync(join(worktree, ".git")) && (gitDirOf(worktree) ?? gitDirAfterMove(worktree))
    if (gitDir) return { worktree, gitDir }
  }
  return null
}

/** The worktree and branch of a folder. This runs for every call, so it reads less than `findRepository`. */
export function placeOf(cwd: string): Place | undefined {
  const folders = foldersUpFrom(cwd)
  const found = nearestWorktree(folders)
  if (!found || olderTeamIn(found.worktree, folders)) return undefined
  const branch = /^ref: refs\/heads\/(.{1,300})$/.exec(readIfThere(join(found.gitDir, "HEAD")))?.[1] ?? null
  return { worktree: found.worktree, branch }
}

/** Null for a team outside git, or in a subfolder of a repository. */
export function repositoryOfTeam(root: string): Repository | null {
  const repository = findRepository(root)
  return repository?.worktree === root ? repository : null
}

/** Returns a check for whether another worktree now stands for the main one, as can happen in a bare repository. */
export function watchMainWorktree(root: string): () => boolean {
  const repository = repositoryOfTeam(root)
  return () => repository?.isBare === true && mainWorktreeOfBare(repository.commonDir) !== root
}

/** The main worktree first, then the linked ones that still exist. Outside git, just the team's folder. */
export function worktreesOf(root: string): string[] {
  const commonDir = repositoryOfTeam(root)?.commonDir
  const linked = commonDir ? linkedWorktrees(commonDir) : []
  return [...new Set([root, ...linked.map(({ path }) => path).filter((path) => existsSync(join(path, ".git")))])]
}

/** The linked worktrees that git has on record. Their folders may be gone. */
export function linkedWorktrees(commonDir: string): { path: string; gitDir: string }[] {
  const folder = join(commonDir, "worktrees")
  return (existsSync(folder) ? readdirSync(folder).sort() : []).flatMap((id) => {
    const gitDir = join(folder, id)
    const dotGit = resolve(gitDir, readIfThere(join(gitDir, "gitdir")))
    return basename(dotGit) === ".git" ? [{ path: realPathOf(dirname(dotGit)), gitDir }] : []
  })
}

/** The folder's git directory. Null if it has none, or if its `.git` file points to a place that is gone. */
export function gitDirOf(folder: string): string | null {
  const gitDir = gitDirNamedIn(folder)
  return gitDir && existsSync(join(gitDir, "HEAD")) ? realPathOf(gitDir) : null
}

/** A linked worktree's name in its repository, which stays the same when either is moved. */
export function worktreeIdOf(folder: string): string | undefined {
  const gitDir = gitDirNamedIn(folder)
  if (!gitDir || basename(dirname(gitDir)) !== "worktrees") return undefined
  return basename(gitDir) === ".git" ? undefined : basename(gitDir)
}

function gitDirNamedIn(folder: string): string | null {
  const dotGit = join(folder, ".git")
  if (!existsSync(dotGit)) return null
  return statSync(dotGit).isDirectory() ? dotGit : resolve(folder, readIfThere(dotGit).replace(/^gitdir:\s*/, ""))
}

/** A worktree inside its repository is moved with it, and still names the old place until `git worktree repair`. */
function gitDirAfterMove(folder: string): string | null {
  const id = worktreeIdOf(folder)
  const around = id && dirname(folder) !== folder && findRepository(dirname(folder))
  const gitDir = around && join(around.commonDir, "worktrees", id)
  return gitDir && existsSync(gitDir) ? gitDir : null
}

function isBareRepository(commonDir: string): boolean {
  return /^\s*bare\s*=\s*true\s*$/m.test(readIfThere(join(commonDir, "config")))
}

function mainWorktreeOf(commonDir: string): string {
  if (basename(commonDir) === ".git") return dirname(commonDir)
  // A submodule names its worktree.
  const named = /^\s*worktree\s*=\s*(.+?)\s*$/m.exec(readIfThere(join(commonDir, "config")))?.[1]
  return named ? resolve(commonDir, named) : commonDir
}

/** A bare repository has no main worktree, so the oldest one that has settings stands for it. */
function mainWorktreeOfBare(commonDir: string): string {
  const own = gitDirNamedIn(dirname(commonDir)) === commonDir ? [dirname(commonDir), commonDir] : [commonDir]
  const addedAt = (gitDir: string) => statSync(join(gitDir, "commondir"), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const worktrees = linkedWorktrees(commonDir)
    .filter(({ path, gitDir }) => gitDirOf(path) === gitDir && basename(dirname(dirname(path))) !== ".earshot")
    .sort((a, b) => addedAt(a.gitDir) - addedAt(b.gitDir))
    .map(({ path }) => path)
  return [...own, ...worktrees].find((folder) => existsSync(join(folder, SETTINGS_FILE))) ?? worktrees[0] ?? commonDir
}

export function foldersUpFrom(start: string): string[] {
  const upFrom = (folder: string): string[] =>
    dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))]
  return upFrom(realPathOf(resolve(start)))
}

/** `realpath` that also takes a path that doesn't exist yet, and gives the same result before and after it is made. */
export function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path)
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path))
}

function readIfThere(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : ""
}
