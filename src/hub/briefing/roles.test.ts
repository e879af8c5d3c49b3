import { expect, test } from "vitest"
import { startTeam } from "../../../test/support/team.js"
import { greetingFor } from "../sessions/greeting.js"

const MEMBERS = `members:
  ann: { role: anchor }
  cory: { role: Correspondent }
  rita: { role: code reviewer }
  tess: { role: tester }
`

test("an agent is greeted with its role's instructions, which a team can write and replace", async () => {
  const team = await startTeam("sqlite", MEMBERS)
  const told = async (name) => (await team.as(name).call("instructions", {})).instructions
  expect(await told("cory")).toMatch(/to ann, kind ingest.*dropbox, \/.*dropbox, and/)
  expect([await told("ann"), await told("tess")]).toEqual([expect.stringContaining("msg_pull"), null])

  team.editSettings(`${MEMBERS}roles:
  Code Reviewer: |
    You are {name}. Tell {anchor} about {braces}.
  correspondent: { instructions: Be brief. }
  anchor: ""`)
  expect(await Promise.all(["rita", "cory", "ann"].map(told))).toEqual([
    "You are rita. Tell ann about {braces}.",
    "Be brief.",
    null,
  ])

  const { runtime } = team.hub
  const greeting = await runtime.parts.store.read(async (tx) => {
    const context = await runtime.contextOf(tx)
    return greetingFor(context, context.roster.require("cory"))
  })
  expect(greeting).toMatch(/^You are cory.*Be brief\.$/s)
})
