import { constants, lstatSync, readdirSync } from "node:fs"
import { copyFile, lstat, mkdir, readlink, rename, rm, stat, symlink } from "node:fs/promises"
import { dirname, isAbsolute, join, relative, sep } from "node:path"
import { EarshotError, errorMessage, orNull } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { realPathOf } from "../../shared/local/location.js"

/** When the copying began and ended, by the file system's clock. An edit gives a file a later `ctime`. */
export interface Copied {
  from: number
  until: number
}

/** Copies files and links with their modes. What the checkout has already stays as it is. */
export async function copyFiles(
  files: readonly string[],
  { from, to, signal }: { from: string; to: string; signal?: AbortSignal | undefined },
): Promise<Copied | null> {
  let copied: Copied | null = null
  for (const file of files) {
    signal?.throwIfAborted()
    const [source, target] = [join(from, file), join(to, file)]
    try {
      // The checkout may be of a branch in which one of these folders is a link.
      if (!(realPathOf(dirname(target)) + sep).startsWith(realPathOf(to) + sep))
        throw new Error("a link in the new worktree leads out of it")
      if (lstatSync(target, { throwIfNoEntry: false })) continue
      await makeFolder(dirname(source), dirname(target))
      await copyOne(source, target)
      const until = (await lstat(target)).ctimeMs
      copied = { from: copied === null ? until : copied.from, until }
    } catch (cause) {
      throw new EarshotError("forbidden", `${quoted(file)} could not be copied: ${errorMessage(cause)}.`)
    }
  }
  return copied
}

/** Whether a file, or all that a folder holds, is as `copyFiles` left it. */
export function isUneditedCopy(copied: Copied | null, path: string): boolean {
  const stats = copied && orNull(() => lstatSync(path))
  if (!copied || !stats) return false
  if (!stats.isDirectory()) return stats.ctimeMs >= copied.from && stats.ctimeMs <= copied.until
  // A submodule that has moved to another commit is a folder too.
  const entries = readdirSync(path)
  return entries.length > 0 && entries.every((entry) => entry !== ".git" && isUneditedCopy(copied, join(path, entry)))
}

async function makeFolder(source: string, target: string): Promise<void> {
  if (lstatSync(target, { throwIfNoEntry: false })) return
  await makeFolder(dirname(source), dirname(target))
  await mkdir(target, { mode: (await stat(source)).mode | 0o700 })
}

async function copyOne(source: string, target: string): Promise<void> {
  if ((await lstat(source)).isSymbolicLink()) {
    // A full path would lead back into the main worktree.
    const link = await readlink(source)
    return symlink(isAbsolute(link) ? relative(dirname(source), link) : link, target)
  }
  // A copy that is interrupted must not be taken for the whole file.
  const partial = join(dirname(target), ".earshot-copy")
  await rm(partial, { force: true })
  await copyFile(source, partial, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
  await rename(partial, target)
}
