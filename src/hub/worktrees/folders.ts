import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { dirname, join, sep } from "node:path"
import { EarshotError, errorMessage } from "../../core/errors.js"
import { repositoryOfTeam } from "../../shared/local/location.js"
import { branchFolderKeeper } from "../launches/commit-grant.js"
import type { Checkout } from "./checkout.js"

const IGNORE_ALL = "# earshot keeps worktrees here.\n/*\n"

/** Creates the folder that holds the worktrees, with a `.gitignore` that hides it and marks it as earshot's. */
export function createParentFolder(folder: string): void {
  try {
    if (mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, ".gitignore"), IGNORE_ALL)
  } catch (cause) {
    const hint = "Mend that, or set worktrees.folder in earshot.yaml."
    throw new EarshotError("forbidden", `the folder for worktrees can't be made: ${errorMessage(cause)}.`, hint)
  }
}

/** Deletes whatever exists of a worktree, and a branch that earshot made, if that loses no commit. True if the branch stays. */
export async function deleteCheckout(checkout: Checkout): Promise<boolean> {
  await deleteFolder(checkout)
  return checkout.git.deleteBranchIfMerged(checkout.spec)
}

export async function deleteFolder({ spec, path, state, gitDir }: Checkout): Promise<void> {
  // `git worktree remove` unregisters a worktree even if it fails to delete the files. Here `.git` is deleted last.
  try {
    const entries = state !== "gone" && lstatSync(path).isDirectory() ? readdirSync(path) : []
    const files = entries.filter((entry) => entry !== ".git").map((entry) => join(path, entry))
    for (const one of [...files, state !== "gone" && path, gitDir])
      if (one) await rm(one, { recursive: true, force: true })
  } catch (cause) {
    throw new EarshotError("forbidden", `the worktree ${path} could only partly be deleted: ${errorMessage(cause)}.`)
  }
  const commonDir = repositoryOfTeam(spec.repository)?.commonDir
  const keeper = commonDir && branchFolderKeeper(commonDir, spec.branch)
  if (keeper && existsSync(keeper)) await rm(keeper)
  removeParentIfEmpty(dirname(path), spec.repository)
}

function removeParentIfEmpty(folder: string, root: string): void {
  try {
    const marker = join(folder, ".gitignore")
    if (readdirSync(folder).length > 1 || readFileSync(marker, "utf8") !== IGNORE_ALL) return
    rmSync(marker)
    rmdirSync(folder)
    for (let above = dirname(folder); above.startsWith(root + sep); above = dirname(above)) rmdirSync(above)
  } catch {
    // The folder is gone, or is not earshot's, or holds something else.
  }
}
