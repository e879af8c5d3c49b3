import * as z from "zod"
import { fields, flag } from "../fields.js"
import type { Operations } from "../operation.js"
import { overlap, taskOverlap } from "../overlap.js"

export const overlapOperations = {
  overlaps: {
    summary: "The files that two members' branches or worktrees both change, and those that git could not merge.",
    route: "GET /v1/overlaps",
    access: "member",
    page: true,
    input: fields({ byTask: flag.optional().describe("Also say which tasks are worked on in those worktrees.") }),
    output: z.object({
      overlaps: z.array(overlap).describe("One for each pair of branches or worktrees, those with conflicts first."),
      notes: z.array(z.string()).describe("What could not be found out, and why."),
      tasks: z.array(taskOverlap).optional().describe("With `byTask`: one for each task on either side of an overlap."),
    }),
  },
} satisfies Operations
