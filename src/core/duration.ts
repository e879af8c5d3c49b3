import { EarshotError } from "./errors.js"
import { quoted } from "./text.js"

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

const UNITS: Record<string, number> = { ms: 1, s: SECOND, sec: SECOND, m: MINUTE, min: MINUTE, h: HOUR, d: DAY }
const PART = /(\d+(?:\.\d+)?) ?(ms|sec|min|s|m|h|d) ?/gy
const MAX_DURATION = 3650 * DAY
const MAX_TEXT_LENGTH = 100

/** Parses `500ms`, `2s`, `30m`, `4h`, `7d` or `1h30m` into milliseconds. A number is milliseconds already. */
export function parseDuration(value: string | number): number {
  const length = typeof value === "number" ? value : sumOfParts(value.trim())
  if (length >= 0 && length <= MAX_DURATION) return Math.round(length)
  throw new EarshotError(
    "invalid_input",
    length > MAX_DURATION
      ? `${quoted(String(value))} is longer than the limit of ten years.`
      : `${quoted(String(value))} is not a duration. Write a number with a unit: 500ms, 2s, 30m, 4h or 7d.`,
  )
}

function sumOfParts(text: string): number {
  if (text.length > MAX_TEXT_LENGTH) return Number.NaN
  let [sum, read] = [0, 0]
  for (const [part, amount, unit = ""] of text.toLowerCase().matchAll(PART)) {
    sum += Number(amount) * (UNITS[unit] ?? Number.NaN)
    read += part.length
  }
  return read > 0 && read === text.length ? sum : Number.NaN
}

/** A length of time as a person would say it, in one unit. */
export function formatDuration(length: number): string {
  if (length < SECOND) return `${Math.max(0, Math.round(length))} ms`
  if (length < 59.5 * SECOND) return `${Math.round(length / SECOND)} s`
  if (length < 119.5 * MINUTE) return `${Math.round(length / MINUTE)} min`
  if (length < 2 * DAY) return `${Math.round(length / HOUR)} h`
  return `${Math.round(length / DAY)} days`
}

export function formatAge(time: number | string, now: number): string {
  const age = now - new Date(time).getTime()
  return age < 5 * SECOND ? "just now" : `${formatDuration(age)} ago`
}
