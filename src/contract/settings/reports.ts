import { Cron } from "croner"
import * as z from "zod"
import { messageOf } from "../../core/errors.js"
import { asFlag, or, switchable, text, tolerant } from "../fields.js"

const schedule = switchable(
  { cron: text.default("0 9 * * *"), timezone: text.optional() },
  { at: "cron", tz: "timezone" },
).superRefine((given, context) => {
  try {
    if (given) nextTimeOf(given, 0)
  } catch (cause) {
    const message = `the standup's schedule can't be read (${messageOf(cause).replace(/^Cron\w+: |\.$/g, "")}). Write one as in "0 9 * * 1-5", and a time zone as in Europe/Oslo.`
    context.addIssue({ code: "custom", message })
  }
})

/** A cron pattern alone is short for `{ cron }`. */
export const standup = tolerant(
  schedule,
  (value) => (typeof asFlag(value) === "string" ? { cron: value } : value),
  or(z.string()),
).prefault({})

export function nextTimeOf({ cron, timezone }: { cron: string; timezone?: string }, after: number): number | null {
  return new Cron(cron, { timezone }).nextRun(new Date(after))?.getTime() ?? null
}
