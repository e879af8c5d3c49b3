import { describe, expect, test } from "vitest"
import { inOrder } from "./harness/model/script.js"
import { meanwhile, newTeam, turn } from "./team.js"

const IN_PLAN = /plan mode/i

test("an OpenCode session in Plan stays in Plan when it is woken", async () => {
  const team = await newTeam()
  const client = await team.open("opencode")
  expect((await turn(client, "Build something"))[0].latest).not.toMatch(IN_PLAN)
  await client.terminal.press("Tab")
  expect((await turn(client, "Only think"))[0].latest).toMatch(IN_PLAN)

  const { latest } = await team.wake(client, "Change everything.")
  expect(latest).toMatch(IN_PLAN)
  expect(latest).not.toMatch(/from plan to build/)
})

describe.each([
  ["opencode", "kilo"],
  ["kilo", "opencode"],
] as const)("%s", (name, relative) => {
  test("is first woken as the agent on its command line", async () => {
    const team = await newTeam()
    const client = await team.open(name, { args: ["--agent", "plan"] })
    expect((await team.wake(client, "Change everything.")).text).toMatch(IN_PLAN)
  })

  test(`keeps its name and mail from ${relative} in its shell`, async () => {
    const team = await newTeam()
    const inner = await team.create(relative, { script: inOrder({ mcp: "msg_read" }) })
    await team.earshot("connect", relative)
    const client = await team.open(name, { env: { EARSHOT_AS: "ada" } })

    const variables = Object.entries(inner.environment()).map((entry) => entry.join("="))
    const send = () => team.send("ada", "For the outer one.")
    const requests = await turn(
      client,
      "Delegate",
      meanwhile(send, { shell: `${variables.join(" ")} ${relative} run Sweep` }),
    )
    expect(inner.model.requests).toHaveLength(2)
    expect(inner.model.requests[1].text).not.toMatch(/You are ada|For the outer one/)
    expect(requests[1].latest).toContain("| For the outer one.")
    expect(await team.member("ada")).toMatchObject({ client: name })
  })
})
