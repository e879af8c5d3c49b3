import { checkRequested } from "../../../contract/events/checks.js"
import { shortCommit } from "../../../contract/wording/check.js"
import { EarshotError } from "../../../core/errors.js"
import { listed, quoted } from "../../../core/text.js"
import { isGuestCall } from "../../team/access.js"
import type { Context, WriteCall } from "../../team/context.js"
import { recipeEntry } from "../../team/guarded-entries.js"
import { type RecipeStep, recipeStep } from "../../team/recipes.js"
import { THIS_MACHINE } from "../../team/sessions.js"
import { fromStoredPath, toStoredPath } from "../../team/stored-paths.js"
import { isTrusted } from "../../team/trust.js"
import type { StoredCode } from "../code/record.js"
import { worktreeAt } from "../code/workplace.js"
import { formatTaskId, type StoredTask, updateTask } from "../tasks.js"
import { withdrawObstacle } from "./obstacles.js"
import { NO_CHECK_YET, type PendingCheck } from "./stored-check.js"

// Which tasks get a check, and making one wait for it.

export interface CheckRequest {
  step: RecipeStep<"check">
  pending: PendingCheck
}

/** For a task that its owner finishes. Null unless it does so in a linked git worktree of a repository with a check. */
export function checkFor(call: WriteCall, task: StoredTask): CheckRequest | null {
  const { tx, root, settings, speaker } = call
  const { code, codeStart } = task
  const step = code && recipeStep(settings, code.repository, "check")
  // The record may be a former owner's. And a guest runs no program on this machine.
  if (!step || code.isOutdated || codeStart?.member !== speaker.id || isGuestCall(call)) return null
  const found = worktreeAt(fromStoredPath(root, code.worktree))
  if (!found || found.gitDir === found.commonDir) return null
  if (code.commitCount === 0 && code.uncommitted?.length) throw nothingCommitted(task, code.uncommitted)
  const pending = {
    commit: code.head,
    since: tx.now,
    worktree: code.worktree,
    mainWorktree: toStoredPath(root, found.mainWorktree),
    repository: code.repository,
    host: { machine: THIS_MACHINE, root },
    obstacle: null,
  }
  return { step, pending }
}

/** Whether the task has work from a linked git worktree, which a reader would take to have passed the check. */
export function shouldBeChecked({ root, settings }: Context, { check, code, codeStart }: StoredTask): boolean {
  if (check) return true
  if (!code || (code.commitCount === 0 && !code.isOutdated)) return false
  const isInMainWorktree = ({ worktree }: StoredCode) => {
    const found = worktreeAt(fromStoredPath(root, worktree))
    return found !== null && found.gitDir === found.commonDir
  }
  return (
    recipeStep(settings, code.repository, "check") !== null &&
    ![code, codeStart?.inherited ?? code].every(isInMainWorktree)
  )
}

/** The check would pass on the commit from before the work, and prove nothing. */
function nothingCommitted(task: StoredTask, files: readonly string[]): EarshotError {
  const id = formatTaskId(task)
  return new EarshotError(
    "conflict",
    `${id} must pass its check on a commit, and has only uncommitted changes: ${listed(files.map(quoted), "and", 3)}.`,
    `Commit them, or remove them if they are no part of ${id}, and finish it again.`,
  )
}

/** Returns notes for the caller. A check of the same commit that is under way goes on. */
export async function requestCheck(call: WriteCall, task: StoredTask, request: CheckRequest): Promise<string[]> {
  const { tx, speaker } = call
  const { step, pending } = request
  const { check = NO_CHECK_YET, code } = task
  const same = check.pending?.commit === pending.commit ? check.pending : null
  if (!same) await withdrawObstacle(call, task)
  const kept = same && { since: same.since, obstacle: same.obstacle }
  await updateTask(tx, task, { state: "checking", check: { ...check, pending: { ...pending, ...kept } } })
  tx.emit(checkRequested, { actor: speaker }, { task: formatTaskId(task), commit: pending.commit })

  const when = (await isTrusted(call, recipeEntry("check", step))) ? "" : ", once a human has run earshot trust"
  const without = code?.uncommitted?.length ? " The check leaves out what is uncommitted." : ""
  const next = speaker.human ? "You are told only if it fails." : "Don't wait for it: you are woken only if it fails."
  return [
    `It is done when ${quoted(step.value)} has passed on ${shortCommit(pending.commit)}${when}.${without} ${next}`,
  ]
}
