import { existsSync, statSync } from "node:fs"
import { isAbsolute, join, posix, relative } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { maySeeFolders } from "../team/access.js"
import type { Call, WriteCall } from "../team/context.js"
import { fromStoredPath, toStoredPath } from "../team/stored-paths.js"
import { covers, isGlob } from "./globs.js"

// A reservation's worktree and pattern: how a caller gives them, how they are stored, and how they are shown.

const MAIN_WORKTREE = "."

/** The stored form of a worktree, which survives a move of the repository and is the same at every hub. */
export function worktreeOf({ place, root }: WriteCall, named: string | undefined): string {
  return toStoredPath(root, fromStoredPath(root, named ?? place?.worktree ?? MAIN_WORKTREE))
}

export function viewWorktree(call: Call, stored: string): string {
  if (maySeeFolders(call)) return fromStoredPath(call.root, stored)
  return stored === MAIN_WORKTREE ? MAIN_WORKTREE : "another worktree"
}

export function describeWorktree(call: Call, stored: string): string {
  if (maySeeFolders(call)) return `the worktree ${fromStoredPath(call.root, stored)}`
  return stored === MAIN_WORKTREE ? "the main worktree" : "another worktree"
}

/** Makes the pattern relative to the top of the worktree, with a `/` at the end of a folder. */
export function normalizePattern(call: WriteCall, stored: string, written: string): string {
  const { isLocal, root } = call
  const worktree = fromStoredPath(root, stored)
  const slashed = (isAbsolute(written) ? relative(worktree, written) : written).replaceAll("\\", "/")
  const path = posix.normalize(slashed || ".").replace(/\/$/, "")
  if (path === ".." || path.startsWith("../") || isAbsolute(path)) {
    throw new EarshotError(
      "invalid_input",
      `${quoted(written)} is outside the worktree.`,
      maySeeFolders(call) ? `Name something inside ${worktree}.` : "Give its path from the top of the worktree.",
    )
  }
  if (path === ".") return "**"
  // Only a local caller may make the hub look at its disk.
  const entry = isLocal && existsSync(join(worktree, path)) ? statSync(join(worktree, path)) : undefined
  const looksLikeFolder = /[\\/]$/.test(written) || !/[*?.]/.test(posix.basename(path))
  const pattern = (entry ? entry.isDirectory() : looksLikeFolder) ? `${path}/` : path
  // Throws now for a glob that is too complex, rather than later when another member's is compared with it.
  if (isGlob(pattern)) covers(pattern, "")
  return pattern
}
