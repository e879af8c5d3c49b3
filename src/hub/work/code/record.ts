import type { Mark } from "./reflog.js"

// What a task stores about its code. Lists are cut short, since a task is read and written whole.

export const MAX_COMMITS = 50
export const MAX_FILES = 500
export const MAX_RANGES = 12

/** The change from one commit to another. With no `from`, what was written by hand in the merge `to`. */
export interface Range {
  readonly from: string | null
  readonly to: string
}

/** Where a task's work is in git, as of its claim, its last change of hands or its end. */
export interface StoredCode {
  /** As a stored path. */
  readonly worktree: string
  /** The name of a linked repository, or null for the team's own. */
  readonly repository: string | null
  readonly branch: string | null
  readonly base: string
  readonly head: string
  /** The latest, oldest first. */
  readonly commits: readonly { hash: string; subject: string }[]
  readonly commitCount: number
  readonly files: readonly string[]
  readonly fileCount: number
  /** Null if they are not known. */
  readonly uncommitted: readonly string[] | null
  readonly uncommittedCount: number
  readonly ranges: readonly Range[]
  /** The same with the work that it goes on from: the tasks that it revises, and commits from before its claim. */
  readonly whole: readonly Range[]
  /** The tips of a former owner's commits, if `head` lacks them. */
  readonly unmerged: readonly string[]
  /** Sentences on why the commits may not be exactly the task's. */
  readonly caveats: readonly string[]
  /** How far the worktree's reflog had got. */
  readonly mark: Mark | null
  /** The worktree could not be read at the end, so `head` may not be the last commit. */
  readonly isOutdated?: boolean
}

/** Where a member began its work on a task. */
export interface CodeStart {
  readonly member: number
  /** As a stored path. */
  readonly worktree: string
  /** Null in a repository that had no commit yet. */
  readonly commit: string | null
  readonly mark: Mark | null
  /** Since when the member may have worked on the task without claiming it. Null if that is too long a guess. */
  readonly offeredAt: number | null
  /** The parts of the reflog in which the task was being checked, and the member worked on another. */
  readonly pauses?: readonly { from: Mark | null; to: Mark | null }[]
  /** The work of former owners. */
  readonly inherited?: StoredCode
  /** The task has been passed on, and its `code` has all that this member did. */
  readonly isOver?: boolean
}

/** Makes one range of those that follow each other. */
export function joinRanges(ranges: readonly Range[]): Range[] {
  const joined: Range[] = []
  for (const range of ranges) {
    const last = joined.at(-1)
    if (last?.from && last.to === range.from) joined[joined.length - 1] = { from: last.from, to: range.to }
    else joined.push(range)
  }
  return joined
}

/** One record for a piece of work and the one that went on from it. */
export function joinCode(earlier: StoredCode, later: StoredCode): StoredCode {
  const files = [...new Set([...earlier.files, ...later.files])].sort()
  return {
    ...later,
    base: earlier.commitCount > 0 ? earlier.base : later.base,
    commits: [...earlier.commits, ...later.commits].slice(-MAX_COMMITS),
    commitCount: earlier.commitCount + later.commitCount,
    files: files.slice(0, MAX_FILES),
    fileCount: Math.max(files.length, earlier.fileCount, later.fileCount),
    ranges: joinRanges([...earlier.ranges, ...later.ranges]),
    whole: joinRanges([...earlier.whole, ...later.whole]),
    caveats: [...new Set([...earlier.caveats, ...later.caveats])],
  }
}

/** Keeps the hashes and the counts, which are nobody's words. */
export function eraseCode(code: StoredCode, erased: string): StoredCode {
  const commits = code.commits.map(({ hash }) => ({ hash, subject: erased }))
  return { ...code, branch: code.branch && erased, commits, files: [], uncommitted: code.uncommitted && [] }
}
