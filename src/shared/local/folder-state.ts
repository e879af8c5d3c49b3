import { existsSync, renameSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { askGit } from "./ask-git.js"

// A team that began outside git has its state in `.earshot`. These functions find that state after the folder has
// become part of a repository.

const MOVED_MARKER = "moved-from-folder"

export function folderStateOf(folder: string): string {
  return join(folder, ".earshot")
}

export function holdsTeam(dir: string): boolean {
  return existsSync(join(dir, "earshot.db")) || existsSync(join(dir, "database"))
}

const checked = new Set<string>()

/** Whether `.earshot` holds this user's state. State that came with a clone would bring somebody else's trust along. */
export function hasOwnFolderState(folder: string): boolean {
  const dir = folderStateOf(folder)
  if (!holdsTeam(dir)) return false
  if (checked.has(dir)) return true
  const { stdout } = askGit(folder, "ls-files", "--", ":(icase).earshot")
  if (!stdout) return Boolean(checked.add(dir))
  // A hub makes its folder private, and a checkout seldom does.
  if ((statSync(dir).mode & 0o077) !== 0) return false
  throw new EarshotError(
    "conflict",
    `${dir} holds a team's state, but git tracks it, so it may be somebody else's.`,
    "If it is yours, run git rm -r --cached .earshot there. If not, delete it.",
  )
}

/**
 * Moves the state into git's folder, where `git clean` doesn't delete it. A running hub notices the move and exits.
 * Returns where the state is now.
 */
export function moveIntoRepository(folder: string, dir: string): string {
  const before = folderStateOf(folder)
  try {
    writeFileSync(join(before, MOVED_MARKER), "", { mode: 0o600 })
    renameSync(before, dir)
    return dir
  } catch {
    // Another command was quicker, or a sandbox forbids it and a later command will do it.
    return holdsTeam(before) ? before : dir
  }
}

/** Whether `chosen` names the folder that the state in `dir` was moved from. */
export function wasMovedFrom(chosen: string, folder: string, dir: string): boolean {
  return chosen === folderStateOf(folder) && !holdsTeam(chosen) && existsSync(join(dir, MOVED_MARKER))
}
