import { Cron } from "croner"
import * as z from "zod"
import { errorMessage } from "../../core/errors.js"
import { alsoAccepts, coerceFlag, lenient, switchable, text } from "../fields.js"

const schedule = switchable(
  { cron: text.default("0 9 * * *"), timezone: text.optional() },
  { at: "cron", tz: "timezone" },
).superRefine((given, context) => {
  try {
    if (given) nextScheduledTime(given, 0)
  } catch (cause) {
    const message = `the standup's schedule can't be read (${errorMessage(cause).replace(/^Cron\w+: |\.$/g, "")}). Write one as in "0 9 * * 1-5", and a time zone as in Europe/Oslo.`
    context.addIssue({ code: "custom", message })
  }
})

/** A cron pattern alone is short for `{ cron }`. */
export const standup = lenient(
  schedule,
  (value) => (typeof coerceFlag(value) === "string" ? { cron: value } : value),
  alsoAccepts(z.string()),
).prefault({})

export function nextScheduledTime(
  { cron, timezone }: { cron: string; timezone?: string },
  after: number,
): number | null {
  return new Cron(cron, { timezone }).nextRun(new Date(after))?.getTime() ?? null
}
