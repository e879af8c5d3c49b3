import { counted, listed, oneLine } from "../../core/text.js"
import type { RemovedWorktree, Worktree } from "../worktree.js"

// Formats worktrees, for terminals and models alike.

export function describeChanges({ missing, ahead, behind, uncommitted, setup }: Worktree): string {
  if (setup) return "being set up"
  const commits = ahead === null ? "no branch" : `${ahead} ahead, ${behind} behind`
  if (missing) return `${commits}, folder missing`
  return uncommitted.length > 0 ? `${commits}, ${counted(uncommitted.length, "uncommitted file")}` : commits
}

export function describeFiles(files: readonly string[]): string {
  return listed(
    files.map((file) => oneLine(file, 80)),
    "and",
    5,
  )
}

function describeProgram({ client, command, session, running, exitStatus }: NonNullable<Worktree["program"]>): string {
  const program = client ?? JSON.stringify(oneLine(command ?? "", 60))
  if (running) return `${program} runs in tmux: tmux attach -t ${session}`
  return `${program} has ended${exitStatus === null ? "" : `, with status ${exitStatus}`}.`
}

function describeStart({ program, prompt, notes, setup }: Worktree): string[] {
  if (setup)
    return [`Its set-up is ${setup}`, "Its agent starts after that. If it fails, its creator is told.", ...notes]
  const delivery =
    prompt && (prompt.delivered ? "The prompt is delivered." : `The prompt is not delivered: ${prompt.waitingOn}.`)
  return [program && describeProgram(program), delivery, ...notes].filter((line) => line !== null)
}

export function describeCreated(worktree: Worktree): string[] {
  const { member, role, branch, path } = worktree
  return [`${member} (${role}) has the branch ${branch}, in ${path}`, ...describeStart(worktree)]
}

export function describeWorktree(worktree: Worktree): string[] {
  const { member, role, state, reports, branch, base, path, uncommitted } = worktree
  return [
    `${member}${role ? ` (${role})` : ""} is ${state}, and has filed ${counted(reports, "report")}.`,
    `Folder: ${path}`,
    `Branch: ${branch}, from ${base}: ${describeChanges({ ...worktree, uncommitted: [] })}`,
    ...(uncommitted.length > 0 ? [`Uncommitted: ${describeFiles(uncommitted)}`] : []),
    ...describeStart(worktree),
  ]
}

export function describeRemoved({ name, branch, branchKept, memberKept, reports, notes }: RemovedWorktree): string[] {
  const kept = [branchKept && `the branch ${branch}`, reports > 0 && counted(reports, "report")].filter(
    (one) => one !== false,
  )
  return [
    `${name} is removed, and its member ${memberKept ? "gets a new worktree at the next earshot up" : "has retired"}.${kept.length > 0 ? ` Kept: ${listed(kept)}.` : ""}`,
    ...notes,
  ]
}
