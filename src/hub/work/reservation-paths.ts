import { existsSync, statSync } from "node:fs"
import { isAbsolute, join, posix, relative } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import { locateInTeam } from "../../shared/local/repositories.js"
import { maySeeFolders } from "../team/access.js"
import type { Call, Context, WriteCall } from "../team/context.js"
import { linkedRepositoryOf, repositoryLabel, teamWithLinks } from "../team/repository.js"
import { fromStoredPath, toLinkedPath, toStoredPath } from "../team/stored-paths.js"
import { covers, isGlob } from "./globs.js"

// A reservation's worktree and pattern: how a caller gives them, how they are stored, and how they are shown.

const MAIN_WORKTREE = "."

/** What a call names, in its stored form. A local caller's paths may lead into another of the team's repositories. */
export function storedTarget(call: WriteCall, named: string | undefined, written: readonly string[] = []) {
  const own = fromStoredPath(call.root, named ?? call.place?.worktree ?? MAIN_WORKTREE)
  const paths = written.map((one) => (isAbsolute(one) ? one : join(own, one)))
  const other = named === undefined && call.isLocal ? otherRepositorysWorktree(call, own, paths) : undefined
  const worktree = storedWorktree(call, other ?? own)
  return { worktree, patterns: (other ? paths : written).map((one) => normalizePattern(call, worktree, one)) }
}

function otherRepositorysWorktree(call: WriteCall, own: string, paths: readonly string[]): string | undefined {
  const team = teamWithLinks(call)
  if (!team) return undefined
  const found = paths.flatMap((path) => locateInTeam(team, path) ?? [])
  const names = [...new Set(found.map(({ repository }) => repository.name))]
  if (names.length > 1)
    throw new EarshotError("invalid_input", `these paths are in ${listed(names)}.`, "Name one repository's at a time.")
  return names[0] === repositoryLabel(call, own) ? undefined : found[0]?.worktree
}

/** This form is the same at every hub, and survives a move of the repository together with those linked to it. */
export function storedWorktree(context: Context, worktree: string): string {
  return (linkedRepositoryOf(context, worktree) === null ? toStoredPath : toLinkedPath)(context.root, worktree)
}

/** Null in a team that has one repository. */
export function repositoryOf(context: Context, stored: string): string | null {
  return repositoryLabel(context, fromStoredPath(context.root, stored))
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
function normalizePattern(call: WriteCall, stored: string, written: string): string {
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
