import { existsSync } from "node:fs"
import { EarshotError, errorMessage } from "../../core/errors.js"
import { endOf } from "../../core/text.js"
import { runShell } from "../system/shell.js"
import type { CheckResult } from "../work/checking/results.js"
import type { Obstacle } from "../work/checking/stored-check.js"
import { applyRecipe } from "../worktrees/recipe.js"
import { fingerprintOf } from "./fingerprint.js"
import type { Job } from "./jobs.js"
import type { TemporaryCheckouts } from "./temporary-checkouts.js"

// A result must be true of the commit. The owner's worktree is set up already, so the check runs there if that holds
// exactly the commit. But the owner goes on working, so the result counts only if nothing there was touched meanwhile.
// Otherwise the check runs in a fresh checkout, which nobody else uses.

const OUTPUT_KEPT = 8000

export type Attempt = { result: CheckResult; isFresh: boolean } | { obstacle: Obstacle; error?: string }

export interface AttemptOptions {
  checkouts: TemporaryCheckouts
  signal: AbortSignal
  /** Called when nothing is left in the way of the command. */
  onReady(): Promise<void>
}

/** What it returns after the signal means nothing. */
export async function attemptCheck(job: Job, options: AttemptOptions): Promise<Attempt> {
  try {
    const result = await inWorktree(job, options)
    return result ? { result, isFresh: false } : await inFreshCheckout(job, options)
  } catch (cause) {
    const why = "a fresh checkout of its commit could not be made and set up"
    return { obstacle: { cause: "checkout", why }, error: errorMessage(cause) }
  }
}

async function inWorktree(job: Job, options: AttemptOptions): Promise<CheckResult | null> {
  const before = await fingerprintOf(job)
  if (before === null) return null
  const result = await runCommand(job, job.worktree, options)
  return (await fingerprintOf(job)) === before ? result : null
}

async function inFreshCheckout(job: Job, options: AttemptOptions): Promise<Attempt> {
  const { recipe, repository } = job
  const { checkouts, signal } = options
  const env = job.env.checkout
  if (!recipe)
    return {
      obstacle: { cause: "untrusted_recipe", why: "it needs a fresh checkout, and copy or setup is not trusted" },
    }
  if (!existsSync(repository)) throw new EarshotError("not_found", `${repository} is gone.`)
  return checkouts.use(job, async (cwd) => {
    await applyRecipe(recipe, { cwd, env, signal })
    return { result: await runCommand(job, cwd, options), isFresh: true }
  })
}

async function runCommand(job: Job, cwd: string, { signal, onReady }: AttemptOptions): Promise<CheckResult> {
  const { commit, command, timeout } = job
  await onReady()
  const start = performance.now()
  const { outcome, output } = await runShell(command, { cwd, env: job.env.check, timeout, signal })
  if (outcome === "aborted") throw signal.reason
  const duration = outcome === "timed_out" ? timeout : Math.round(performance.now() - start)
  return { commit, command, duration, outcome, output: endOf(output, OUTPUT_KEPT) }
}
