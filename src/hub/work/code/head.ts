import { readFileSync } from "node:fs"
import { join } from "node:path"
import { orNull } from "../../../core/errors.js"
import { findRepository, type Repository } from "../../../shared/local/location.js"
import { COMMIT_HASH } from "../../../shared/local/refs.js"
import type { Git } from "../../system/git.js"

// Reads refs from git's own files, which takes a hundredth of the time that starting git does.

export interface Head {
  commit: string
  /** Null if it is detached. */
  branch: string | null
}

/** Null outside git, before the first commit, and where git keeps its refs in another format. */
export function readHead(worktree: string): Head | null {
  const repository = findRepository(worktree)
  if (repository?.worktree !== worktree) return null
  const head = readGitFile(repository.gitDir, "HEAD").trim()
  const branch = /^ref: refs\/heads\/(.+)$/.exec(head)?.[1]
  if (branch !== undefined) return readBranch(repository, branch)
  return COMMIT_HASH.test(head) ? { commit: head, branch: null } : null
}

/** Asks git where its files don't tell. */
export async function findHead(git: Git, worktree: string): Promise<Head | null> {
  const read = readHead(worktree)
  if (read) return read
  const args = ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]
  const [commit, ref = ""] = await git.lines("read HEAD", args, worktree).catch(() => [])
  return commit ? { commit, branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null } : null
}

export function readBranch({ commonDir }: Repository, branch: string): Head | null {
  const ref = `refs/heads/${branch}`
  const commit =
    readGitFile(commonDir, ref).trim() ||
    readGitFile(commonDir, "packed-refs")
      .split("\n")
      .find((line) => line.endsWith(` ${ref}`))
      ?.split(" ")[0]
  return commit && COMMIT_HASH.test(commit) ? { commit, branch } : null
}

export function readGitFile(gitDir: string, name: string): string {
  return orNull(() => readFileSync(join(gitDir, name), "utf8")) ?? ""
}
