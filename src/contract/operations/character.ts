import * as z from "zod"
import { duration, fields, flag, key, text, time } from "../fields.js"
import { member, needs } from "../member.js"
import type { Operations } from "../operation.js"

export const characterOperations = {
  rest: {
    summary: "Send an agent to rest, so that its buffer gets its new work, or end its rest.",
    route: "POST /v1/members/:name/rest",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ name: text, end: flag.optional(), key }),
    output: member,
  },
  pastNeeds: {
    summary: "An agent's needs over time, up to now. They are kept for a week.",
    route: "GET /v1/members/:name/needs",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ name: text, last: duration.optional().describe("How far to look back. By default 24h.") }),
    output: z.object({ points: z.array(z.object({ at: time, needs })).describe("Oldest first.") }),
  },
} satisfies Operations
