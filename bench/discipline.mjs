// Replays one scripted project through a real hub and real MCP servers, with discipline on and off. There is no model.
import { join } from "node:path"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { LEAD, STEPS, WORKERS } from "./chatty-project.mjs"
import { dist } from "./harness.mjs"
import { withTeam } from "./team.mjs"

const COMMAND = join(dist, "earshot.cjs")
const TARGET = 0.6
const members = { [LEAD]: { role: "lead" }, ...Object.fromEntries(WORKERS.map((name) => [name, {}])) }

async function startAgent(name, cwd, env) {
  const client = new Client({ name: "bench", version: "1" })
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [COMMAND, "mcp", "--as", name], cwd, env }),
  )
  const agent = { client, context: 0, reread: 0 }
  agent.call = async (tool, args) => {
    const { content, isError } = await client.callTool({ name: tool, arguments: args })
    if (isError) throw new Error(`${name}: ${content[0].text}`)
    return content[0].text
  }
  /** Returns whether there was mail. */
  agent.read = async (args) => {
    const text = await agent.call("msg_read", args)
    if (text === "No new mail.") return false
    agent.context += text.length
    return true
  }
  return agent
}

async function replay({ cwd, env, earshot }) {
  const agents = new Map()
  try {
    for (const name of Object.keys(members)) agents.set(name, await startAgent(name, cwd, env))
    let lastRequest
    for (const { who, tool, args, answersLastRequest } of STEPS) {
      const result = await agents.get(who).call(tool, answersLastRequest ? { ...args, replyTo: lastRequest } : args)
      agents.get(who).context += result.length
      if (args.kind === "request") [lastRequest] = result.split(" ")
      // As the hook does after each tool call.
      await agents.get(who).read({})
      // Each agent that the step has woken takes a turn, which sends its whole context to the model again.
      for (const agent of agents.values()) if (await agent.read({ wait: "1ms" })) agent.reread += agent.context
    }
    // Quiet mail is delivered with each agent's next prompt. The last read also waits for the acknowledgement.
    for (const agent of agents.values()) while (await agent.read({}));

    const total = (items, field) => [...items].reduce((sum, item) => sum + item[field], 0)
    const { members: team } = earshot("status")
    const events = earshot("audit", "--limit", "1000").events
    return {
      wakes: total(team, "wakes"),
      "  of them the lead's": team.find(({ name }) => name === LEAD).wakes,
      "characters put into context": total(agents.values(), "context"),
      "characters read again at wakes": total(agents.values(), "reread"),
      "tasks finished": earshot("task", "list", "--state", "done").tasks.length,
      "messages sent": events.filter(({ type }) => type === "message.sent").length,
      "messages read": events.filter(({ type }) => type === "message.read").length,
    }
  } finally {
    await Promise.all([...agents.values()].map(({ client }) => client.close()))
  }
}

const replayWith = (discipline) => withTeam({ settings: JSON.stringify({ discipline, members }) }, replay)
const [off, on] = [await replayWith("off"), await replayWith("on")]
const row = (...cells) =>
  console.log(cells.map((cell, index) => (index ? String(cell).padStart(9) : cell.padEnd(32))).join(""))
row("discipline", "off", "on", "change")
for (const name of Object.keys(on))
  row(name, off[name], on[name], `${Math.round((100 * (on[name] - off[name])) / off[name])}%`)

const tasks = STEPS.filter(({ args }) => args.action === "add").length
const isComplete = (run) =>
  run["tasks finished"] === tasks &&
  run["messages read"] === run["messages sent"] &&
  run["messages sent"] === off["messages sent"]
const isMet = isComplete(on) && isComplete(off) && on.wakes <= off.wakes * (1 - TARGET)
console.log(
  `\nTarget: ${TARGET * 100}% fewer wakes, every task finished, every message read. ${isMet ? "Met." : "Not met."}`,
)
process.exitCode = isMet ? 0 : 1
