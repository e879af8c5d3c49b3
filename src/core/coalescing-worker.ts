import type { Clock } from "./clock.js"
import { SECOND } from "./duration.js"
import type { Log } from "./log.js"

const RETRY_AFTER_FAULT = 5 * SECOND

/** Looks once for any number of hints, and once more if one came while it looked. */
export class CoalescingWorker {
  private underWay: Promise<void> | null = null
  private isHinted = false
  private isStopped = false
  private cancelRetry = () => {}

  constructor(
    private readonly services: { clock: Clock; log: Log },
    private readonly look: () => Promise<void>,
  ) {}

  trigger(): void {
    if (this.isStopped) return
    this.isHinted = true
    this.underWay ??= this.lookWhileHinted()
  }

  async stop(): Promise<void> {
    this.isStopped = true
    await this.underWay
    this.cancelRetry()
  }

  private async lookWhileHinted(): Promise<void> {
    const { clock, log } = this.services
    // A hint comes before the commit's callers have gone on, and one of them may be putting new settings in place.
    await new Promise(setImmediate)
    while (this.isHinted && !this.isStopped) {
      this.isHinted = false
      this.cancelRetry()
      await this.look().catch((err: unknown) => {
        log.error({ err }, "the hub could not look for its own work")
        this.isHinted = false
        this.cancelRetry = clock.at(clock.now() + RETRY_AFTER_FAULT, () => this.trigger())
      })
    }
    this.underWay = null
  }
}
