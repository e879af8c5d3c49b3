import * as z from "zod"
import { label, time } from "./fields.js"
import { clientName } from "./session.js"

const question = z.object({
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  allowsSeveral: z.boolean(),
  allowsText: z.boolean().describe("Whether an answer may be something other than an option's label."),
})

/** All that a client's dialog asks. */
export const dialogRequest = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("permission"),
    tool: label(200),
    input: z.array(z.object({ name: z.string(), text: z.string() })).describe("Each argument of the tool, whole."),
    isCut: z.boolean().describe("The input is too long to show whole, so it can only be denied."),
    subagent: z.string().optional().describe("Set if one of the agent's subagents asks."),
  }),
  z.object({ kind: z.literal("question"), questions: z.array(question).min(1) }),
])

const by = z.string()

export const dialogAnswer = z.discriminatedUnion("decision", [
  z.object({ decision: z.literal("allow"), by }),
  z.object({ decision: z.literal("deny"), by, reason: z.string().optional() }),
  z.object({ decision: z.literal("answer"), by, answers: z.array(z.array(z.string())) }),
])

export const openDialog = z
  .object({
    id: z.string(),
    member: z.string(),
    client: clientName,
    folder: z.string().describe("The folder that the agent works in."),
    since: time,
    request: dialogRequest,
  })
  .meta({ id: "OpenDialog" })

export type Question = z.output<typeof question>
export type DialogRequest = z.output<typeof dialogRequest>
export type DialogAnswer = z.output<typeof dialogAnswer>
export type OpenDialog = z.output<typeof openDialog>
