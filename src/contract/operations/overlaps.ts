import * as z from "zod"
import { fields } from "../fields.js"
import type { Operations } from "../operation.js"
import { overlap } from "../overlap.js"

export const overlapOperations = {
  overlaps: {
    summary: "The files that two members' branches or worktrees both change, and those that git could not merge.",
    route: "GET /v1/overlaps",
    access: "member",
    page: true,
    input: fields({}),
    output: z.object({
      overlaps: z.array(overlap).describe("One for each pair of branches or worktrees, those with conflicts first."),
      notes: z.array(z.string()).describe("What could not be found out, and why."),
    }),
  },
} satisfies Operations
