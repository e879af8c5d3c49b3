import type { Clock } from "./clock.js"
import { SECOND } from "./duration.js"
import type { Log } from "./log.js"

const RETRY_DELAY = 5 * SECOND

/** Runs a task one at a time. Triggers during a run cause one more run, and a run that throws is retried later. */
export class CoalescingWorker {
  private running: Promise<void> | null = null
  private isTriggered = false
  private isStopped = false
  private cancelRetry = () => {}

  constructor(
    private readonly services: { clock: Clock; log: Log },
    private readonly task: () => Promise<void>,
  ) {}

  trigger(): void {
    if (this.isStopped) return
    this.isTriggered = true
    this.running ??= this.runWhileTriggered()
  }

  /** Resolves once the runs that are due have ended. */
  async settled(): Promise<void> {
    await this.running
  }

  async stop(): Promise<void> {
    this.isStopped = true
    await this.running
    this.cancelRetry()
  }

  private async runWhileTriggered(): Promise<void> {
    const { clock, log } = this.services
    // A commit triggers the worker before its callers have resumed, and one of them may be applying new settings.
    await new Promise(setImmediate)
    while (this.isTriggered && !this.isStopped) {
      this.isTriggered = false
      this.cancelRetry()
      await this.task().catch((err: unknown) => {
        log.error({ err }, "the hub could not look for its own work")
        this.isTriggered = false
        this.cancelRetry = clock.at(clock.now() + RETRY_DELAY, () => this.trigger())
      })
    }
    this.running = null
  }
}
