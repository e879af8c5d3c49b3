import { join } from "node:path"
import { expect, test } from "vitest"
import { HOUR, MINUTE } from "../../src/core/duration.js"
import { MADE_UP_KEY } from "./harness/drivers/driver.js"
import { mergeIntoJsonFile, writeText } from "./harness/files.js"
import { heldReply } from "./harness/fixtures.js"
import { inOrder, type Script } from "./harness/model/script.js"
import { CLAIM, finish, newStallTeam, REMINDER } from "./stall-team.js"
import { meanwhile, play } from "./team.js"

// What only one client can show. stalls.test.ts has what they all do.

test("Claude Code's background jobs are no stall, and the turns that they start are not a person's", async () => {
  const team = await newStallTeam()
  const client = await team.open("claude")
  const { model } = client
  writeText(join(team.sandbox.repo, "dry.sh"), "until [ -e dry ]; do sleep 0.2; done\n")
  const inBackground = (tool: string, args: object) => ({ tool, args: { ...args, run_in_background: true } })

  const shell = inBackground("Bash", { command: "sh dry.sh" })
  expect((await play(client, [CLAIM, shell], () => team.assign(client))).requests).toHaveLength(3)
  await team.expectNoStall(client)

  const subagent = heldReply()
  const delegate = inBackground("Agent", { description: "Sand", prompt: "Sand it", subagent_type: "general-purpose" })
  const main = inOrder({ say: "It has dried." }, delegate, { say: "Sanding." }, { say: "Noted." })
  model.script = (request) => (request.text.includes("Paint the shed") ? main : subagent.step)(request)
  writeText(join(team.sandbox.repo, "dry"), "")
  await client.waitForRequest(REMINDER)
  await client.waitForScreen("Sanding.")
  await team.expectNoStall(client)

  // Its status file says "busy" for as long as the subagent works.
  await client.waitFor("to have been idle for a while", async () => Date.now() - model.requests.at(-1).at > 4000)
  await team.expectNoStall(client)
  await team.send("claude", "Mind the windows.")
  await client.waitForRequest("| Mind the windows.")
})

test("Claude Code shows its own retries, a plan that waits for approval, and when its subscription's limit resets", async () => {
  const team = await newStallTeam()
  const env = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: MADE_UP_KEY, CLAUDE_CODE_MAX_RETRIES: "10" }
  const client = await team.open("claude", { env })
  const writePlan: Script = ({ text }) => ({
    edit: /\S+\/plans\/\S+\.md/.exec(text)[0],
    content: "First sand, then paint.",
  })
  const resetsAt = Date.now() + 3 * HOUR

  client.model.script = inOrder(
    CLAIM,
    { fail: "server" },
    { fail: "server" },
    meanwhile(() => team.untilStall(client, "api_error", "its client keeps trying"), {
      tool: "EnterPlanMode",
      args: {},
    }),
    writePlan,
    { tool: "ExitPlanMode", args: {} },
    { fail: "rate_limit", resetsAt },
  )
  await team.assign(client)
  await team.untilListed(client, "First sand, then paint.")
  await client.approve()
  const { until } = await team.untilStall(client, "rate_limit")
  expect(Date.parse(until) - resetsAt).toBeGreaterThanOrEqual(0)
  expect(Date.parse(until) - resetsAt).toBeLessThan(2 * MINUTE)
})

test("Claude Code shows what an MCP server asks, until it is answered", async () => {
  const team = await newStallTeam()
  const shop = { command: "node", args: [join(import.meta.dirname, "harness", "asking-server.mjs")], alwaysLoad: true }
  mergeIntoJsonFile(join(team.sandbox.home, ".claude.json"), { mcpServers: { shop } })
  const client = await team.open("claude", { args: ["--allowedTools", "mcp__shop__order"] })

  await play(client, [{ tool: "mcp__shop__order", args: {} }], async () => {
    await client.prompt("Order some paint")
    await team.untilListed(client, "How many tins?")
    await client.deny()
  })
  await team.expectNoStall(client)
})

test("Gemini CLI's quota dialog goes to the human, and after Stop the agent waits for the reset", async () => {
  const team = await newStallTeam()
  const resetsAt = Date.now() + HOUR
  const client = await team.open("gemini", { script: inOrder(CLAIM, { fail: "rate_limit", resetsAt }) })

  await team.assign(client)
  await team.untilListed(client, "Usage limit reached")
  await client.terminal.press("Up", "Enter")
  const { until } = await team.untilStall(client, "rate_limit")
  expect(Date.parse(until)).toBeGreaterThanOrEqual(resetsAt)
})

test("OpenCode's background subagent is no stall, and the turn that it starts is not a person's", async () => {
  const team = await newStallTeam()
  const subagent = heldReply()
  const args = { description: "Sand", prompt: "Sand it", subagent_type: "general", background: true }
  const main = inOrder(CLAIM, { tool: "task", args }, { say: "Sanding." }, { say: "It is smooth." }, finish("t1"))
  const client = await team.open("opencode", {
    env: { OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "1" },
    script: (request) => (request.text.includes("Paint the shed") ? main : subagent.step)(request),
  })

  await team.assign(client)
  await client.waitForScreen("Sanding.")
  await team.expectNoStall(client)
  expect(client.model.requests.filter(({ text }) => text.includes(REMINDER))).toEqual([])
  subagent.release({ say: "Sanded." })
  await client.waitForRequest(REMINDER)
})
