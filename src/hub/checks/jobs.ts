import { EarshotError } from "../../core/errors.js"
import type { TeamLocation } from "../../shared/local/location.js"
import type { Context } from "../team/context.js"
import { recipeEntry } from "../team/guarded-entries.js"
import { recipeStep } from "../team/recipes.js"
import { requireRepository } from "../team/repository.js"
import { THIS_MACHINE } from "../team/sessions.js"
import { fromStoredPath } from "../team/stored-paths.js"
import { isTrusted } from "../team/trust.js"
import type { PendingCheck } from "../work/checking/stored-check.js"
import { type StoredTask, unfinishedTasks } from "../work/tasks.js"
import { loadRecipe, type Recipe } from "../worktrees/recipe.js"
import { worktreesFolder } from "../worktrees/records.js"
import { type Environments, environmentsFor } from "./environment.js"

export type CheckingTask = StoredTask & { check: { pending: PendingCheck } }

/** All that a run of a check needs, so that it reads nothing from the database. */
export interface Job {
  team: TeamLocation
  task: number
  commit: string
  command: string
  timeout: number
  worktree: string
  /** The main worktree of its repository. */
  repository: string
  /** Where a fresh checkout is made. */
  folder: string
  /** For a fresh checkout. Null while `copy` or `setup` is not trusted. */
  recipe: Recipe | null
  env: Environments
}

/** The tasks that are this hub's to check, in the order in which they were finished. */
export async function tasksToCheck({ tx, isShared, root }: Context): Promise<CheckingTask[]> {
  const isHere = ({ host }: PendingCheck) => !isShared || (host.machine === THIS_MACHINE && host.root === root)
  return (await unfinishedTasks(tx))
    .filter((task): task is CheckingTask => task.state === "checking" && Boolean(task.check?.pending))
    .filter(({ check }) => isHere(check.pending))
    .sort((a, b) => a.check.pending.since - b.check.pending.since)
}

/** The settings may have changed since the task was finished, and it is today's that count. */
export async function jobFor(context: Context, task: CheckingTask): Promise<Job | "removed" | { untrusted: string }> {
  const { root, roster, settings } = context
  const { pending } = task.check
  const step = recipeStep(settings, pending.repository, "check")
  if (!step) return "removed"
  if (!(await isTrusted(context, recipeEntry("check", step)))) return { untrusted: step.path }
  const worktree = fromStoredPath(root, pending.worktree)
  const repository = fromStoredPath(root, pending.mainWorktree)
  const recipe = await loadRecipe(context, repository).catch((cause: unknown) => {
    if (cause instanceof EarshotError && cause.code === "forbidden") return null
    throw cause
  })
  const env = await environmentsFor(context, roster.get(task.owner ?? task.creator), worktree)
  const { timeout } = settings.worktrees
  return {
    team: requireRepository(context),
    task: task.number,
    commit: pending.commit,
    command: step.value,
    timeout,
    worktree,
    repository,
    folder: worktreesFolder(context, repository),
    recipe,
    env,
  }
}

export function isJob(found: Awaited<ReturnType<typeof jobFor>>): found is Job {
  return typeof found === "object" && "command" in found
}

/** Whether the result of one says anything about the other. */
export function isSameCheck(a: Job, b: Job): boolean {
  return a.task === b.task && a.commit === b.commit && a.command === b.command
}
