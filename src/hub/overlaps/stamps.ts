import { lstatSync } from "node:fs"
import { join } from "node:path"
import { sha256 } from "../../core/digest.js"
import { orNull } from "../../core/errors.js"
import { findRepository, gitDirOf } from "../../shared/local/location.js"

// A stamp changes when files do. It costs a few system calls, and says whether git is worth starting.

export function stampOfFiles(folder: string, files: Iterable<string>): string {
  const stats = [...files].map((file) => {
    const stat = orNull(() => lstatSync(join(folder, file), { throwIfNoEntry: false }))
    return [file, stat?.ino, stat?.size, stat?.ctimeMs]
  })
  return sha256(JSON.stringify(stats)).slice(0, 16)
}

/** Changes with a commit, a checkout, a merge or `git add` in the worktree, and when the worktree goes. */
export function stampOfCheckout(worktree: string): string {
  const gitDir = orNull(() => gitDirOf(worktree))
  return gitDir ? stampOfFiles(gitDir, ["HEAD", "logs/HEAD", "index", "MERGE_HEAD"]) : ""
}

/** Changes when a trunk moves, or may have. */
export function stampOfTrunks(root: string): string {
  const commonDir = orNull(() => findRepository(root)?.commonDir)
  const files = ["logs/HEAD", "packed-refs", "reftable", "refs/heads", "refs/remotes/origin"]
  return commonDir ? stampOfFiles(commonDir, files) : ""
}
