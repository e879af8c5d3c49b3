import * as z from "zod"
import { member } from "./member.js"
import { task } from "./task.js"

// The team as the page shows it. Every view has every member's brief, and fetches only the cards that it shows.

const BRIEF = { name: true, role: true, groups: true, human: true, state: true } as const
const AVAILABILITY = { stall: true, paused: true, down: true, rest: true, buffer: true } as const

export const memberBrief = z.object({
  ...member.pick({ ...BRIEF, ...AVAILABILITY }).shape,
  formerNames: z.array(z.string()),
  active: z.int().describe("How many tasks it has active."),
  assigned: z.int().describe("How many it was given and could start."),
})

export const taskBrief = task.pick({ id: true, title: true, state: true, owner: true })

export const memberCard = z.object({
  ...member.shape,
  task: taskBrief.nullable().describe("The one that it is most likely at."),
  taskCount: z.int().describe("All its unfinished tasks."),
  branch: z.string().nullable(),
  tokens: z.object({ count: z.int(), isPartial: z.boolean() }).nullable().describe("Null if none were reported."),
})

export const stalledAgent = z.object({
  name: z.string(),
  stall: member.shape.stall.unwrap().describe("In the hub's own words."),
  quote: z.object({ title: z.string(), text: z.string() }).nullable().describe("What it or its client said."),
  told: z.array(z.string()).describe("The agents that have been told."),
  tasks: z.array(taskBrief).describe("The first few of the tasks that wait for it."),
  taskCount: z.int(),
  remedies: z.array(z.enum(["reply", "retry", "restart"])).describe("What can work from the page."),
})

export const taskCounts = z
  .object({ unowned: z.int(), checking: z.int(), blocked: z.int(), unfinished: z.int() })
  .describe("`unowned` counts only those that could start.")

export type MemberBrief = z.output<typeof memberBrief>
export type MemberCard = z.output<typeof memberCard>
export type StalledAgent = z.output<typeof stalledAgent>
export type TaskBrief = z.output<typeof taskBrief>
export type TaskCounts = z.output<typeof taskCounts>
