import { duration, fields } from "../fields.js"
import type { Operations } from "../operation.js"
import { taskId } from "../task.js"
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
  taskUsage: {
    summary: "Each agent's tokens and turns on one task.",
    route: "GET /v1/page/task-usage",
    access: "page",
    page: true,
    input: fields({ id: taskId }),
    output: usageReport.pick({ members: true }),
  },
} satisfies Operations
