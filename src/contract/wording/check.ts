import { formatDuration } from "../../core/duration.js"
import { endOf } from "../../core/text.js"
import type { CheckAttempt, TaskCheck } from "../check.js"

/** How much of a failed check's output a model is given. */
export const OUTPUT_SHOWN = 2000

export function shortCommit(commit: string): string {
  return commit.slice(0, 7)
}

/** As in "failed on 3f9c2ab after 12 s". */
export function describeAttempt({ outcome, commit, duration }: Omit<CheckAttempt, "at">): string {
  const took = outcome === "skipped" ? "" : ` after ${formatDuration(duration)}`
  return `${outcome.replace("_", " ")} on ${shortCommit(commit)}${took}`
}

/** A line for each attempt. Only a failure that still stands has its output. */
export function checkLines(check: TaskCheck | null | undefined): string[] {
  if (!check) return []
  const { commit, obstacle, attempts } = check
  const lines = attempts.map((attempt) => `Check ${describeAttempt(attempt)}`)
  if (commit)
    return [...lines, `Check of ${shortCommit(commit)} ${obstacle ? `waits, since ${obstacle}` : "under way"}`]
  const last = attempts.at(-1)
  return last?.output && last.outcome !== "passed" ? [...lines, endOf(last.output, OUTPUT_SHOWN)] : lines
}
