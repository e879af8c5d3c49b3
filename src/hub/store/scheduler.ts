import type { Clock } from "../../core/clock.js"
import { MINUTE, SECOND } from "../../core/duration.js"
import { errorCode } from "../../core/errors.js"
import type { Log } from "../../core/log.js"
import { isDatabaseFailure } from "./database.js"
import type { Store } from "./store.js"
import type { TimerRow } from "./tables.js"
import { cancelTimer, nextDueTimer, setTimer } from "./timers.js"
import type { Transaction } from "./transaction.js"

const MAX_TIMERS_PER_BATCH = 200
const RETRY_AFTER_OUTAGE = 5 * SECOND
const RETRY_AFTER_ERROR = MINUTE

/** Sleeps until the next timer is due, and fires it in the transaction that removes it, so that it fires once. */
export class Scheduler {
  hasWorkAhead = false
  private alarm: { time: number; cancel(): void } | null = null
  private isStopped = false

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly log: Log,
    private readonly fire: (tx: Transaction, timer: TimerRow) => Promise<void>,
  ) {
    store.catchUp = () => this.fireDue()
    store.onCommit(({ nextAlarm, hasWorkAhead }) => {
      this.hasWorkAhead = hasWorkAhead
      this.setAlarm(nextAlarm)
    })
  }

  async fireDue(): Promise<void> {
    try {
      await this.store.write(async (tx) => {
        for (let fired = 0; fired < MAX_TIMERS_PER_BATCH; fired++) {
          const timer = await nextDueTimer(tx)
          if (!timer) return
          await this.fireOne(tx, timer)
        }
      })
    } catch (err) {
      this.log.error({ err }, "timers could not run")
      this.setAlarm(this.clock.now() + RETRY_AFTER_OUTAGE)
    }
  }

  stop(): void {
    this.setAlarm(null)
    this.isStopped = true
    this.store.catchUp = null
  }

  private async fireOne(tx: Transaction, timer: TimerRow): Promise<void> {
    await cancelTimer(tx, timer)
    try {
      await tx.savepoint(() => this.fire(tx, timer))
    } catch (err) {
      if (isDatabaseFailure(errorCode(err))) throw err
      this.log.error({ err, timer: timer.kind }, "a timer failed")
      await setTimer(tx, timer, tx.now + RETRY_AFTER_ERROR, { canWait: timer.can_wait === 1 })
    }
  }

  private setAlarm(time: number | null): void {
    if (this.isStopped || time === (this.alarm?.time ?? null)) return
    this.alarm?.cancel()
    const ring = () => {
      this.alarm = null
      return this.fireDue()
    }
    this.alarm = time === null ? null : { time, cancel: this.clock.at(time, ring) }
  }
}
