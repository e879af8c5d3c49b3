import * as z from "zod"
import { time } from "./fields.js"

const attempt = z
  .object({
    commit: z.string(),
    command: z.string().describe("Empty if it was skipped, and for a guest."),
    at: time.describe("When it ended."),
    duration: z.number().describe("In milliseconds."),
    outcome: z
      .enum(["passed", "failed", "timed_out", "skipped"])
      .describe("It is `skipped` if a human accepted the work without it, or the setting was removed."),
    output: z.string().describe("The end of what the command printed. Empty in a list of tasks, and for a guest."),
  })
  .meta({ id: "CheckAttempt" })

export const taskCheck = z
  .object({
    commit: z.string().nullable().describe("The commit that is being checked now."),
    obstacle: z.string().nullable().describe("What keeps the check from running, until a human mends it."),
    attempts: z.array(attempt).describe("The last ten, oldest first. In a list of tasks, only the latest."),
  })
  .meta({ id: "TaskCheck" })

export type TaskCheck = z.output<typeof taskCheck>

export type CheckAttempt = z.output<typeof attempt>
