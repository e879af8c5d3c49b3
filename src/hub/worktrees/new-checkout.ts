import { lstatSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Environment } from "../../core/environment.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { searchPathOf } from "../../core/user-paths.js"
import { findRepository, repositoryOfTeam } from "../../shared/local/location.js"
import { requireInstalled } from "../system/exec.js"
import { thisHub } from "../system/processes.js"
import type { Call, PrepareContext } from "../team/context.js"
import { createParentFolder } from "./folders.js"
import { type BranchChoice, WorktreeGit } from "./git.js"
import type { Creation } from "./in-progress.js"
import { withWorktreeLock } from "./lock.js"
import { applyRecipe, type Recipe, type RecipeOptions } from "./recipe.js"
import { type WorktreeSpec, worktreesFolder } from "./records.js"

// The steps that `worktree create` and `up` share.

/** The start of the spec for a new worktree in the repository whose main worktree is `repository`. */
export function startSpec(call: Call, name: string, repository: string, env: Environment) {
  if (!findRepository(repository)) {
    const hint = "Run git init, and make a first commit."
    throw new EarshotError("conflict", `${repository} is not a git repository, so it can't have worktrees.`, hint)
  }
  if (!repositoryOfTeam(repository))
    throw new EarshotError(
      "conflict",
      `this team's folder, ${repository}, is not the top of its git repository, so the team can't have worktrees.`,
      "Run git init in that folder, and make a first commit.",
    )
  requireInstalled("git", env)
  const path = join(worktreesFolder(call, repository), name)
  const creator = call.speaker.id
  return { name, repository, path, creator, keyHash: null, searchPath: searchPathOf(env), copied: null, hub: thisHub() }
}

export function completeSpec(
  start: Omit<WorktreeSpec, keyof BranchChoice>,
  choice: BranchChoice,
  recipe: Recipe,
): WorktreeSpec {
  const { branch, branchStart, base } = choice
  return { ...start, branch, branchStart, base, hasRecipe: Boolean(recipe.copy || recipe.setup) }
}

export function requireFreeFolder(path: string): void {
  if (orNull(() => lstatSync(path)))
    throw new EarshotError("conflict", `${path} is there already.`, "Choose another name, or move that away.")
}

export async function addCheckout(spec: WorktreeSpec, choice: BranchChoice, env: Environment): Promise<void> {
  createParentFolder(dirname(spec.path))
  await new WorktreeGit(spec.repository, env).addWorktree(spec.path, choice)
}

/** Applies the recipe, until the caller hangs up, the hub stops or the worktree is removed. */
export async function setUp(
  context: PrepareContext,
  creation: Creation,
  { recipe, ...options }: RecipeOptions & { recipe: Recipe },
) {
  if (!recipe.copy && !recipe.setup) return { copied: null, notes: [] }
  const signal = AbortSignal.any([
    context.signal(),
    creation.interruption.signal,
    ...(options.signal ? [options.signal] : []),
  ])
  const report = (line: string) => {
    creation.progress = line
    options.onProgress?.(line)
  }
  try {
    const result = await applyRecipe(recipe, { ...options, signal, onProgress: report })
    signal.throwIfAborted()
    return result
  } catch (cause) {
    if (!signal.aborted) throw cause
    throw signal.reason instanceof EarshotError
      ? signal.reason
      : new EarshotError("wait_over", "the caller has hung up.")
  }
}

/** Runs `work`, which pushes the undo of each step. If it fails, those run, the last first. */
export async function withRollback<Result>(
  context: PrepareContext,
  work: (undoStack: (() => unknown)[]) => Promise<Result>,
): Promise<Result> {
  const undoStack: (() => unknown)[] = []
  try {
    return await work(undoStack)
  } catch (cause) {
    // Failures while undoing are ignored, so that the caller gets the original error.
    const undoAll = async () => {
      for (const undo of undoStack.reverse()) await Promise.allSettled([Promise.resolve().then(undo)])
    }
    if (undoStack.length > 0) await Promise.allSettled([withWorktreeLock(context, undoAll)])
    throw cause
  }
}
