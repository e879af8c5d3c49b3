import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { orNull } from "../../core/errors.js"

// A link is two files that name each other: one in the linked repository's git folder, which no clone carries, and one
// in the team's state folder. Either alone counts for nothing, so a copy of one side is no part of the team. Their paths
// are relative, so the two can be moved or copied together.

/** What a linked repository knows of its team. */
export interface TeamPointer {
  id: string
  /** The team's folder, from the git folder that holds this file. */
  root: string
  /** The state folder, if EARSHOT_DIR chose it. */
  dir?: string
}

/** What a team knows of a linked repository. */
export interface Link {
  /** Random, so that another repository in the same place can't claim the link. */
  id: string
  name: string
  /** The repository's main worktree, from the team's folder. */
  path: string
}

export function pointerFileIn(commonDir: string): string {
  return join(commonDir, "earshot-link.json")
}

export function linksFileIn(dir: string): string {
  return join(dir, "links.json")
}

/** A damaged file gives a pointer that no team confirms, so that the repository doesn't pass for an unlinked one. */
export function readPointer(commonDir: string): TeamPointer | null {
  const file = pointerFileIn(commonDir)
  return existsSync(file) ? { id: "", root: ".", ...(readJson(file) as object) } : null
}

/** A damaged file gives none. */
export function readLinks(dir: string): Link[] {
  return readLinksIfWhole(dir) ?? []
}

export function readLinksIfWhole(dir: string): Link[] | null {
  const file = linksFileIn(dir)
  const links = existsSync(file) ? readJson(file) : []
  const isLink = (one?: Link) => [one?.id, one?.name, one?.path].every((field) => typeof field === "string")
  return Array.isArray(links) && links.every(isLink) ? links : null
}

function readJson(file: string): unknown {
  return orNull(() => JSON.parse(readFileSync(file, "utf8").trim()))
}
