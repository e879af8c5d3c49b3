import { join } from "node:path"
import { expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, type Client, type ClientName } from "./harness/client.js"
import { writeText } from "./harness/files.js"
import { inOrder } from "./harness/model/script.js"
import { processesWithHome } from "./harness/processes.js"
import { newProject, play } from "./team.js"

/** A team in the main worktree, with the member `my-CLIENT` for each client. `more` are further entries. */
async function teamOf(names: ClientName[], more = "") {
  const { sandbox, earshot, create } = await newProject()
  const clients: Client[] = []
  for (const name of names) clients.push(await create(name))
  const entries = names.map((name) => `  my-${name}: { run: { client: ${name} } }\n`)
  writeText(join(sandbox.repo, "earshot.yaml"), `members:\n${entries.join("")}${more}`)
  await earshot("trust")
  const env = Object.assign({}, ...clients.map((client) => client.environment()))

  async function up() {
    const { stdout } = await sandbox.run(["earshot", "up", "--json"], { env })
    const { members } = JSON.parse(stdout)
    expect(members, stdout).toBeDefined()
    for (const [index, client] of clients.entries()) await client.adopt(members[index].tmuxSession)
    return members
  }

  async function beginLongTurn(client: Client) {
    const name = `my-${client.name}`
    expect(client.model.requests).toEqual([])
    const { requests } = await play(client, [], () => earshot("send", name, "Mind the pebbles."))
    expect(requests[0].text).toContain(`You are ${name}`)
    client.model.script = () => new Promise(() => {})
    await earshot("send", name, "Count the beans.")
    await client.waitForRequest("Count the beans.")
    client.model.script = inOrder({ say: "Counted." })
  }

  async function expectToGoOnAfterDown() {
    await Promise.all(clients.map(beginLongTurn))
    const before = clients.map(({ model }) => model.requests.length)
    await earshot("down")
    const { pid: hub } = await earshot("info")
    await expect.poll(() => processesWithHome(sandbox.home), { timeout: 60_000 }).toEqual([hub])

    const members = await up()
    for (const [index, client] of clients.entries()) {
      expect(members[index]).toMatchObject({ state: "ready", resumed: true })
      const { latest, text } = await client.waitForRequest("Go on where you left off", { from: before[index] })
      expect([latest.includes("Count the beans."), text.includes("Mind the pebbles.")]).toEqual([true, true])
    }
  }

  return { sandbox, clients, earshot, up, expectToGoOnAfterDown }
}

test("two of Codex in one folder are woken apart, also while a person watches", async () => {
  const { sandbox, clients, earshot, up } = await teamOf(["codex"], "  twin: { run: { client: codex } }")
  const [codex] = clients
  expect(await up()).toMatchObject([{ state: "waiting" }, { state: "waiting" }])
  await codex.trustHooks()
  await codex.waitUntilIdle()
  const members = await up()
  expect(members).toMatchObject([false, true].map((wasStarted) => ({ state: "ready", wasStarted })))
  // At the 80 columns of this terminal, a wake fills the prompt's line exactly.
  await sandbox.run(["tmux", "new-session", "-d", `TMUX= tmux attach -t ${members[1].tmuxSession}`])
  await expect.poll(async () => (await sandbox.run(["tmux", "list-clients"])).stdout).toContain("twin")

  await earshot("send", "twin", "For the twin.")
  expect((await codex.waitForRequest("For the twin.")).text).toContain("You are twin")
})

test.each(sampled(CLIENT_NAMES, 3))("%s is started by up with no turn, and resumed after down", async (name) => {
  const { clients, up, expectToGoOnAfterDown } = await teamOf([name])
  const [started] = await up()
  // A client that reviews hooks waits for that, and is ready afterwards.
  if (clients[0].reviewsHooks) {
    expect(started).toMatchObject({ state: "waiting" })
    await clients[0].trustHooks()
    await clients[0].waitUntilIdle()
    expect(await up()).toMatchObject([{ state: "ready" }])
  } else expect(started).toMatchObject({ state: "ready" })
  await expectToGoOnAfterDown()
})
