import { duration, fields } from "../fields.js"
import type { Operations } from "../operation.js"
import { usageReport } from "../usage.js"

export const usageOperations = {
  usage: {
    summary: "The tokens and turns of each agent and each task. A guest gets only its own.",
    route: "GET /v1/usage",
    access: "member",
    guest: "open",
    page: true,
    input: fields({
      since: duration.optional().describe("Only this far back: a duration such as 24h, or milliseconds."),
    }),
    output: usageReport,
  },
} satisfies Operations
