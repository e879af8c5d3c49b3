import type { Clock } from "../../src/core/clock.js"
import { parseDuration } from "../../src/core/duration.js"

export class ManualClock implements Clock {
  private readonly tasks = new Set<{ time: number; run: () => unknown }>()

  constructor(private time = Date.parse("2030-01-07T09:00:00Z")) {}

  now() {
    return this.time
  }

  at(time: number, run: () => unknown) {
    const task = { time, run }
    this.tasks.add(task)
    return () => void this.tasks.delete(task)
  }

  /** Time passes with the hub awake: each task runs at its moment, and finishes before the next. */
  async advance(by: string | number) {
    const end = this.time + parseDuration(by)
    for (;;) {
      const [next] = [...this.tasks].filter(({ time }) => time <= end).sort((a, b) => a.time - b.time)
      if (!next) break
      this.tasks.delete(next)
      this.time = Math.max(this.time, next.time)
      await next.run()
    }
    this.time = end
  }

  /** Time passes with the machine asleep: nothing runs until it wakes. */
  async sleep(by: string | number) {
    this.time += parseDuration(by)
    await this.advance(0)
  }
}
