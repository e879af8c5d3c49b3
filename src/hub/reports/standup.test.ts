import { expect, test } from "vitest"
import { startCharacterTeam } from "../../../test/support/character.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"

const standups = async ({ human }) => (await human.inbox()).filter(({ text }) => text.startsWith("# Standup"))
const section = async ({ human }, name) => (await human.call("standup", {})).agents.find((one) => one.name === name)

onEachDatabase((dialect) => {
  test("the standup counts the last 24 hours, names up to five tasks, and gives blockers and advice", async () => {
    const team = await startCharacterTeam(dialect)
    const { ira, work, clock } = team
    await work(ira, { title: "Yesterday's" })
    await clock.advance("1d")
    await work(ira, { times: 7, complexity: "high" })
    await work(ira, { failed: true, title: "*Migrate*" })
    await ira.call("blockTask", {
      id: (await ira.call("addTask", { title: "Deploy", owner: "ira" })).id,
      why: "No key",
    })
    expect((await section(team, "ira")).markdown.split("\n")).toEqual([
      "## ira (operations)",
      "",
      "*focused, energy 25%.*",
      "",
      `- Done (7): ${[8, 7, 6, 5, 4].map((number) => `t${number} "Check it"`).join(", ")}, and 2 more`,
      String.raw`- Failed (1): t9 "\*Migrate\*"`,
      '- Blocked: t10 "Deploy" (No key)',
      "- Next: nothing is waiting",
      "- Needs time to recover.",
    ])
    expect((await section(team, "quinn")).markdown).toContain("Fit for hard work.")
  })

  test("the standup goes to the human at 09:00 after a day on which something happened, once, and not after a quiet one", async () => {
    const team = await startCharacterTeam(dialect, "standup: { timezone: UTC }")
    await team.clock.advance("2d")
    await team.work(team.ira)
    // A change to the board is checked for stalls a second later. The standup itself keeps no hub running.
    await team.clock.advance("1s")
    expect(team.hub.runtime.scheduler.hasWorkAhead).toBe(false)
    await team.clock.advance("1h")
    await team.work(team.ira)
    await team.restart({ downFor: "22h" })
    expect(await standups(team)).toEqual([])
    await team.clock.advance("3d")
    expect(await standups(team)).toMatchObject([
      { from: "earshot", kind: "status_update", sentAt: "2030-01-10T09:00:00.000Z" },
    ])
  })
})

test("a hub that was down at 09:00 sends the standup when it starts", async () => {
  const team = await startCharacterTeam("sqlite", "standup: { timezone: UTC }")
  await team.clock.advance("8h")
  await team.work(team.ira)
  await team.restart({ downFor: "17h" })
  expect(await standups(team)).toHaveLength(1)
})

test("the schedule is a setting, which can be changed while a standup is due, and switched off", async () => {
  const team = await startCharacterTeam("sqlite")
  await team.work(team.ira)
  team.editSettings('standup: { cron: "30 17 * * 1-5", timezone: Asia/Tokyo }')
  await team.markOnline("ira")
  await team.clock.advance("1d")
  expect(await standups(team)).toMatchObject([{ sentAt: "2030-01-08T08:30:00.000Z" }])
  await team.work(team.ira)
  team.editSettings("standup: false")
  await team.markOnline("ira")
  await team.clock.advance("2d")
  expect(await standups(team)).toHaveLength(1)
})

test.for(["standup: nine", "standup: { timezone: Mars/Olympus }"])(
  "%j is refused with an example",
  async (settings) => {
    const team = await startCharacterTeam("sqlite")
    team.editSettings(settings)
    await team.markOnline("ira")
    expect(team.hub.runtime.settingsProblem).toMatch(/:1: the standup's schedule can't be read.*0 9 \* \* 1-5/)
  },
)

test("the next action is an unanswered request, then unblocking a colleague, then its own work, then a free task", async () => {
  const team = await startCharacterTeam("sqlite")
  const { ira, tess, ralph } = team
  const next = async (name) => (await section(team, name)).next
  await tess.call("addTask", { title: "Free" })
  expect([await next("ralph"), await next("ira")]).toEqual(['claim t1 "Free"', null])
  await ralph.call("addTask", { title: "Mine", owner: "ira" })
  await ira.call("claimTask", { id: "t2" })
  expect(await next("ira")).toBe('finish t2 "Mine"')
  await ralph.call("addTask", { title: "First", owner: "ira" })
  await ralph.call("addTask", { title: "Second", owner: "tess", after: "t3" })
  expect(await next("ira")).toBe('claim t3 "First", which unblocks tess')
  const { id } = await tess.request("ira", "Which port")
  expect(await next("ira")).toBe(`answer tess's request ${id}`)
  await ira.call("blockTask", { id: "t2", why: "No key" })
  expect(await next("ralph")).toBe('help ira unblock t2 "Mine"')
})

test("the same day in three voices shares no line, and each voice has its own style", async () => {
  const team = await startTeam("sqlite", "members: { a: { voice: ralph }, b: { voice: ira }, c: { voice: tess } }")
  for (const name of "abc") {
    for (const failed of [false, true]) {
      const { id } = await team.as(name).call("addTask", { title: "Same" })
      await team.as(name).call("finishTask", { id, result: "So it went", failed })
    }
  }
  const sections = (await team.human.call("standup", {})).agents.map(({ markdown }) =>
    markdown.replace(/t\d/g, "").split("\n").slice(1).filter(Boolean),
  )
  expect(new Set(sections.flat()).size).toBe(sections.flat().length)
  expect(sections.map((lines) => lines.join(" "))).toEqual([
    expect.stringMatching(/^(?!.*[🟢✅]).*(plan|priorit|align)/u),
    expect.stringMatching(/🟢.*state.*🔴 Risk.*Advice/iu),
    expect.stringMatching(/✅.*❌.*Verdict/u),
  ])
})

test("wakes counts each agent's wakes, and the quiet mail and others' posts that didn't wake it", async () => {
  const { human, tess, ira, begin } = await startCharacterTeam("sqlite")
  const waiting = await begin(ira.read({ wait: "1m" }))
  await tess.send("ira", "Thanks!")
  await human.send("general", "@ira deploy")
  await waiting.result
  expect((await human.call("wakes", {})).agents).toContainEqual({ name: "ira", given: 1, spared: 1 })
  expect((await human.call("wakes", {})).agents).toContainEqual({ name: "tess", given: 0, spared: 1 })
})

test("the totals count the tasks of humans and of retired agents, and a guest's only its own", async () => {
  const { human, ira, tess, work, withToken, tokenFor } = await startCharacterTeam("sqlite")
  for (const member of [human, ira, tess]) await work(member)
  await human.call("blockTask", { id: (await human.call("addTask", { title: "Sign" })).id, why: "No pen" })
  await human.call("retire", { name: "ira" })
  expect((await human.call("standup", {})).markdown).toContain(
    "Tasks in the last 24 hours: 3 done, 0 failed. Now: 1 blocked.",
  )
  expect((await withToken(await tokenFor("tess")).call("standup", {})).markdown).toContain(
    "Your tasks in the last 24 hours: 1 done, 0 failed. Now: 0 blocked.",
  )
})

test("a task that a human finishes is not its owner's achievement, nor its failure", async () => {
  const team = await startTeam("sqlite")
  const { human, ira } = team
  for (const title of ["Mine", "Taken over", "Given up"])
    await ira.call("claimTask", { id: (await human.call("addTask", { title, owner: "ira" })).id })
  await ira.call("finishTask", { id: "t1", result: "Done" })
  await human.call("finishTask", { id: "t2", result: "I did it" })
  await human.call("finishTask", { id: "t3", result: "No use", failed: true })

  expect(await section(team, "ira")).toMatchObject({ done: 1, failed: 0, markdown: expect.not.stringMatching(/t[23]/) })
  const { markdown } = await human.call("standup", {})
  expect(markdown).toContain("2 done, 1 failed")
  expect(markdown).toContain('## Closed by a human\n\n- t3 "Given up": failed, by human in place of ira\n- t2')
})
