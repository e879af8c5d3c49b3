import { counted, oneLine, printable, withCommas } from "../../core/text.js"
import type { Task } from "../task.js"

// Formats a task's code, for terminals and models alike. A command ends its line, so that it can be copied.

type Code = NonNullable<Task["code"]>
export type EarlierCode = NonNullable<Task["earlierCode"]>[number]

const MAX_COMMITS = 5
const MAX_FILES = 10

/** Empty if there is nothing to tell. */
export function describeCode(code: Code, label = "Code", merge: string | null = null): string[] {
  const { branch, repository, commitCount, uncommittedCount, diff, wholeDiff, caveats } = code
  if (commitCount + uncommittedCount + caveats.length === 0 && !wholeDiff) return []
  const where = `${branch === null ? "on no branch" : `on branch ${oneLine(branch, 100)}`}${repository ? ` in ${oneLine(repository)}` : ""}`
  const commits = code.commits
    .slice(-MAX_COMMITS)
    .map(({ hash, subject }) => `${hash.slice(0, 7)} ${oneLine(subject, 72)}`)
  const latest = commitCount > commits.length ? ", ending with" : ":"
  return [
    commitCount > 0
      ? `${label}: ${counted(commitCount, "commit")} ${where}${latest} ${commits.join("; ")}`
      : `${label}: no commits ${where}`,
    ...caveats,
    code.fileCount > 0 && `Files: ${listFiles(code.files, code.fileCount)}`,
    uncommittedCount > 0 && `Left uncommitted: ${listFiles(code.uncommitted ?? [], uncommittedCount)}`,
    diff && `Diff: ${printable(diff)}`,
    wholeDiff && `With the work before it: ${printable(wholeDiff)}`,
    merge && `To build on it: ${merge}`,
  ].filter((line) => typeof line === "string")
}

export function describeEarlierCode({ task, code, merge }: EarlierCode): string[] {
  return describeCode(code, `Code of ${task}`, merge)
}

/** `files` may be only the first of `count`. */
export function listFiles(files: readonly string[], count: number): string {
  const shown = files.slice(0, MAX_FILES).map((file) => oneLine(file, 120))
  if (shown.length === 0) return counted(count, "file")
  return shown.join(", ") + (count > shown.length ? ` and ${withCommas(count - shown.length)} more` : "")
}
