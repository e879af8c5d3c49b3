import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describeFiles } from "../../contract/wording/worktree.js"
import { type Checkout, repairAdvice } from "./checkout.js"
import { uncommittedWork } from "./client-settings.js"
import type { WorktreeGit } from "./git.js"
import { findNestedRepositories, type NestedRepository } from "./nested-repositories.js"

/** A reason not to remove a worktree, and what the user can do about it. */
export interface Obstacle {
  why: string
  fix: string
}

/** The files that git keeps in its directory while an operation is in progress. */
const IN_PROGRESS_MARKERS = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  sequencer: "a cherry-pick or a revert",
}

/** The first work found that exists nowhere else, and would be lost with the worktree. */
export async function findUnsavedWork(checkout: Checkout, { savesFiles = false } = {}): Promise<Obstacle | null> {
  const { git, spec, path, state, gitDir } = checkout
  if (gitDir && existsSync(join(gitDir, "locked"))) return { why: "it is locked", fix: "Run git worktree unlock" }
  if (state === "moved")
    return { why: "it or its repository was moved, so git can't tell what work it holds", fix: repairAdvice(checkout) }
  if (state === "foreign" && readdirSync(path).length > 0)
    return { why: `${path} is no worktree of this repository any more, but holds files`, fix: "Move them away" }
  if (!gitDir) return null

  const operation = operationInProgress(gitDir)
  if (operation) return { why: `${operation} is under way in it`, fix: "Finish or abort that" }
  const files = savesFiles ? [] : await unsavedFiles(checkout)
  if (files.length > 0) return { why: `it has uncommitted work in ${describeFiles(files)}`, fix: "Commit it" }
  if (await git.hasUnreachableCommits(gitDir, spec))
    return { why: "its HEAD is detached, at commits that no branch has", fix: "Give them a branch" }

  const nested = await findNestedRepositories(checkout)
  // A submodule's commit may be on none of its branches, and still be needed by a commit of the superproject.
  const gitDirs = nested.length > 0 ? [gitDir, ...nested.map((one) => one.gitDir)] : []
  const gitlinks = (await Promise.all(gitDirs.map((one) => git.unpushedGitlinks(one)))).flat()
  for (const repository of nested) {
    const obstacle = await checkNested(git, repository, gitlinks)
    if (obstacle) return obstacle
  }
  return null
}

export async function unsavedFiles(checkout: Checkout): Promise<string[]> {
  if (checkout.state !== "linked") return []
  return [...(await uncommittedWork(checkout)), ...(await checkout.git.hiddenEdits(checkout.path))]
}

async function checkNested(git: WorktreeGit, nested: NestedRepository, gitlinks: string[]): Promise<Obstacle | null> {
  const { name, gitDir, worktree, isLinked, mainClone } = nested
  if (isLinked) return { why: `it holds another worktree, ${name}`, fix: "Move or remove that first" }
  const subject = `the repository in ${name}`
  const operation = operationInProgress(gitDir)
  if (operation) return { why: `${operation} is under way in ${name}`, fix: "Finish or abort that" }
  const files = worktree ? [...(await git.uncommittedFiles(worktree)), ...(await git.hiddenEdits(worktree))] : []
  if (files.length > 0)
    return { why: `${subject} has uncommitted work in ${describeFiles(files)}`, fix: "Commit and push it" }
  if (await git.hasStash(gitDir)) return { why: `${subject} has stashed work`, fix: "Commit and push it" }
  const commit = await git.findUnsavedCommit(gitDir, gitlinks, mainClone)
  if (!commit) return null
  return { why: `${subject} has commits that were never pushed, such as ${commit.slice(0, 12)}`, fix: "Push them" }
}

function operationInProgress(gitDir: string): string | undefined {
  return Object.entries(IN_PROGRESS_MARKERS).find(([file]) => existsSync(join(gitDir, file)))?.[1]
}
