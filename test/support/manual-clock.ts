import type { Clock } from "../../src/core/clock.js"
import { parseDuration } from "../../src/core/duration.js"

/** A fake clock. Time passes only when the test says so, and nothing runs in between. */
export class ManualClock implements Clock {
  /** A task is due at the wall-clock `time`, or when `elapsed()` reaches `latest`, whichever comes first. */
  private readonly tasks = new Set<{ time: number; latest: number; run: () => unknown }>()
  private awakeMs = 0
  private asleepMs = 0

  constructor(private time = Date.parse("2030-01-07T09:00:00Z")) {}

  now() {
    return this.time
  }

  elapsed() {
    return this.awakeMs
  }

  uptime() {
    return this.awakeMs + this.asleepMs
  }

  at(time: number, run: () => unknown) {
    const task = { time, latest: this.awakeMs + time - this.time, run }
    this.tasks.add(task)
    return () => void this.tasks.delete(task)
  }

  /** Lets time pass. Each task that falls due runs at its own time, and finishes before the next starts. */
  async advance(by: string | number) {
    const end = this.awakeMs + parseDuration(by)
    const untilDue = ({ time, latest }) => Math.min(time - this.time, latest - this.awakeMs)
    for (;;) {
      const due = [...this.tasks].filter((task) => untilDue(task) <= end - this.awakeMs)
      const [next] = due.sort((a, b) => untilDue(a) - untilDue(b))
      if (!next) break
      this.tasks.delete(next)
      this.pass(untilDue(next))
      await next.run()
    }
    this.pass(end - this.awakeMs)
  }

  /** Lets time pass with the machine suspended. Overdue tasks run together at the end. */
  async sleep(by: string | number) {
    this.asleepMs += parseDuration(by)
    await this.setAhead(by)
  }

  /** Sets the wall clock forward, and runs the tasks that are then overdue. */
  async setAhead(by: string | number) {
    this.time += parseDuration(by)
    await this.advance(0)
  }

  /** Sets the wall clock back, without telling the hub. */
  setBack(by: string | number) {
    this.time -= parseDuration(by)
  }

  private pass(ms: number) {
    this.time += Math.max(0, ms)
    this.awakeMs += Math.max(0, ms)
  }
}
