import { SECOND } from "../../../core/duration.js"
import { readGitFile } from "./head.js"

// History can't tell a task's commits from those that a merge or a rebase brought in, and agents share one author name.
// But each worktree has its own reflog of HEAD, which says how every commit came to be there.

export interface ReflogEntry {
  /** Null before the first commit of a branch. */
  from: string | null
  to: string
  /** Rounded down to the second. */
  at: number
  /** As in `commit (amend)`, `checkout` or `pull --rebase (pick)`. */
  action: string
  /** A commit's subject, or else what the action did. */
  detail: string
}

/** Names an entry, and so a moment, more exactly than a time does. It outlasts git's pruning of the log. */
export type Mark = Pick<ReflogEntry, "from" | "to" | "at">

const ENTRY = /^([\da-f]+) ([\da-f]+) .*?> (\d+) [+-]\d+(?:\t(.*?)(?:: (.*))?)?$/s

/** The oldest first. Empty where git keeps no reflog. */
export function readReflog(gitDir: string): ReflogEntry[] {
  return readLines(gitDir).flatMap(parseEntry)
}

export function readMark(gitDir: string): Mark | null {
  return markOf(readLines(gitDir).slice(-1).flatMap(parseEntry))
}

/** The mark of the last entry. */
export function markOf(entries: readonly ReflogEntry[]): Mark | null {
  const last = entries.at(-1)
  return last ? { from: last.from, to: last.to, at: last.at } : null
}

/** A mark for a log that was not read at that time. */
export function markBefore(time: number): Mark {
  return { from: null, to: "", at: time - SECOND }
}

/** The index of the first entry that was written after the mark. */
export function indexAfter(entries: readonly ReflogEntry[], mark: Mark | null): number {
  if (!mark) return 0
  const found = entries.findLastIndex(({ from, to, at }) => at === mark.at && from === mark.from && to === mark.to)
  return found >= 0 ? found + 1 : indexAfterTime(entries, mark.at)
}

export function indexAfterTime(entries: readonly ReflogEntry[], time: number): number {
  return entries.findLastIndex(({ at }) => at <= time) + 1
}

function readLines(gitDir: string): string[] {
  return readGitFile(gitDir, "logs/HEAD").trimEnd().split("\n")
}

function parseEntry(line: string): ReflogEntry[] {
  const [, from, to, seconds, action = "", detail = ""] = ENTRY.exec(line) ?? []
  if (!from || !to) return []
  return [{ from: /^0+$/.test(from) ? null : from, to, at: Number(seconds) * SECOND, action, detail }]
}
