import { expect, test } from "vitest"
import { formatDuration, parseDuration } from "./duration.js"

test.for([
  ["500ms", 500],
  ["2s", 2000],
  ["30m", 1_800_000],
  ["4h", 14_400_000],
  ["7d", 604_800_000],
  ["1h30m", 5_400_000],
  [" 1.5 H ", 5_400_000],
  ["2 min", 120_000],
  [250, 250],
])("%j lasts %i milliseconds", ([written, length]) => {
  expect(parseDuration(written)).toBe(length)
})

test.for(["", "30", "-5m", "5 months", "1h30", "soon", -1, Number.NaN])("%j is refused, with examples", (written) => {
  expect(() => parseDuration(written)).toThrow("500ms, 2s, 30m")
})

test("a duration too long for a date is refused by its limit", () => {
  expect(() => parseDuration("99999999999999d")).toThrow("ten years")
})

test("a length of time is said in one unit", () => {
  expect([-5, 500, 59_000, 59_900, 720_000, 10_800_000, 259_200_000].map(formatDuration)).toEqual([
    "0 ms",
    "500 ms",
    "59 s",
    "1 min",
    "12 min",
    "3 h",
    "3 days",
  ])
})
