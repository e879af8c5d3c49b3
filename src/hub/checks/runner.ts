import { join } from "node:path"
import { CoalescingWorker } from "../../core/coalescing-worker.js"
import { HOUR, MINUTE } from "../../core/duration.js"
import type { Commit } from "../store/store.js"
import { notifiesWorkers, type TeamServices } from "../team/team-services.js"
import { attemptCheck } from "./attempt.js"
import { isSameCheck, type Job, tasksToCheck } from "./jobs.js"
import { recordEnd, recordStart, takeJobs } from "./recording.js"
import { TemporaryCheckouts } from "./temporary-checkouts.js"

// Runs the check of every task that is `checking`, by comparing those tasks with the runs under way. It stores nothing
// until a run has a result, so after a restart the same comparison begins the run again.

const MAX_RUNS = 3
const FIRST_RETRY = MINUTE
const LONGEST_RETRY = HOUR

interface Run {
  job: Job
  abort: AbortController
  ended: Promise<void>
}

/** A job that met an obstacle. It is tried again when its time has come, or at once if it has changed. */
interface Retry {
  job: Job
  delay: number
  isDue: boolean
  cancel(): void
}

export class CheckRunner {
  private readonly worker: CoalescingWorker
  private readonly checkouts: TemporaryCheckouts
  private readonly runs = new Map<number, Run>()
  private readonly retries = new Map<number, Retry>()
  private cleanup: Promise<void> | undefined

  constructor(private readonly services: TeamServices) {
    this.worker = new CoalescingWorker(services, () => this.reconcile())
    this.checkouts = new TemporaryCheckouts(join(services.dir, "checks"), services.log)
  }

  async start(): Promise<void> {
    this.cleanup = this.checkouts.removeLeftovers()
    if ((await this.services.read(tasksToCheck)).length > 0) this.worker.trigger()
  }

  onCommit(commit: Commit): void {
    if (notifiesWorkers(commit)) this.worker.trigger()
  }

  async stop(): Promise<void> {
    await this.worker.stop()
    for (const { abort } of this.runs.values()) abort.abort()
    await Promise.all([this.cleanup, ...[...this.runs.values()].map(({ ended }) => ended)])
    for (const { cancel } of this.retries.values()) cancel()
  }

  private async reconcile(): Promise<void> {
    const { services, runs, retries } = this
    await this.cleanup
    // A run that ends while the jobs are read may be among them still.
    const busy = [...runs.values()].map(({ job }) => job)
    const hasTasks = (await services.read(tasksToCheck)).length > 0
    const jobs = hasTasks ? await services.change((change) => takeJobs(change, services.hubId())) : []

    for (const run of runs.values()) if (!jobs.some((job) => isSameCheck(job, run.job))) run.abort.abort()
    for (const [task, retry] of retries) {
      if (jobs.some((job) => isSameTry(job, retry.job))) continue
      retry.cancel()
      retries.delete(task)
    }
    for (const job of jobs) {
      // Two runs in one worktree would share its ports and its build folders.
      const isBusy = busy.some(({ task, worktree }) => task === job.task || worktree === job.worktree)
      if (isBusy || busy.length >= MAX_RUNS || retries.get(job.task)?.isDue === false) continue
      const abort = new AbortController()
      busy.push(job)
      runs.set(job.task, { job, abort, ended: this.run(job, abort.signal) })
    }
  }

  private async run(job: Job, signal: AbortSignal): Promise<void> {
    const { services, checkouts } = this
    const onReady = () => services.change((change) => recordStart(change, job))
    try {
      const attempt = await attemptCheck(job, { checkouts, signal, onReady })
      if (signal.aborted) return
      if ("obstacle" in attempt) this.tryLater(job)
      await services.change((change) => recordEnd(change, job, attempt))
    } catch (err) {
      services.log.error({ err }, "the result of a check could not be stored")
      this.tryLater(job)
    } finally {
      this.runs.delete(job.task)
      this.worker.trigger()
    }
  }

  private tryLater(job: Job): void {
    const { clock } = this.services
    const last = this.retries.get(job.task)
    last?.cancel()
    const delay = last ? Math.min(2 * last.delay, LONGEST_RETRY) : FIRST_RETRY
    const cancel = clock.at(clock.now() + delay, () => {
      retry.isDue = true
      this.worker.trigger()
    })
    const retry = { job, delay, isDue: false, cancel }
    this.retries.set(job.task, retry)
  }
}

function isSameTry(a: Job, b: Job): boolean {
  return isSameCheck(a, b) && JSON.stringify(a.recipe) === JSON.stringify(b.recipe)
}
