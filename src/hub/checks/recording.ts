import type { WriteContext } from "../team/context.js"
import { clearObstacle, reportObstacle, updatePending } from "../work/checking/obstacles.js"
import { applyResult, finishUnchecked, quoteOutput } from "../work/checking/results.js"
import type { Attempt } from "./attempt.js"
import { type CheckingTask, isJob, isSameCheck, type Job, jobFor, tasksToCheck } from "./jobs.js"

// The runner's writes. Anything may have happened to a task while its check ran, so each looks at the task again.

const IN_FRESH_CHECKOUT = " It ran in a fresh checkout, since the worktree didn't hold exactly that commit."

/** Settles the checks that have nothing to run, and returns the others. */
export async function takeJobs(change: WriteContext, hub: number): Promise<Job[]> {
  const jobs: Job[] = []
  for (const found of await tasksToCheck(change)) {
    const job = await jobFor(change, found)
    const task = found.check.pending.hub === hub ? found : await updatePending(change, found, { hub })
    if (isJob(job)) {
      jobs.push(job)
      const cause = found.check.pending.obstacle?.cause
      const stands = cause === "checkout" || (cause === "untrusted_recipe" && !job.recipe)
      if (!stands) await clearObstacle(change, task)
    } else if (job === "removed") await finishUnchecked(change, task)
    else await reportObstacle(change, task, { cause: "untrusted", why: `${job.untrusted} is not trusted` })
  }
  return jobs
}

async function taskOf(change: WriteContext, job: Job): Promise<CheckingTask | undefined> {
  const task = (await tasksToCheck(change)).find(({ number }) => number === job.task)
  const current = task && (await jobFor(change, task))
  return current && isJob(current) && isSameCheck(current, job) ? task : undefined
}

/** A checkout that has failed stays an obstacle until now, so that each new try doesn't tell the humans again. */
export async function recordStart(change: WriteContext, job: Job): Promise<void> {
  const task = await taskOf(change, job)
  if (task) await clearObstacle(change, task)
}

export async function recordEnd(change: WriteContext, job: Job, attempt: Attempt): Promise<void> {
  const task = await taskOf(change, job)
  if (!task) return
  if ("result" in attempt) return applyResult(change, task, attempt.result, attempt.isFresh ? IN_FRESH_CHECKOUT : "")
  const details = attempt.error && quoteOutput(task, "What went wrong", attempt.error)
  await reportObstacle(change, task, attempt.obstacle, details)
}
