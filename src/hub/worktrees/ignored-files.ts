import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs"
import { cp, rename } from "node:fs/promises"
import { dirname, join } from "node:path"
import { describeFiles } from "../../contract/wording/worktree.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import type { Checkout } from "./checkout.js"
import { filesMadeByConnect } from "./client-settings.js"
import { isUneditedCopy } from "./copying.js"
import { findNestedRepositories } from "./nested-repositories.js"

// git has no copy of a file that it ignores, and a `.env` or a page of notes can't be recreated. So ignored files are
// moved to the state folder before a worktree is deleted, except for what tools install or cache.

const MADE_BY_TOOLS = ["node_modules", "__pycache__", ".DS_Store"]
/** A folder with one of these files in it is a cache or a Python environment. */
const TOOL_MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg"]
const MAX_COMPARED_BYTES = 1024 * 1024

/** Returns a note on where the files are now, or null if there was nothing to save. `others` are saved with them. */
export async function saveIgnoredFiles(checkout: Checkout, others: string[] = []): Promise<string | null> {
  const { git, team, spec, path, state } = checkout
  if (state !== "linked") return null
  const nested = (await findNestedRepositories(checkout)).filter(({ worktree }) => worktree !== null)
  const ignored = others.filter((file) => existsSync(join(path, file)))
  for (const within of ["", ...nested.map((one) => one.name)])
    for (const file of await git.ignoredFiles(join(path, within))) ignored.push(join(within, file))

  const connectFiles = filesMadeByConnect(path, team)
  const isWorthKeeping = (file: string): boolean => {
    const full = join(path, file)
    if (connectFiles.includes(full) || file.split(/[\\/]/).some((part) => MADE_BY_TOOLS.includes(part))) return false
    const original = join(spec.repository, file)
    // A copy may be the last one, if its original has been deleted since.
    if (isUneditedCopy(spec.copied, full) && existsSync(original)) return false
    if (!lstatSync(full).isDirectory()) return !hasSameContent(full, original)
    if (TOOL_MARKERS.some((marker) => existsSync(join(full, marker)))) return false
    return readdirSync(full).some((entry) => isWorthKeeping(join(file, entry)))
  }
  const folders = ignored.filter((file) => /[\\/]$/.test(file))
  const files = ignored
    .filter((file) => !folders.some((folder) => folder !== file && file.startsWith(folder)))
    .filter(isWorthKeeping)
  if (files.length === 0) return null

  const keptFolder = join(team.dir, "kept")
  try {
    mkdirSync(keptFolder, { recursive: true, mode: 0o700 })
    const folder = mkdtempSync(join(keptFolder, `${spec.name}-`))
    for (const file of files) await move(join(path, file), join(folder, file))
    return `Files that git ${others.length > 0 ? "has no copy of" : "ignores"} were moved to ${folder}: ${describeFiles(files)}.`
  } catch (cause) {
    throw new EarshotError(
      "conflict",
      `${spec.name} was not removed: its ignored files could not all be moved to ${keptFolder}: ${errorMessage(cause)}.`,
      "Move the rest away, or remove it with --force, which destroys them.",
    )
  }
}

function hasSameContent(path: string, other: string): boolean {
  const [own, others] = [lstatSync(path), existsSync(other) ? lstatSync(other) : null]
  const isComparable = own.isFile() && others?.isFile() && own.size === others.size && own.size <= MAX_COMPARED_BYTES
  return Boolean(isComparable) && readFileSync(path).equals(readFileSync(other))
}

async function move(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true })
  await rename(from, to).catch((cause: unknown) => {
    if (errorCode(cause) !== "EXDEV") throw cause
    return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
  })
}
