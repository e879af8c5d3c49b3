import { expect, test } from "vitest"
import { newTeam, turn } from "./team.js"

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
