import { EarshotError } from "../../core/errors.js"
import { listed, oneLine, quoted } from "../../core/text.js"
import type { BranchChoice, WorktreeGit } from "./git.js"

export interface BranchRequest {
  branch: string
  /** Whether a branch that exists may be checked out. */
  mayExist: boolean
  /** Where a new branch starts. Default: the HEAD of the worktree at `cwd`. */
  base?: string | undefined
  cwd: string
  /** The worktree's own folder, in which the branch may be checked out already. */
  path: string
}

/** Decides whether the branch is a local one, a remote's or a new one, and refuses what git would. It changes nothing. */
export async function chooseBranch(git: WorktreeGit, request: BranchRequest): Promise<BranchChoice> {
  const { branch: written, mayExist, cwd, path } = request
  const [isValid, base, locals] = await Promise.all([
    git.isValidBranchName(written),
    git.resolveBase(request.base, cwd),
    git.localBranches(),
  ])
  if (!isValid)
    throw new EarshotError(
      "invalid_input",
      `${oneLine(written, 80)} is not a valid name for a branch.`,
      "Choose another.",
    )
  const remote = mayExist && !locals.includes(written) ? await findOnRemote(git, written) : null
  const branch = remote?.branch ?? written
  const isLocal = locals.includes(branch)

  if (isLocal && !mayExist) {
    const hint = `Choose another name, delete that branch, or work on it with --branch ${branch}.`
    throw new EarshotError("conflict", `there is a branch called ${branch} already.`, hint)
  }
  if ((isLocal || remote) && request.base !== undefined) {
    const message = `the branch ${branch} exists already, so it can't start from ${quoted(request.base)}.`
    throw new EarshotError("conflict", message, "Leave out the base, or choose another branch.")
  }
  if (isLocal) {
    await requireNotCheckedOut(git, branch, path)
    return { branch, branchStart: null, base, upstream: null }
  }
  const clash = locals.find((other) => other.startsWith(`${branch}/`) || branch.startsWith(`${other}/`))
  if (clash) {
    const message = `git could not make the worktree's branch ${branch} beside ${clash}, since one would be the other's folder.`
    throw new EarshotError("conflict", message, "Choose another name.")
  }
  return { branch, branchStart: remote?.commit ?? base.commit, base, upstream: remote?.ref ?? null }
}

/** Among what has been fetched. `written` is the branch's name, or has the remote's before it. */
async function findOnRemote(git: WorktreeGit, written: string) {
  const all = await git.remoteBranches()
  const found = all.filter(({ branch }) => branch === written)
  const chosen =
    all.find(({ remote, branch }) => `${remote}/${branch}` === written) ??
    found.find(({ remote }) => remote === "origin" || found.length === 1)
  if (chosen || found.length === 0) return chosen ?? null
  const message = `the remotes ${listed(found.map(({ remote }) => remote))} each have a branch ${written}.`
  throw new EarshotError("conflict", message, `Name one, as in ${found[0]?.remote}/${written}.`)
}

async function requireNotCheckedOut(git: WorktreeGit, branch: string, own: string): Promise<void> {
  const other = (await git.checkoutsOf(branch)).find(({ path }) => path !== own)
  if (!other) return
  throw new EarshotError(
    "conflict",
    `the branch ${branch} is checked out in ${other.path}, and git allows a branch only one worktree.`,
    other.isGone
      ? "That folder is gone, so git worktree prune frees the branch."
      : "Switch that worktree to another branch, or choose another.",
  )
}
