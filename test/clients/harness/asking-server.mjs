// An MCP server whose one tool asks the user a question before it answers.
import { createInterface } from "node:readline"

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }))
const requestedSchema = { type: "object", properties: { tins: { type: "string" } } }
let call

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line)
  if (method === "initialize") {
    const serverInfo = { name: "shop", version: "1" }
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } })
  } else if (method === "tools/list") {
    send({ id, result: { tools: [{ name: "order", inputSchema: { type: "object" } }] } })
  } else if (method === "tools/call") {
    call = id
    send({ id: "question", method: "elicitation/create", params: { message: "How many tins?", requestedSchema } })
  } else if (id === "question") {
    send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(result) }] } })
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "Method not found" } })
  }
}
