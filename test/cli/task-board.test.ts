import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"
import { connectAs } from "../support/sdk.js"

test("an old task that is finished after 200 others is listed as the latest, by the command and by MCP", async () => {
  const repo = newRepository()
  await repo.json("task", "add", "Sweep the attic")
  const human = await connectAs(repo, "human")
  for (let count = 0; count < 201; count++)
    await human.call("cancelTask", { id: (await human.call("addTask", { title: "Chore" })).id })
  await repo.json("task", "done", "t1", "--result", "Swept.")
  expect((await repo.run("task", "list")).stdout).toContain("Sweep the attic: Swept.")
  const { tasks } = await repo.json("task", "list")
  expect([tasks.length, tasks[0].id, tasks[1].id]).toEqual([200, "t1", "t4"])
  const tess = await mcpClient(repo, "tess")
  expect(await tess.call("task")).toMatch(/^t1 done/)
})

test("task edit clears an intent, and with --was overwrites no later change", async () => {
  const repo = newRepository()
  await repo.json("task", "add", "Release", "--text", "On Monday", "--intent", "deploy")
  const was = (await repo.run("task", "show", "t1", "--json")).stdout
  await repo.json("task", "edit", "t1", "--text", "On Friday")
  expect(await repo.json("task", "edit", "t1", "--intent", "", "--was", was)).toMatchObject({ intent: null })
  expect(await repo.run("task", "edit", "t1", "--text", "Today", "--was", was)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("the request of t1 changed after you read it"),
  })
})
