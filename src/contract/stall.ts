import * as z from "zod"
import { time } from "./fields.js"

export const stall = z
  .object({
    cause: z.enum(["stopped", "rate_limit", "api_error", "ended", "dialog", "silent", "deadlock"]),
    since: time,
    until: time.nullable().describe("When it is tried again, if that is planned."),
    detail: z
      .string()
      .nullable()
      .describe("What happened, as a sentence that follows its name. Only humans and leads get the agent's own words."),
    command: z.string().describe("The one command that helps most."),
  })
  .meta({ id: "Stall" })

/**
 * Why a member's work has stopped.
 * @example
 * const { members } = await me.call("status", {})
 * const ended = members.filter(({ stall }) => stall?.cause === "ended")
 */
export type Stall = z.output<typeof stall>
export type StallCause = Stall["cause"]
