import * as z from "zod"

/** The same three kinds for every client and API. They don't overlap, so their sum is all that was spent. */
export interface Tokens {
  input: number
  cached: number
  output: number
}

const count = z.int().nullable()

export const usage = z
  .object({
    name: z.string().describe("A member's name, or a task's id."),
    turns: count.describe("Null if the hub sees none of its turns, as with a bot."),
    input: count.describe("Tokens sent to the model and not read from its cache. Null if none were reported."),
    cached: count.describe("Tokens read from the model's cache."),
    output: count.describe("Tokens that the model wrote, its reasoning included."),
    isPartial: z.literal(true).optional().describe("More was spent than the counts say, but was not reported."),
  })
  .meta({ id: "Usage" })

export const usageReport = z.object({
  members: z.array(usage).describe("The most tokens first."),
  tasks: z.array(usage).describe("The most tokens first. They are part of the members' tokens."),
})

export type Usage = z.output<typeof usage>
export type UsageReport = z.output<typeof usageReport>
