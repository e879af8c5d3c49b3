import * as z from "zod"
import { time } from "./fields.js"
import { member } from "./member.js"
import { task } from "./task.js"

const toolCall = z.object({
  tool: z.string(),
  text: z.string().nullable().describe("Its command, path or query."),
  at: time.nullable(),
  state: z
    .enum(["running", "done", "failed", "unfinished"])
    .describe("`unfinished` means that the agent has gone on or ended, and no result is on record."),
})

export const peek = z
  .object({
    name: z.string(),
    state: member.shape.state,
    stall: member.shape.stall,
    tasks: z.array(task).describe("Its unfinished tasks."),
    lastText: z.string().nullable().describe("What it said last, which may be in the middle of a turn."),
    recent: z.array(toolCall).nullable().describe("Its latest tool calls, the oldest first."),
    screen: z.string().nullable().describe("Its terminal, if earshot started it."),
  })
  .meta({ id: "Peek" })

/**
 * What an agent is doing. What isn't known is null.
 * @example
 * const { lastText, recent } = await me.call("peek", { name: "tess" })
 */
export type Peek = z.output<typeof peek>
