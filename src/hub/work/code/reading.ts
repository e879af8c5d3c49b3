import { oneLine } from "../../../core/text.js"
import { SETTINGS_FILE, type TeamLocation } from "../../../shared/local/location.js"
import type { Git } from "../../system/git.js"
import { linkedRepositoryOf } from "../../team/repository.js"
import { toStoredPath } from "../../team/stored-paths.js"
import { uncommittedWork } from "../../team/uncommitted.js"
import { type Attribution, attribute, type TaskInGit } from "./attribution.js"
import { baseOf, changedFiles, rangesOf } from "./commits.js"
import { findHead, type Head } from "./head.js"
import { joinCode, joinRanges, MAX_COMMITS, MAX_FILES, MAX_RANGES, type Range, type StoredCode } from "./record.js"
import { markOf, readReflog } from "./reflog.js"

// Makes a task's record from what git has now. It runs git, so it is never called in a transaction.

const MAX_SUBJECT_LENGTH = 120

/** The record of work that has no commit. */
export function blankCode(team: TeamLocation, worktree: string, { commit, branch }: Head): StoredCode {
  return {
    worktree: toStoredPath(team.root, worktree),
    repository: linkedRepositoryOf(team, worktree),
    branch,
    base: commit,
    head: commit,
    commits: [],
    commitCount: 0,
    files: [],
    fileCount: 0,
    uncommitted: null,
    uncommittedCount: 0,
    ranges: [],
    whole: [],
    unmerged: [],
    caveats: [],
    mark: null,
  }
}

/** Null before the repository's first commit. `revised` is the record of the task that this one revises. */
export async function readCode(team: TeamLocation, work: TaskInGit, revised?: StoredCode): Promise<StoredCode | null> {
  const { git, repository, start } = work
  const { worktree, gitDir } = repository
  const head = await findHead(git, worktree)
  if (!head) return null
  const reflog = readReflog(gitDir)
  const blank = blankCode(team, worktree, head)
  const readCommits = async () => {
    const own = { ...blank, ...(await describeCommits(git, await attribute(work, head, reflog))) }
    return start.inherited ? withInherited(git, own, start.inherited) : own
  }
  const [code, status] = await Promise.all([
    readCommits().catch(() => ({ ...blank, caveats: ["git failed, so its commits are not known."] })),
    uncommittedWork(git, team, worktree).catch(() => null),
  ])
  // The team's settings are a human's, who may well leave them uncommitted.
  const uncommitted = status?.filter((file) => file !== SETTINGS_FILE || worktree !== team.root)
  return {
    ...code,
    whole: withRevised(code, revised),
    uncommitted: uncommitted?.slice(0, MAX_FILES) ?? null,
    uncommittedCount: uncommitted?.length ?? 0,
    mark: markOf(reflog),
  }
}

async function describeCommits(git: Git, { tip, commits, withUnclaimed, caveats }: Attribution) {
  const base = commits[0] ? baseOf(commits[0]) : tip.commit
  const [exact, whole] = [rangesOf(commits), rangesOf(withUnclaimed)]
  const isScattered = exact.length > MAX_RANGES
  const ranges = isScattered ? [{ from: base, to: tip.commit }] : exact
  const files = await changedFiles(git, ranges)
  const latest = commits.slice(-MAX_COMMITS)
  return {
    branch: tip.branch,
    base,
    head: tip.commit,
    commits: latest.map(({ hash, subject }) => ({ hash, subject: oneLine(subject, MAX_SUBJECT_LENGTH) })),
    commitCount: commits.length,
    files: files.slice(0, MAX_FILES),
    fileCount: files.length,
    ranges,
    whole: whole.length > MAX_RANGES ? ranges : whole,
    caveats: isScattered
      ? [...caveats, "The files and the diff include others' commits that lie between them."]
      : caveats,
  }
}

function withRevised({ repository, whole }: StoredCode, revised: StoredCode | undefined): Range[] {
  const before = revised?.repository === repository ? revised.whole : []
  // A revision that has squashed the earlier commits into its own starts where they did.
  const covered = before.findIndex(({ from }) => from !== null && from === whole[0]?.from)
  return joinRanges([...(covered < 0 ? before : before.slice(0, covered)), ...whole])
}

/** Adds the work of the task's former owners. */
async function withInherited(git: Git, own: StoredCode, earlier: StoredCode): Promise<StoredCode> {
  if (earlier.repository !== own.repository)
    return { ...own, caveats: [...own.caveats, "A former owner's commits, in another repository, are left out."] }
  const subjects = new Set(own.commits.map(({ subject }) => subject))
  const tips = [...earlier.unmerged, earlier.head]
  const found = await Promise.all(tips.map((tip) => presenceIn(git, own.head, tip)))
  const unmerged = tips.filter((_, index) => found[index] === "missing")
  // Commits that the new owner has cherry-picked are among its own already.
  if (found.every((one) => one === "copied") && earlier.commits.every(({ subject }) => subjects.has(subject)))
    return own
  if (own.commitCount === 0 && unmerged.includes(earlier.head))
    return { ...earlier, worktree: own.worktree, isOutdated: undefined }
  return { ...joinCode(earlier, own), unmerged }
}

/** Whether `head` has the commits up to `tip`, or copies of them. */
async function presenceIn(git: Git, head: string, tip: string): Promise<"merged" | "copied" | "missing"> {
  const args = ["rev-list", "--cherry-mark", "--right-only", "--no-merges", `${head}...${tip}`, "--"]
  const lacking = head === tip ? [] : await git.lines("compare the commits", args)
  if (lacking.length === 0) return "merged"
  return lacking.every((line) => line.startsWith("=")) ? "copied" : "missing"
}
