import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describeFiles } from "../../../contract/wording/worktree.js"
import type { TeamLocation } from "../../../shared/local/location.js"
import { repairAdvice, type Site } from "./checkout.js"
import { uncommittedWork } from "./client-settings.js"
import type { Git } from "./git.js"
import { type InnerRepository, innerRepositories } from "./nested-repositories.js"
import type { Intent } from "./records.js"

export interface Risk {
  why: string
  fix: string
}

/** What git keeps in its folder while a command is half done. */
const UNFINISHED = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  sequencer: "a cherry-pick or a revert",
}

/** The first thing that exists nowhere else, and would be lost with the worktree. */
export async function workAtRisk(git: Git, team: TeamLocation, made: Intent, site: Site): Promise<Risk | null> {
  const { path, state, gitDir } = site
  if (gitDir && existsSync(join(gitDir, "locked"))) return { why: "it is locked", fix: "Run git worktree unlock" }
  if (state === "moved")
    return { why: "it or its repository was moved, so git can't tell what work it holds", fix: repairAdvice(site) }
  if (state === "foreign" && readdirSync(path).length > 0)
    return { why: `${path} is no worktree of this repository any more, but holds files`, fix: "Move them away" }
  if (!gitDir) return null

  const unfinished = unfinishedIn(gitDir)
  if (unfinished) return { why: `${unfinished} is under way in it`, fix: "Finish or abort that" }
  const files =
    state === "linked" ? [...(await uncommittedWork(git, path, team)), ...(await git.hiddenEditsIn(path))] : []
  if (files.length > 0) return { why: `it has uncommitted work in ${describeFiles(files)}`, fix: "Commit it" }
  if (await git.hasStrayCommits(gitDir, made))
    return { why: "its HEAD is detached, at commits that no branch has", fix: "Give them a branch" }

  const inner = await innerRepositories(team.root, site)
  // A commit of a submodule may be on none of its branches, and be needed by a commit of the repository around it.
  const around = inner.length > 0 ? [gitDir, ...inner.map((one) => one.gitDir)] : []
  const pointers = (await Promise.all(around.map((one) => git.newSubmoduleCommits(one)))).flat()
  for (const repository of inner) {
    const risk = await riskIn(git, repository, pointers)
    if (risk) return risk
  }
  return null
}

async function riskIn(git: Git, inner: InnerRepository, pointers: string[]): Promise<Risk | null> {
  const { name, gitDir, worktree, isLinked, twin } = inner
  if (isLinked) return { why: `it holds another worktree, ${name}`, fix: "Move or remove that first" }
  const subject = `the repository in ${name}`
  const unfinished = unfinishedIn(gitDir)
  if (unfinished) return { why: `${unfinished} is under way in ${name}`, fix: "Finish or abort that" }
  const files = worktree ? [...(await git.uncommittedIn(worktree)), ...(await git.hiddenEditsIn(worktree))] : []
  if (files.length > 0)
    return { why: `${subject} has uncommitted work in ${describeFiles(files)}`, fix: "Commit and push it" }
  if (await git.hasStash(gitDir)) return { why: `${subject} has stashed work`, fix: "Commit and push it" }
  const [commit] = await git.commitsOnlyIn(gitDir, pointers, twin)
  if (!commit) return null
  return { why: `${subject} has commits that were never pushed, such as ${commit.slice(0, 12)}`, fix: "Push them" }
}

function unfinishedIn(gitDir: string): string | undefined {
  return Object.entries(UNFINISHED).find(([file]) => existsSync(join(gitDir, file)))?.[1]
}
