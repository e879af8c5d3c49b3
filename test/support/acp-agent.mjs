// An agent on the official ACP SDK, for what a real one can't be made to do on cue. Its mail says what it does, and its
// flags, on the command line or in the file `flags`, which real agent's habits it has.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs"
import { isAbsolute } from "node:path"
import { Readable, Writable } from "node:stream"
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk"

const flags = [...process.argv.slice(2), ...(existsSync("flags") ? readFileSync("flags", "utf8").split(" ") : [])]
const flagValue = (name) => flags.find((flag) => flag.startsWith(`--${name}=`))?.slice(name.length + 3)
const note = (method, params) =>
  appendFileSync("calls.jsonl", `${JSON.stringify({ pid: process.pid, method, ...params })}\n`)
const modes = { currentModeId: "auto", availableModes: ["auto", "default", "plan"].map((id) => ({ id, name: id })) }
const options = [
  { optionId: "always", name: "Always", kind: "allow_always" },
  { optionId: "once", name: "Sure", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
]
const authMethods = [
  { id: "browser", name: "Sign in with a browser" },
  { id: "key", name: "API key", _meta: { "api-key": { provider: "scripted" } } },
]
const openSessions = new Set()
let isSignedIn = false
let server

async function open(sessionId, { cwd, mcpServers: [{ command, args }] }) {
  if (!isAbsolute(cwd)) throw RequestError.invalidParams(cwd)
  openSessions.add(sessionId)
  if (server || flags.includes("--no-tools")) return
  server = { command, args }
  const { stdin, stdout } = spawn(command, args)
  stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`)
  await once(stdout, "data")
}

/** The library is loaded only here, since that takes longer than most tests. */
async function callTool(name, args) {
  const { Client } = await import("@modelcontextprotocol/client")
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio")
  const tools = new Client({ name: "test", version: "1" })
  await tools.connect(new StdioClientTransport(server))
  await tools.callTool({ name, arguments: args })
  await tools.close()
}

/** The model is sent all the session's prompts, those that it has refused included. */
function callModel(sessionId, text) {
  appendFileSync(sessionId, text)
  const [code, message] = flagValue("fails")?.split(":") ?? []
  if (code) throw new RequestError(Number(code), message)
  if (flagValue("refuses") && readFileSync(sessionId, "utf8").includes("poison"))
    throw new RequestError(Number(flagValue("refuses")), "The request is invalid.")
}

agent({ name: "scripted" })
  .onRequest("initialize", () => ({
    protocolVersion: 1,
    agentInfo: { name: flagValue("name") ?? "scripted", version: "1" },
    agentCapabilities: { loadSession: !flags.includes("--forgets") },
    authMethods,
  }))
  .onRequest("authenticate", ({ params }) => {
    note("authenticate", params)
    isSignedIn = params.methodId === "key" && process.env.MODEL_API_KEY === "right"
    if (!isSignedIn) throw RequestError.authRequired()
    return {}
  })
  .onRequest("session/new", async ({ params }) => {
    if (flags.includes("--signed-out") && !isSignedIn) throw RequestError.authRequired()
    note("new")
    const sessionId = `session-${crypto.randomUUID()}`
    writeFileSync(sessionId, "")
    await open(sessionId, params)
    return { sessionId, modes }
  })
  .onRequest("session/load", async ({ params, client }) => {
    const { sessionId } = params
    if (flags.includes("--forgets")) throw RequestError.methodNotFound("session/load")
    if (!isSignedIn && (flags.includes("--signed-out") || flags.includes("--loads-signed-in")))
      throw RequestError.authRequired()
    if (!existsSync(sessionId)) throw RequestError.resourceNotFound(sessionId)
    note("load", { sessionId })
    await open(sessionId, params)
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "An old answer." } }
    await client.notify("session/update", { sessionId, update })
    return { modes }
  })
  .onRequest("session/set_mode", ({ params }) => note("mode", params))
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    if (!openSessions.has(sessionId)) throw RequestError.invalidParams(sessionId)
    const [{ text }] = prompt
    note("prompt", { sessionId, text })
    const update = (one) => client.notify("session/update", { sessionId, update: one })
    const say = (words) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: words } })
    let requests = 0
    const request = () => {
      callModel(sessionId, text)
      requests++
      return update({ sessionUpdate: "usage_update", used: 42, size: 100 })
    }
    await request()
    const [, order, rest] = /New:\n.*\n\| (\w+)(.*)/.exec(text) ?? []
    if (["execute", "read", "call"].includes(order)) {
      await say("Let me see.")
      const call = order === "call" ? JSON.parse(rest) : { kind: order, rawInput: { command: "rm -r build" } }
      const toolCall = { toolCallId: "1" }
      await update({ sessionUpdate: "tool_call", ...toolCall, title: "Clean up", kind: "other", ...call })
      const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options })
      await request()
      await say(outcome.optionId ?? outcome.outcome)
    } else if (order === "crash") {
      await callTool("msg_send", { to: "tess", text: "Halfway there" })
      if (!text.includes("An earlier try")) process.exit(7)
      await say("Recovered.")
    } else if (order === "hang") {
      note("child", { child: spawn("sleep", ["600"], { detached: true }).pid })
      await new Promise(() => {})
    } else for (const piece of ["Hel", "lo."]) await say(piece)
    const count = flags.includes("--last-only") ? 1 : requests
    return {
      stopReason: "end_turn",
      usage: { totalTokens: 42 * count, inputTokens: 40 * count, outputTokens: 2 * count },
    }
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
