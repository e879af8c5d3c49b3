import { expect, test } from "vitest"
import { startCharacterTeam } from "../../../test/support/character.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"

const checkIns = async (member) => (await member.inbox()).filter(({ kind }) => kind === "check_in")

onEachDatabase((dialect) => {
  test("a low-energy line names the buffer and the command, at most every 30 minutes, across a restart", async () => {
    const team = await startCharacterTeam(dialect, "character: { energy: { recovery: 0, low: -0.01 } }")
    const { tess, work, lines, clock } = team
    await work(tess, { times: 7, complexity: "high", failed: true })
    await lines()
    const lowEnergyLines = async () =>
      work(tess, { complexity: "low" }).then(async () =>
        (await lines()).filter((line) => line.includes("earshot rest")),
      )
    expect((await team.needs("tess")).energy).toBe(0.3)
    expect(await lowEnergyLines()).toEqual([expect.stringMatching(/29%.*quinn.*`earshot rest tess`/)])
    await team.restart({ downFor: "29m" })
    expect(await lowEnergyLines()).toEqual([])
    await clock.advance("1m")
    expect(await lowEnergyLines()).toEqual([expect.stringContaining("27%")])
  })
})

test("a status line is a quiet status update in the agent's name, and no rule makes it wake anybody", async () => {
  const { ira, human, ralph, work, member } = await startCharacterTeam(
    "sqlite",
    "rules: [{ when: { from: ira }, then: { wake: ralph, priority: urgent } }]",
  )
  await work(ira, { complexity: "high", title: "Fix [the] <b>build</b>" })
  const [line] = await human.inbox()
  expect(await human.show(line.id)).toMatchObject({
    from: "ira",
    kind: "status_update",
    via: "hub",
    deliveries: [{ to: "human", mode: "quiet" }],
    text: String.raw`t1 "Fix \[the\] \<b>build\</b>" is done: 12 pass.`,
  })
  expect((await member("ira")).lastLine.text).toBe(line.text)
  expect(await ralph.inbox()).toEqual([])
  expect((await human.send("ira", "Carry on")).notes.join()).not.toContain("crossed")
})

test("only a hard success gets a status line, in other words each time", async () => {
  const { tess, work, lines } = await startCharacterTeam("sqlite")
  await work(tess)
  await work(tess, { complexity: "high", failed: true })
  await work(tess, { complexity: "high", times: 2 })
  await work(tess, { complexity: "critical" })
  const statusLines = (await lines()).map((line) => line.replace(/t\d/, ""))
  expect(new Set(statusLines).size).toBe(3)
  for (const line of statusLines) expect(line).toMatch(/^✅.*12 pass/)
})

test("a review that asks for more gets no pass mark", async () => {
  const { tess, ira, lines } = await startCharacterTeam("sqlite")
  await ira.call("finishTask", { id: (await ira.call("addTask", { title: "Build" })).id, result: "Built" })
  const { id } = await ira.call("addTask", { title: "Review", reviews: "t1", complexity: "high" })
  await tess.call("finishTask", { id, result: "1 fails", verdict: "needs_iteration" })
  expect(await lines()).toEqual([expect.stringMatching(/^❌.*1 fails/)])
})

test("a low-energy line names the reported limit that caps the energy", async () => {
  const { ira, lines } = await startCharacterTeam("sqlite")
  await ira.call("report", { context: 0.75 })
  expect(await lines()).toEqual(["My energy is at 25%, and I have no buffer. My context window is 75% full."])
})

test("turning strained or inspired is announced at most hourly, also when only time has passed", async () => {
  const team = await startCharacterTeam(
    "sqlite",
    "character: { patience: { setback: -1, recovery: 0.05 }, moods: { tired: 0.78, focused: 0.79 } }",
  )
  const { tess, clock, lines } = team
  const rejectIra = () => tess.send("ira", "No", { kind: "rejection" })
  await rejectIra()
  expect(await lines()).toEqual([expect.stringContaining("strained")])
  await team.restart({ downFor: "59m" })
  await rejectIra()
  expect(await lines()).toEqual([])
  await clock.advance("4m")
  expect(await lines()).toEqual([])
  await clock.advance("1s")
  expect(await lines()).toEqual([expect.stringContaining("good shape")])
})

test("an online colleague checks in on one that has become tired, quietly, and then not for four hours", async () => {
  const team = await startCharacterTeam(
    "sqlite",
    "character: { patience: { setback: -1, recovery: 1 }, moods: { tired: 0.5, focused: 0.78 } }",
  )
  const { ralph, ira, human, clock } = team
  const makeIraTired = () => team.markOnline("ralph").then(() => human.send("ira", "No", { kind: "rejection" }))
  await makeIraTired()
  const [checkIn] = await checkIns(ira)
  expect(await ralph.show(checkIn.id)).toMatchObject({
    from: "ralph",
    priority: "low",
    text: expect.stringMatching(/ira, park what can wait/),
    deliveries: [{ mode: "quiet" }],
  })
  await team.restart({ downFor: "239m" })
  await makeIraTired()
  expect(await checkIns(ira)).toHaveLength(1)
  await clock.advance("1m")
  await makeIraTired()
  expect(await checkIns(ira)).toHaveLength(2)
})

test("an agent whose social need falls below 0.3 checks in with the colleague that it knows best", async () => {
  const { tess, ira, ralph, work, needs, markOnline } = await startCharacterTeam("sqlite")
  await markOnline("ralph", "ira")
  await tess.send("ira", "See the log")
  await work(tess, { times: 23, complexity: "low" })
  expect([(await needs("tess")).social, await checkIns(ira)]).toEqual([0.31, []])
  await work(tess, { times: 3, complexity: "low" })
  expect([await checkIns(ira), await checkIns(ralph)]).toMatchObject([[{ from: "tess" }], []])
  expect((await needs("tess")).social).toBe(0.25)
})

test("an anchor, a guest and an offline stranger get no check-in", async () => {
  const team = await startTeam(
    "sqlite",
    "members: { ira: {}, desk: { role: Anchor }, guest: {}, away: {} }\ncharacter: { social: { alone: -1 } }",
  )
  await team.as("desk").call("me", {})
  await team.withToken(await team.tokenFor("guest")).call("me", {})
  await team.ira.call("finishTask", { id: (await team.ira.call("addTask", { title: "Alone" })).id, result: "Done" })
  expect((await team.human.call("history", {})).messages).toEqual([])
})

test("claiming a free task or making a proposal is an agent's last initiative, and a proposal is listed for the human", async () => {
  const { ira, ralph, member, pending } = await startCharacterTeam("sqlite")
  await ira.call("claimTask", { id: (await ralph.call("addTask", { title: "Assigned", owner: "ira" })).id })
  expect((await member("ira")).lastInitiative).toBeNull()
  await ira.call("claimTask", { id: (await ralph.call("addTask", { title: "Free" })).id })
  expect((await member("ira")).lastInitiative.text).toBe('claimed t2 "Free"')
  const { id } = await ira.send("human", "Cache the build", { kind: "propose" })
  expect((await member("ira")).lastInitiative.text).toBe(`made the proposal ${id}`)
  expect(await pending()).toMatchObject([{ id, kind: "proposal" }])
})
