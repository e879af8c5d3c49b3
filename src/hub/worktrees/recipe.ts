import { EarshotError } from "../../core/errors.js"
import { endOf, listed, oneLine, quoted } from "../../core/text.js"
import type { ExecOptions } from "../system/exec.js"
import { Git } from "../system/git.js"
import { runShell } from "../system/shell.js"
import type { Context } from "../team/context.js"
import { recipeEntry } from "../team/guarded-entries.js"
import { type RecipeStep, recipeStep } from "../team/recipes.js"
import { linkedRepositoryOf } from "../team/repository.js"
import { isTrusted } from "../team/trust.js"
import { type Copied, copyFiles } from "./copying.js"
import { findFilesToCopy } from "./files-to-copy.js"

const SHOWN_LINES = 20
const SHOWN_CHARACTERS = 2000

/** What a new checkout of a repository needs before anyone can work in it. */
export interface Recipe {
  /** The repository's main worktree, from which files are copied. */
  repository: string
  copy: RecipeStep<"copy"> | null
  setup: RecipeStep<"setup"> | null
  timeout: number
}

export interface RecipeOptions extends ExecOptions {
  signal?: AbortSignal
  /** Told each step as it begins, and then the last line that `setup` has printed. */
  onProgress?(line: string): void
}

/** Refuses if a step is not trusted, since a checkout that silently lacks one would look ready. */
export async function loadRecipe(context: Context, repository: string): Promise<Recipe> {
  const { settings } = context
  const linked = linkedRepositoryOf(context, repository)
  const [copy, setup] = [recipeStep(settings, linked, "copy"), recipeStep(settings, linked, "setup")]
  const untrusted: string[] = []
  for (const entry of [copy && recipeEntry("copy", copy), setup && recipeEntry("setup", setup)])
    if (entry && !(await isTrusted(context, entry))) untrusted.push(entry.path)
  if (untrusted.length === 0) return { repository, copy, setup, timeout: settings.worktrees.timeout }
  const message = `${listed(untrusted)} in earshot.yaml ${untrusted.length > 1 ? "are" : "is"} not trusted yet.`
  throw new EarshotError("forbidden", message, "The human allows that with earshot trust.")
}

/** Refuses a `copy` that leads outside the repository, and returns notes on what it names. It changes nothing. */
export async function checkRecipe({ repository, copy }: Recipe, env: ExecOptions["env"]): Promise<string[]> {
  return copy ? (await findFilesToCopy(new Git(repository, env), repository, copy)).notes : []
}

/** Copies files into the checkout at `cwd`, and runs the set-up there. A failure's message has the end of the output. */
export async function applyRecipe(
  { repository, copy, setup, timeout }: Recipe,
  { cwd, env, signal, onProgress }: RecipeOptions,
): Promise<{ copied: Copied | null; notes: string[] }> {
  if (copy) onProgress?.(`copying ${listed(copy.value)}`)
  const found = copy && (await findFilesToCopy(new Git(repository, env), repository, copy))
  const copied = found && (await copyFiles(found.files, { from: repository, to: cwd, signal }))

  if (setup) {
    onProgress?.(`running ${quoted(setup.value)}`)
    const onOutput =
      onProgress && ((output: () => string) => onProgress(`set-up: ${oneLine(lastLines(output(), 1), 200)}`))
    const { outcome, ending, output } = await runShell(setup.value, { cwd, env, timeout, signal, onOutput })
    signal?.throwIfAborted()
    if (outcome !== "passed") {
      const fix = outcome === "timed_out" ? "Raise worktrees.timeout" : `Mend that, or ${setup.path}`
      const printed = output ? `Its output ended with:\n${lastLines(output, SHOWN_LINES)}` : "It printed nothing."
      const message = `the set-up ${quoted(setup.value)} ${ending}. ${printed}`
      throw new EarshotError("program_failed", message, `${fix} in earshot.yaml, and try again.`)
    }
  }
  return { copied, notes: found?.notes ?? [] }
}

function lastLines(output: string, count: number): string {
  return endOf(output.split("\n").slice(-count).join("\n"), SHOWN_CHARACTERS)
}
