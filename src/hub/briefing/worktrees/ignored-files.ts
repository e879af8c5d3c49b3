import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs"
import { cp, rename } from "node:fs/promises"
import { dirname, join } from "node:path"
import { EarshotError, errorCode, errorMessage } from "../../../core/errors.js"
import type { TeamLocation } from "../../../shared/local/location.js"
import type { Site } from "./checkout.js"
import { filesMadeByConnect } from "./client-settings.js"
import type { Git } from "./git.js"
import { innerRepositories } from "./nested-repositories.js"

// git has no copy of a file that it ignores, and a `.env` or a page of notes can't be made again. So these are moved to
// the state folder before a worktree is deleted. What a tool installs or caches is not.

const MADE_BY_TOOLS = ["node_modules", "__pycache__", ".DS_Store"]
/** A folder with one of these files in it is a cache or a Python environment. */
const TOOL_MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"]
const LARGEST_COMPARED = 1024 * 1024

export interface Kept {
  folder: string
  files: string[]
}

/** Null if there was nothing to keep. */
export async function keepIgnoredFiles(git: Git, team: TeamLocation, name: string, site: Site): Promise<Kept | null> {
  if (site.state !== "linked") return null
  const { path } = site
  const inner = (await innerRepositories(team.root, site)).filter(({ worktree }) => worktree !== null)
  const ignored: string[] = []
  for (const within of ["", ...inner.map((one) => one.name)])
    for (const file of await git.ignoredIn(join(path, within))) ignored.push(join(within, file))

  const ours = filesMadeByConnect(path, team)
  const isWorthKeeping = (file: string): boolean => {
    const full = join(path, file)
    if (ours.includes(full) || file.split(/[\\/]/).some((part) => MADE_BY_TOOLS.includes(part))) return false
    if (!lstatSync(full).isDirectory()) return !isSameFile(full, join(team.root, file))
    if (TOOL_MARKERS.some((marker) => existsSync(join(full, marker)))) return false
    return readdirSync(full).some((entry) => isWorthKeeping(join(file, entry)))
  }
  const folders = ignored.filter((file) => /[\\/]$/.test(file))
  const files = ignored
    .filter((file) => !folders.some((folder) => folder !== file && file.startsWith(folder)))
    .filter(isWorthKeeping)
  if (files.length === 0) return null

  const all = join(team.dir, "kept")
  try {
    mkdirSync(all, { recursive: true, mode: 0o700 })
    const folder = mkdtempSync(join(all, `${name}-`))
    for (const file of files) await move(join(path, file), join(folder, file))
    return { folder, files }
  } catch (cause) {
    throw new EarshotError(
      "conflict",
      `${name} was not removed: its ignored files could not all be moved to ${all}: ${errorMessage(cause)}.`,
      "Move the rest away, or remove it with --force, which destroys them.",
    )
  }
}

function isSameFile(path: string, other: string): boolean {
  const [own, others] = [lstatSync(path), existsSync(other) ? lstatSync(other) : null]
  const isComparable = own.isFile() && others?.isFile() && own.size === others.size && own.size <= LARGEST_COMPARED
  return Boolean(isComparable) && readFileSync(path).equals(readFileSync(other))
}

async function move(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true })
  await rename(from, to).catch((cause: unknown) => {
    if (errorCode(cause) !== "EXDEV") throw cause
    return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
  })
}
