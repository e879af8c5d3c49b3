import * as z from "zod"

const FEATURES = ["rooms", "reports", "reservations", "worktrees"] as const

export const duties = z.object({
  role: z.string().nullable(),
  instructions: z.string().nullable(),
  uses: z.array(z.enum(FEATURES)).describe("What the caller has a use for on this team. It decides the MCP tool list."),
})

export type Duties = z.output<typeof duties>
export type Feature = (typeof FEATURES)[number]
