import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"
import { connectAs } from "../support/sdk.js"

test("a task's code is recorded and shown through the command, MCP and the SDK", async () => {
  const repo = newRepository()
  repo.write(".claude/settings.local.json", "{}\n")
  repo.git("add", "--force", ".claude")
  repo.git("commit", "--message", "Keep the settings")
  await repo.json("connect", "claude")
  const sdk = await connectAs(repo, "ira")
  // Calls that aren't awaited take effect in order, though a claim reads git first.
  const [, claimed, blocked] = await Promise.all([
    sdk.call("addTask", { title: "Parse" }),
    sdk.call("claimTask", { id: "t1" }),
    sdk.call("blockTask", { id: "t1", why: "No input yet." }),
    sdk.call("addTask", { title: "Review", reviews: "t1" }),
  ])
  expect([claimed.state, blocked.owner]).toEqual(["active", "ira"])
  const { base } = claimed.code
  repo.write("a\u001b[2J.ts", "text")
  repo.git("add", "*.ts")
  repo.git("commit", "--message", "Parse \u001b]0;title\u0007")
  repo.write("draft.ts", "text")

  const done = await repo.at("src").as("ira").run("task", "done", "t1", "--result", "Parsed.")
  expect(done.stdout).toContain("Left uncommitted, and so not in t1's code: draft.ts\n")
  const head = repo.git("rev-parse", "HEAD")
  const lines = [
    `1 commit on branch main: ${head.slice(0, 7)} Parse \\u001b]0;title\\u0007`,
    "Files: a\\u001b[2J.ts",
    "Left uncommitted: draft.ts",
    `Diff: git diff ${base.slice(0, 12)}..${head.slice(0, 12)}`,
  ]
  const shown = (await repo.run("task", "show", "t1")).stdout
  const review = await (await mcpClient(repo, "tess")).call("task", { action: "claim", id: "t2" })
  for (const line of lines) for (const text of [shown, review]) expect(text).toContain(line)
})
