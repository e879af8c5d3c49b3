import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { EarshotError, orNull } from "../../core/errors.js"
import { findRepository } from "../../shared/local/location.js"
import type { Changes } from "./changes.js"
import type { ScratchGit } from "./scratch-git.js"
import { isClientSettings, isCopied } from "./set-up-files.js"
import type { SplitRepository } from "./sides.js"

export interface WorktreeState {
  gitDir: string
  /** Null if the branch has no commit yet. */
  head: string | null
  branch: string | null
  /** Staged, unstaged and untracked, against `head`. */
  edits: Changes
  /** The paths that the index doesn't have as they are now. */
  unstaged: ReadonlyMap<string, "tracked" | "untracked">
  /** A merge or a rebase is under way. Its files are a mix of two branches, so `head` alone stands for the work. */
  isUnsettled: boolean
  /** `head` is detached and belongs to some branch, as when a reviewer checks out a commit. Only `edits` are its work. */
  isVisiting?: boolean
}

const STATUS = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"]
const ENTRY = /^(?:1 \S(\S) \S+ (\d+) \d+ (\d+) \w+ \w+|u(?: \S+){9}|(\?)) (.+)$/s
const NO_FILE = "000000"
const UNDER_WAY = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"]

/** Null if the worktree is gone. */
export async function readWorktree(
  git: ScratchGit,
  repository: SplitRepository,
  worktree: string,
): Promise<WorktreeState | null> {
  if (!existsSync(join(worktree, ".git"))) return null
  const found = findRepository(worktree)
  if (found?.worktree !== worktree || found.commonDir !== git.repositoryDir)
    throw new EarshotError(
      "conflict",
      "it is no longer a worktree of this repository. After a move, git worktree repair mends that.",
    )
  const { gitDir } = found
  const unsettled = { gitDir, edits: new Map(), unstaged: new Map(), isUnsettled: true }
  const rebase = beforeRebase(gitDir)
  if (rebase) return { ...unsettled, ...rebase }

  const entries = (await git.output("look at it", STATUS, worktree)).split("\0")
  const header = (name: string, none: string) => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2]
    return value === undefined || value === none ? null : value
  }
  const tip = { head: header("oid", "(initial)"), branch: header("head", "(detached)") }
  if (UNDER_WAY.some((file) => existsSync(join(gitDir, file)))) return { ...unsettled, ...tip }
  const state = { gitDir, ...tip, ...parseEdits(repository, entries), isUnsettled: false }
  return { ...state, isVisiting: await isVisiting(git, state) }
}

async function isVisiting(git: ScratchGit, { head, branch }: WorktreeState): Promise<boolean> {
  if (head === null || branch !== null) return false
  return (
    (await git.output("list the branches", ["for-each-ref", "--count=1", `--contains=${head}`, "refs/heads/"])) !== ""
  )
}

function beforeRebase(gitDir: string): Pick<WorktreeState, "head" | "branch"> | undefined {
  const folder = ["rebase-merge", "rebase-apply"].find((name) => existsSync(join(gitDir, name, "orig-head")))
  const read = (file: string) => (folder && orNull(() => readFileSync(join(gitDir, folder, file), "utf8").trim())) || ""
  const head = /^[0-9a-f]{40,64}$/.exec(read("orig-head"))?.[0]
  return head ? { head, branch: /^refs\/heads\/(\S+)$/.exec(read("head-name"))?.[1] ?? null } : undefined
}

function parseEdits(repository: SplitRepository, entries: string[]): Pick<WorktreeState, "edits" | "unstaged"> {
  const edits = new Map<string, "added" | "deleted" | "modified">()
  const unstaged = new Map<string, "tracked" | "untracked">()
  for (const entry of entries) {
    const [, againstIndex, modeInHead, modeNow, isUntracked, path] = ENTRY.exec(entry) ?? []
    // A name that ends with a slash is a repository of its own, such as a worktree inside this one.
    if (!path || path.endsWith("/") || isClientSettings(path) || (isUntracked && isCopied(repository, path))) continue
    // After `git rm --cached`, a file is listed both as deleted and as untracked.
    const isNew = isUntracked ? !edits.has(path) : modeInHead === NO_FILE
    edits.set(path, modeNow === NO_FILE ? "deleted" : isNew ? "added" : "modified")
    if (againstIndex !== ".") unstaged.set(path, isUntracked ? "untracked" : "tracked")
  }
  return { edits, unstaged }
}
