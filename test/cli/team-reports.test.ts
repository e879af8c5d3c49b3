import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { widthOf } from "../../src/cli/views/table.js"
import { newFolder, newRepository } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"
import { connectAs } from "../support/sdk.js"

test("init --starter writes a team with voices and buffers, and never over settings of the user's own", async () => {
  const repo = newRepository(null)
  await repo.json("init")
  await repo.json("init", "--starter")
  const { members, pending } = await repo.json("status")
  const voiced = members.filter(({ voice }) => voice)
  expect(voiced.map(({ name, voice, role }) => [name, voice, role])).toEqual([
    ["ralph", "ralph", "lead"],
    ["ira", "ira", "operations"],
    ["tess", "tess", "tester"],
  ])
  expect([voiced.every(({ buffer }) => members.some(({ name }) => name === buffer)), pending]).toEqual([true, []])

  repo.write("earshot.yaml", "members: [mine]")
  expect(await repo.run("init", "--starter")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("left as it is"),
  })
  expect(readFileSync(join(repo.path, "earshot.yaml"), "utf8")).toBe("members: [mine]")
})

test("earshot with no command shows the status, and outside a team the help", async () => {
  const repo = newRepository("members: { tess: { buffer: quinn }, quinn: {} }")
  expect((await repo.run("rest", "tess")).stdout).toMatch(/^tess is resting: back at .*\d\d:\d\d, buffer quinn\.\n$/)
  expect((await repo.run()).stdout).toMatch(/^tess +resting +inspired +█████ 100% +back at/m)
  expect(JSON.parse((await repo.run("--json")).stdout).members).toHaveLength(3)
  expect(await newFolder().run()).toMatchObject({ status: 0, stdout: expect.stringContaining("Usage: earshot") })
})

test("status and standup fit 80 columns with 50 agents, one line each in the status, with no escape codes", async () => {
  const names = Array.from({ length: 50 }, (_, index) => `agent-${index}`)
  const voices = ["ralph", "ira", "tess"]
  const repo = newRepository(
    `members:\n${names.map((name, index) => `  ${name}: { role: developer, voice: ${voices[index % 3]} }`).join("\n")}`,
  )
  for (const name of names.slice(0, 20)) {
    const agent = await connectAs(repo, name)
    const { id } = await agent.call("addTask", {
      title: `Rewrite the ${"very ".repeat(12)}long module - 1. of them`,
    })
    await agent.call("blockTask", { id, why: "\u001b[31m red" })
    await agent.call("report", { activity: "Reading the logs of the nightly build ".repeat(3), context: 0.5 })
    await agent.send("agent-49", "See my change")
    await agent.send("human", "Which of the two designs should we take? ".repeat(5), { kind: "escalation" })
  }
  const plain = repo.withEnv({ NO_COLOR: "1" })
  const [status, standup] = [(await plain.run("status")).stdout, (await plain.run("standup")).stdout]
  expect((status + standup).split("\n").filter((line) => widthOf(line) > 80 || line.includes("\u001b"))).toEqual([])
  expect(status.split("\n\n")[0].split("\n")).toHaveLength(51)
  expect(status).toMatch(/Needs you \(40\)[\s\S]*and 35 more/)
  expect(standup).toContain("Now: 20 blocked.")
  expect(standup.match(/^## /gm)).toHaveLength(22)
  expect(standup).toMatch(/## Nothing to report\n\nagent-20, [\s\S]*- Other pairs: 8 fair/)
})

test("the MCP tool team gives the status and the standup, and an agent with no hook is told its voice once", async () => {
  const repo = newRepository("members: { tess: { voice: tess }, ira: {} }")
  await repo.as("ira").json("report", "--context", "0.8")
  const { call } = await mcpClient(repo, "tess")
  expect(await call("team")).toMatch(/ira: working, focused, energy 20%\nYour voice: an exact, dry tester/)
  const standup = await call("team", { report: "standup" })
  expect([standup.startsWith("| # Standup"), standup.includes("Your voice")]).toEqual([true, false])
})

test("the status offers show and reply only for what is a message", async () => {
  const repo = newRepository("members: [tess]\nworktrees: { commands: { profiler: node profile.mjs } }")
  expect((await repo.run()).stdout).toMatch(/earshot trust(?![\s\S]*reply ID)/)
  await repo.json("send", "human", "Ship it?", "--kind", "proposal", "--as", "tess")
  expect((await repo.run()).stdout).toContain("earshot reply ID")
})
