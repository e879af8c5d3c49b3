import { copyFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import type { Folder } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"

/** Exercises an installed earshot by command line, SDK, MCP and HTTP, and runs its demo. `home` holds node_modules. */
export async function expectEveryInterfaceToWork(
  machine: Folder,
  { command, home }: { command: string; home: string },
) {
  const repo = machine.at("../team").withCommand(command)
  repo.initGit()
  await repo.json("init")
  await repo.json("join", "tess")
  await repo.json("send", "tess", "by command line")

  const tess = await mcpClient(repo, "tess")
  expect(await tess.call("msg_read")).toContain("by command line")
  await tess.call("msg_send", { to: "human", text: "by MCP" })
  expect((await repo.json("read")).messages).toMatchObject([{ from: "tess", text: "by MCP" }])

  const overHttp = await mcpClient(repo, "tess", { over: "http" })
  expect(await overHttp.call("team")).toContain("tess (you)")
  const { url } = await repo.json("info")
  expect((await (await fetch(`${url}/openapi.json`)).json()).paths).toHaveProperty(["/v1/messages"])

  // A schema in the settings loads a part of the package that nothing else loads.
  repo.write("earshot.yaml", "members: [counter]\nkinds:\n  flag: { schema: { required: [file] } }\n")
  expect((await repo.run("send", "tess", "--kind", "flag", "--data", "{}")).stderr).toContain("file")

  const script = join(home, "agent.mjs")
  copyFileSync(join(home, "node_modules", "earshot", "examples", "agent.mjs"), script)
  const agent = repo.startProgram("node", script)
  const answer = await Promise.race([
    repo.json("ask", "counter", "one two three"),
    agent.ended.then(({ stderr }) => stderr),
  ])
  expect(answer).toMatchObject({ from: "counter", data: { words: 3 } })

  const demo = await repo.run("demo", "--once")
  expect(demo).toMatchObject({ status: 0, stdout: expect.stringContaining("Shipped.") })
}
