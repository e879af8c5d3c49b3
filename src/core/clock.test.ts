import { afterEach, beforeEach, expect, test, vi } from "vitest"
import { systemClock } from "./clock.js"
import { DAY, HOUR, MINUTE } from "./duration.js"

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

test("a task further off than Node's timers reach runs at its time, and a cancelled one never", () => {
  const [task, cancelled] = [vi.fn(), vi.fn()]
  systemClock.at(Date.now() + 30 * DAY, task)
  const cancel = systemClock.at(Date.now() + HOUR, cancelled)
  vi.advanceTimersByTime(MINUTE)
  cancel()
  vi.setSystemTime(Date.now() + 30 * DAY - 2 * MINUTE)
  vi.advanceTimersByTime(MINUTE - 1)
  expect(task).not.toHaveBeenCalled()
  vi.advanceTimersByTime(1)
  expect([task.mock.calls.length, cancelled.mock.calls.length]).toEqual([1, 0])
})

test("a task that fell due while the machine slept runs soon after it wakes", () => {
  const task = vi.fn()
  systemClock.at(Date.now() + HOUR, task)
  vi.setSystemTime(Date.now() + DAY)
  vi.advanceTimersByTime(MINUTE)
  expect(task).toHaveBeenCalledOnce()
})
