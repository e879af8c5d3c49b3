import { expect, test } from "vitest"
import { MEMBERS, newRepository } from "../support/cli.js"
import { MCP_CLIENTS, mcpClient } from "../support/mcp.js"
import { connectAs } from "../support/sdk.js"

const WAYS = Object.keys(MCP_CLIENTS).flatMap((library) => ["stdio", "http"].map((over) => ({ library, over })))
const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "by hand", version: "1" } }

/** `earshot mcp` driven by hand, because an official client never stops reading. */
async function startServer(repo) {
  const server = repo.start("mcp", "--as", "tess")
  const write = (message) => server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  write({ id: 1, method: "initialize", params: HELLO })
  await expect.poll(server.stdout).toContain("\n")
  write({ method: "notifications/initialized" })
  const read = (args = {}) => write({ id: 2, method: "tools/call", params: { name: "msg_read", arguments: args } })
  return { server, read }
}

test("mail is confirmed only after its result was written, and comes again if the server dies first", async () => {
  const repo = newRepository(`${MEMBERS}timing: { lease: 2s }\nlimits: { context: 2000000 }\n`)
  const ralph = await connectAs(repo, "ralph")
  // More than any pipe holds.
  const { id } = await ralph.send("tess", "x".repeat(1_000_000))
  const { server, read } = await startServer(repo)
  server.child.stdout.pause()
  read()
  await expect.poll(() => server.child.stdout.readableLength).toBeGreaterThan(0)
  expect((await repo.json("show", id)).deliveries).toMatchObject([{ state: "delivered" }])
  await server.kill()
  expect((await repo.as("tess").json("wait")).messages.map((one) => [one.id, one.attempt])).toEqual([[id, 2]])
})

test("the server ends when its input closes, even in the middle of a wait", async () => {
  const repo = newRepository()
  const { server, read } = await startServer(repo)
  read({ wait: "50s" })
  await repo.untilState("tess", "idle")
  server.child.stdin.end()
  await expect.poll(server.hasEnded).toBe(true)
  expect(await server.ended).toMatchObject({ status: 0, stderr: "" })
})

test.each(["stdio", "http"])("over %s, msg_read waits for mail if it is told to", async (over) => {
  const repo = newRepository()
  const reading = (await mcpClient(repo, "tess", { over })).call("msg_read", { wait: "True" })
  await repo.untilState("tess", "idle")
  await repo.json("send", "tess", "wake up")
  expect(await reading).toContain("| wake up")
})

test.each(WAYS)("a wait that the $library client cancels over $over takes no later mail", async (way) => {
  const repo = newRepository()
  const tess = await mcpClient(repo, "tess", way)
  const cancel = new AbortController()
  const [request, options] = [{ name: "msg_read", arguments: { wait: "50s" } }, { signal: cancel.signal }]
  const reading =
    way.library === "v1" ? tess.client.callTool(request, undefined, options) : tess.client.callTool(request, options)
  await repo.untilState("tess", "idle")
  cancel.abort()
  await expect(reading).rejects.toThrow()
  await repo.untilState("tess", expect.not.stringMatching("idle"))
  await repo.json("send", "tess", "for the next call")
  expect(await tess.call("msg_read")).toContain("for the next call")
})
