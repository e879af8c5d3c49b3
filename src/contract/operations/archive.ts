import * as z from "zod"
import { fields, id, key, text } from "../fields.js"
import type { Operations } from "../operation.js"
import { taskId } from "../task.js"

export const archiveOperations = {
  erase: {
    summary: "Erase the content of one message or one task, or all that one member wrote. The log stays verifiable.",
    route: "POST /v1/erase",
    access: "human",
    input: fields({ message: id.optional(), task: taskId.optional(), member: text.optional(), key }, { id: "message" }),
    output: z.object({ messages: z.int(), tasks: z.int() }),
  },
} satisfies Operations
