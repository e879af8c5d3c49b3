import { expect, test } from "vitest"
import { processInfo } from "../../src/core/processes.js"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, type Client } from "./harness/client.js"
import { inOrder } from "./harness/model/script.js"
import { killAll, processesInGroup } from "./harness/processes.js"
import { newTeam, type Team } from "./team.js"

const eventsOf = async (team: Team, type: string) =>
  (await team.earshot("audit", "--limit", "1000")).events.filter((event) => event.type === type)

/** Has the model claim a new task, and then think until the returned function is called. */
async function thinkAboutTask(team: Team, client: Client, begin: () => Promise<unknown>) {
  let reply = () => {}
  const isBack = new Promise<void>((resolve) => {
    reply = resolve
  })
  // A turn in Codex's daemon outlives its terminal, and still waits for this reply.
  const thinkUntilRestarted = async () => {
    await isBack
    return { mcp: "task", args: { action: "show", id: "t1" } }
  }
  client.model.script = inOrder({ mcp: "task", args: { action: "claim", id: "t1" } }, thinkUntilRestarted)
  await team.earshot("task", "add", "Count the beans", "--as", "ralph")
  await begin()
  await client.waitFor("to claim its task", () => client.model.requests.length >= 2)
  // A client writes its transcript a moment later, and what a kill cuts off there can't be resumed.
  await client.waitFor("to record the claim", async () =>
    (await team.earshot("peek", "ada")).recent?.some(({ state, at }) => state === "done" && at !== null),
  )
  return reply
}

/** OpenCode exits with status 0 after SIGTERM, as it does after a quit. */
async function terminate({ terminal }: Client) {
  for (const pid of processesInGroup(terminal.pid))
    if (processInfo(pid)?.parent === terminal.pid) process.kill(pid, "SIGTERM")
}

/** Returns the request with which the client went on. */
async function finishAfter(team: Team, client: Client, kill: () => Promise<unknown>) {
  const from = client.model.requests.length
  client.model.script = inOrder({ mcp: "task", args: { action: "done", id: "t1", text: "Seven" } }, { say: "Counted." })
  await kill()
  const request = await client.waitForRequest("Go on with t1", { from })
  await client.waitForScreen("Counted.")
  await team.settle(client, "ada")
  expect((await team.earshot("task", "show", "t1")).state).toBe("done")
  expect(await eventsOf(team, "stall.reported")).toEqual([])
  return request
}

/** The client is quit with a task in hand. Its stall is reported only once it is certain that it stays ended. */
async function expectToStayQuit(team: Team, client: Client, restarts: number) {
  client.model.script = inOrder({ mcp: "task", args: { action: "claim", id: "t2" } })
  await team.earshot("task", "add", "Sort the beans", "--as", "ralph")
  await client.prompt("Take the next one")
  await client.waitForScreen("Done.")
  await team.settle(client, "ada")
  await client.quit()
  await client.waitFor("to be reported", async () => (await eventsOf(team, "stall.reported")).length > 0)
  expect((await team.member("ada")).stall).toMatchObject({ cause: "ended", detail: "was quit with t2 unfinished" })
  expect(await eventsOf(team, "member.restarted")).toHaveLength(restarts)
}

test.each(sampled(CLIENT_NAMES, 3))(
  "%s in a worktree goes on in its conversation after a kill, but not after a quit",
  async (name) => {
    const team = await newTeam()
    const client = await team.create(name)
    await thinkAboutTask(team, client, async () => {
      const create = ["worktree", "create", "ada", "--agent", name, "--role", "worker", "--prompt", "Mind the pebbles."]
      const { stdout } = await team.sandbox.run(["earshot", ...create, "--timeout", "0s", "--json"], {
        env: client.environment(),
      })
      await client.adopt(JSON.parse(stdout).program.session)
      await client.trustHooks()
    })

    const request = await finishAfter(team, client, () => (name === "opencode" ? terminate(client) : client.kill()))
    expect(request.text.match(/Mind the pebbles/g)).toHaveLength(1)
    expect(request.text).toContain("t1 is active")
    await team.wake(client, "Anything else?", "ada")
    await expectToStayQuit(team, client, 1)
  },
)

test.each(["claude", "codex"] as const)(
  "%s under earshot run goes on in the same terminal after a kill",
  async (name) => {
    const team = await newTeam()
    const client = await team.create(name)
    const reply = await thinkAboutTask(team, client, async () => {
      await client.launch({ command: ["earshot", "run", name, "--as", "ada", "Mind the pebbles."] })
      await client.trustHooks()
    })

    const { pid } = client.terminal
    const doomed = processesInGroup(pid).filter((one) => one !== pid)
    const request = await finishAfter(team, client, async () => {
      await killAll(() => processesInGroup(pid).filter((one) => doomed.includes(one)))
      await client.waitFor("to be back", async () => (await eventsOf(team, "session.opened")).length === 2)
      reply()
    })
    expect(request.text.match(/Mind the pebbles/g)).toHaveLength(1)
    await expectToStayQuit(team, client, 1)
  },
)
