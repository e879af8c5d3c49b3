import { expect, test } from "vitest"
import { processInfo } from "../../src/core/processes.js"
import { heldReply } from "./harness/fixtures.js"
import { inOrder } from "./harness/model/script.js"
import { processesInGroup } from "./harness/processes.js"
import { CLAIM, finish, newStallTeam, REMINDER } from "./stall-team.js"
import { meanwhile, newTeam, play, turn } from "./team.js"

// What Kilo has added to OpenCode. opencode.test.ts has what is particular to both.

test("Kilo's turn ends after a prompt that was queued, and a suggestion that waits is no obstacle to a wake", async () => {
  const team = await newTeam()
  const client = await team.open("kilo")
  const first = heldReply()
  const stillWorking = async () => expect((await team.member("kilo")).state).toBe("working")
  await play(client, [first.step, meanwhile(stillWorking, { shell: "echo two" })], async () => {
    await client.prompt("One thing")
    await client.type("And another")
    await client.terminal.press("Enter")
    await client.waitForScreen("QUEUED")
    first.release({ shell: "echo one" })
  })
  await team.settle(client)

  const actions = [{ label: "Review", prompt: "Review it all" }]
  client.model.script = inOrder({ tool: "suggest", args: { suggest: "Shall I review?", actions } })
  await client.prompt("What next")
  await client.waitForScreen("Shall I review?")
  await team.settle(client)
  const { requests } = await play(client, [{ shell: "echo awake" }], () => team.send("kilo", "Are you there?"))
  expect(requests.map(({ latest }) => latest.includes("| Are you there?"))).toEqual([true, false])
  await team.settle(client)
})

test("a prompt that Kilo has scheduled is no stall and not a person's, and a lost network is an API error", async () => {
  const team = await newStallTeam()
  const client = await team.open("kilo")
  const schedule = { tool: "schedule_wakeup", args: { prompt: "See if it is dry", delay: "10s" } }
  client.model.script = inOrder(CLAIM, schedule, { say: "Waiting." }, { say: "It is dry." }, finish("t1"))
  await team.assign(client)
  await client.waitForScreen("Done.")
  const indexOf = (text: string) => client.model.requests.findIndex(({ latest }) => latest.includes(text))
  expect([indexOf("[scheduled wakeup]"), indexOf(REMINDER)]).toEqual([3, 4])
  await team.expectNoStall(client)

  await client.model.close()
  await team.assign(client)
  await team.untilStall(client, "api_error", "its client keeps trying")
})

test("beside Kilo's daemon, doctor says that a window won't join, and one that earshot starts does", async () => {
  const team = await newTeam()
  const client = await team.create("kilo")
  await team.earshot("connect", "kilo")
  const doctor = async () => (await team.sandbox.run(["earshot", "doctor", "kilo"])).stdout
  expect(await doctor()).not.toContain("daemon")
  const started = await team.sandbox.run(["kilo", "daemon", "start"], { env: client.environment() })
  expect(started.status, started.stderr).toBe(0)
  expect(await doctor()).toContain("its daemon is running")

  await client.open({ command: ["earshot", "run", "kilo", "--as", "ada"] })
  await team.wake(client, "Hello.", "ada")
})

test("Kilo does not count as quit when the script that started it is killed", async () => {
  const team = await newStallTeam()
  const client = await team.open("kilo", { command: ["sh", "-c", "kilo; sleep 600"] })
  await team.earshot("task", "add", "Paint the shed", "--as", "ralph")
  await turn(client, "Take it", { mcp: "task", args: { action: "claim", id: "t1" } })
  const { pid } = client.terminal
  const [script] = processesInGroup(pid).filter((one) => processInfo(one)?.parent === pid)
  process.kill(script, "SIGKILL")
  expect((await team.untilStall(client, "ended")).detail).toBe("has ended with t1 unfinished")
})
