// An agent on the official ACP SDK, for what a real one can't be made to do on cue. Its mail says what it does.
import { spawn } from "node:child_process"
import { appendFileSync } from "node:fs"
import { Readable, Writable } from "node:stream"
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"

const flags = process.argv.slice(2)
const note = (method, params) =>
  appendFileSync("calls.jsonl", `${JSON.stringify({ pid: process.pid, method, ...params })}\n`)
const modes = { currentModeId: "auto", availableModes: ["auto", "default", "plan"].map((id) => ({ id, name: id })) }
const options = [
  { optionId: "always", name: "Always", kind: "allow_always" },
  { optionId: "once", name: "Sure", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
]
let server

async function callTool(name, args) {
  const tools = new Client({ name: "test", version: "1" })
  await tools.connect(new StdioClientTransport({ command: server.command, args: server.args }))
  const { content } = await tools.callTool({ name, arguments: args })
  await tools.close()
  return content[0].text
}

agent({ name: "scripted" })
  .onRequest("initialize", () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: !flags.includes("--forgets") },
  }))
  .onRequest("session/new", ({ params }) => {
    if (flags.includes("--signed-out")) throw RequestError.authRequired()
    note("new")
    server = params.mcpServers[0]
    return { sessionId: `session-${process.pid}`, modes }
  })
  .onRequest("session/load", async ({ params: { sessionId, mcpServers }, client }) => {
    note("load", { sessionId })
    server = mcpServers[0]
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "An old answer." } }
    await client.notify("session/update", { sessionId, update })
    return { modes }
  })
  .onRequest("session/set_mode", ({ params }) => note("mode", params))
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    const [{ text }] = prompt
    note("prompt", { sessionId, text })
    const update = (one) => client.notify("session/update", { sessionId, update: one })
    const say = (words) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: words } })
    const order = /New:\n.*\n\| (\w+)/.exec(text)?.[1]
    if (order === "execute" || order === "read") {
      await say("Let me see.")
      const toolCall = { toolCallId: "1", title: "Clean up", kind: order, rawInput: { command: "rm -r build" } }
      await update({ sessionUpdate: "tool_call", ...toolCall })
      const { outcome } = await client.request("session/request_permission", {
        sessionId,
        toolCall: { toolCallId: "1" },
        options,
      })
      await say(outcome.optionId ?? outcome.outcome)
    } else if (order === "crash") {
      await callTool("msg_send", { to: "tess", text: "Halfway there" })
      if (!text.includes("An earlier try")) process.exit(7)
      await say("Recovered.")
    } else if (order === "hang") {
      note("child", { child: spawn("sleep", ["600"], { detached: true }).pid })
      await new Promise(() => {})
    } else {
      await update({ sessionUpdate: "usage_update", used: 30, size: 100 })
      for (const piece of ["Hel", "lo."]) await say(piece)
    }
    return { stopReason: "end_turn", usage: { totalTokens: 42, inputTokens: 40, outputTokens: 2 } }
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
