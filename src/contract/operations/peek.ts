import { fields, text } from "../fields.js"
import type { Operations } from "../operation.js"
import { peek } from "../peek.js"

export const peekOperations = {
  peek: {
    summary: "What an agent is doing, without costing it a turn. It may hold secrets, so it is for humans and leads.",
    route: "GET /v1/members/:name/peek",
    access: "member",
    page: true,
    input: fields({ name: text }),
    output: peek,
  },
} satisfies Operations
