import type { Clock } from "../../src/core/clock.js"
import { parseDuration } from "../../src/core/duration.js"

export class ManualClock implements Clock {
  private readonly tasks = new Set<{ time: number; latest: number; run: () => unknown }>()
  private awake = 0
  private asleep = 0

  constructor(private time = Date.parse("2030-01-07T09:00:00Z")) {}

  now() {
    return this.time
  }

  elapsed() {
    return this.awake
  }

  uptime() {
    return this.awake + this.asleep
  }

  at(time: number, run: () => unknown) {
    const task = { time, latest: this.awake + time - this.time, run }
    this.tasks.add(task)
    return () => void this.tasks.delete(task)
  }

  /** Time passes with the hub awake: each task runs at its moment, and finishes before the next. */
  async advance(by: string | number) {
    const end = this.awake + parseDuration(by)
    const untilDue = ({ time, latest }) => Math.min(time - this.time, latest - this.awake)
    for (;;) {
      const due = [...this.tasks].filter((task) => untilDue(task) <= end - this.awake)
      const [next] = due.sort((a, b) => untilDue(a) - untilDue(b))
      if (!next) break
      this.tasks.delete(next)
      this.pass(untilDue(next))
      await next.run()
    }
    this.pass(end - this.awake)
  }

  /** Time passes with the machine asleep: nothing runs until it wakes. */
  async sleep(by: string | number) {
    this.asleep += parseDuration(by)
    await this.setAhead(by)
  }

  async setAhead(by: string | number) {
    this.time += parseDuration(by)
    await this.advance(0)
  }

  /** Somebody sets the clock back. Nothing tells the hub. */
  setBack(by: string | number) {
    this.time -= parseDuration(by)
  }

  private pass(length: number) {
    this.time += Math.max(0, length)
    this.awake += Math.max(0, length)
  }
}
