import { join } from "node:path"
import { expect, test } from "vitest"
import type { Client } from "./harness/client.js"
import { writeText } from "./harness/files.js"
import { inOrder } from "./harness/model/script.js"
import { processesWithHome } from "./harness/processes.js"
import { newProject, play } from "./team.js"

test.each([
  ["claude", "codex"],
  ["opencode", "gemini"],
] as const)("up starts %s and %s with no turn, and after down each goes on in its conversation", async (...names) => {
  const { sandbox, earshot, create } = await newProject()
  const clients: Client[] = []
  for (const name of names) clients.push(await create(name))
  const entries = names.map((name) => `  my-${name}: { run: { client: ${name} } }\n`)
  writeText(join(sandbox.repo, "earshot.yaml"), `members:\n${entries.join("")}`)
  const env = Object.assign({}, ...clients.map((client) => client.environment()))
  async function up() {
    const { stdout } = await sandbox.run(["earshot", "up", "--json"], { env })
    const { members } = JSON.parse(stdout)
    expect(members, stdout).toHaveLength(clients.length)
    for (const [index, client] of clients.entries()) await client.adopt(members[index].tmuxSession)
    return members
  }
  await earshot("trust")

  for (const [index, { state, detail }] of (await up()).entries()) {
    if (names[index] !== "codex") expect(state).toBe("ready")
    else expect([state, detail]).toEqual(["waiting", "asks you to review and trust earshot's hooks."])
  }
  for (const client of clients) await client.trustHooks()
  for (const client of clients) await client.waitUntilIdle()
  expect(await up()).toMatchObject(names.map(() => ({ state: "ready", wasStarted: false })))
  expect(clients.flatMap(({ model }) => model.requests)).toEqual([])

  async function beginLongTurn(client: Client) {
    const name = `my-${client.name}`
    const { requests } = await play(client, [], () => earshot("send", name, "Mind the pebbles."))
    expect(requests[0].text).toContain(`You are ${name}`)
    client.model.script = () => new Promise(() => {})
    await earshot("send", name, "Count the beans.")
    await client.waitForRequest("Count the beans.")
    client.model.script = inOrder({ say: "Counted." })
  }
  await Promise.all(clients.map(beginLongTurn))
  const before = clients.map(({ model }) => model.requests.length)
  expect((await earshot("down")).members).toMatchObject(names.map(() => ({ state: "down", wasStopped: true })))
  const { pid: hub } = await earshot("info")
  await expect.poll(() => processesWithHome(sandbox.home), { timeout: 60_000 }).toEqual([hub])

  expect(await up()).toMatchObject(names.map(() => ({ state: "ready", resumed: true })))
  for (const [index, client] of clients.entries()) {
    const request = await client.waitForRequest("Go on where you left off", { from: before[index] })
    expect(request.latest).toContain("Count the beans.")
    expect(request.text).toContain("Mind the pebbles.")
  }
})
