import { describe, expect, test } from "vitest"
import { startCharacterTeam } from "../../../test/support/character.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { texts } from "../../../test/support/team.js"

const START = { trust: 0.5, rapport: 0.5, respect: 0.5, friction: 0, familiarity: 0.1 }

async function relationship({ human }, from, to) {
  return (await human.call("status", {})).relationships.find((one) => one.from === from && one.to === to)
}

onEachDatabase((dialect) => {
  test("each message adds familiarity, thanks add rapport both ways, and disagreement adds friction and respect", async () => {
    const team = await startCharacterTeam(dialect, "rules: [{ when: { from: tess }, then: { copy: ralph } }]")
    const { tess, clock } = team
    await tess.send("ira", "That saved my day", { kind: "gratitude" })
    expect(await relationship(team, "tess", "ira")).toMatchObject({
      ...START,
      rapport: 0.53,
      trust: 0.51,
      familiarity: 0.105,
    })
    expect(await relationship(team, "ira", "tess")).toMatchObject({
      ...START,
      rapport: 0.52,
      interactions: 0,
      lastAt: null,
    })
    await clock.advance("1m")
    await tess.send("ira", "I don't think so", { kind: "disagreement" })
    await team.restart()
    expect(await relationship(team, "tess", "ira")).toMatchObject({
      friction: 0.02,
      respect: 0.51,
      familiarity: 0.11,
      interactions: 2,
      lastAt: "2030-01-07T09:01:00.000Z",
    })
    expect(await relationship(team, "tess", "ralph")).toMatchObject({ ...START, familiarity: 0.11 })
  })
})

test("an answer in time earns trust, a timeout costs it, and a late answer doesn't win it back", async () => {
  const team = await startCharacterTeam("sqlite")
  const { tess, ira, clock } = team
  await ira.reply((await tess.request("ira", "Which port")).id, "8080")
  expect((await relationship(team, "tess", "ira")).trust).toBe(0.51)
  const { id } = await tess.request("ira", "Which host")
  await clock.advance("30m")
  await ira.reply(id, "db1")
  expect([(await relationship(team, "tess", "ira")).trust, (await relationship(team, "ira", "tess")).trust]).toEqual([
    0.49, 0.5,
  ])
})

test("a pair is good above 0.6, fair above 0.4 and else poor, over both directions", async () => {
  const { tess, ira, ralph, human, withToken, tokenFor } = await startCharacterTeam("sqlite")
  const pairs = async (viewer = human) =>
    (await viewer.call("status", {})).pairs.map(({ members, health, level }) => [members.join(), health, level])
  const repeat = async (times, member, to, kind) => {
    for (let sent = 0; sent < times; sent++) await member.send(to, "About the plan", { kind })
  }
  await repeat(29, tess, "ira", "disagreement")
  await repeat(10, ralph, "ira", "gratitude")
  expect(await pairs()).toEqual([
    ["tess,ira", expect.closeTo(0.4033), "fair"],
    ["ralph,ira", 0.6, "fair"],
  ])
  await repeat(1, ira, "tess", "disagreement")
  await repeat(1, ira, "ralph", "gratitude")
  expect(await pairs()).toEqual([
    ["tess,ira", 0.4, "poor"],
    ["ralph,ira", 0.61, "good"],
  ])
  expect((await human.call("standup", {})).markdown).toContain("- tess and ira: **poor** (0.40, 30 messages)")
  expect(await pairs(withToken(await tokenFor("ralph")))).toEqual([["ralph,ira", 0.61, "good"]])
})

describe("a handoff", () => {
  const REQUEST = `${"x".repeat(199)}yz`

  async function handOff(start, { progress = "Lexer done", ...note } = {}) {
    const { tess, ira } = await startCharacterTeam(
      "sqlite",
      `character: { relationships: { start: ${JSON.stringify(start)} } }`,
    )
    const { id } = await tess.call("addTask", { title: "Parse", text: REQUEST, intent: "build", complexity: "high" })
    if (progress) await tess.call("progressTask", { id, text: progress })
    await tess.call("handOffTask", { id, to: "ira", text: "Your turn", ...note })
    const [{ text, data }] = await ira.read()
    expect(data.task).toMatchObject({ text: REQUEST, intent: "build", complexity: "high" })
    return { lines: text.split("\n"), data }
  }

  test.for([
    [0.71, []],
    [0.7, ["Intent: build"]],
    [0.41, ["Intent: build"]],
    [0.4, ["Intent: build", `Request: ${REQUEST.slice(0, 200)}…`, "Complexity: high", "Done so far: Lexer done."]],
  ])("at a familiarity of %d has the note and %j", async ([familiarity, more]) => {
    expect((await handOff({ familiarity, trust: 0.6 })).lines).toEqual(["Your turn", ...more])
  })

  test.for([
    [{ evidence: "12 tests pass" }, "Evidence: 12 tests pass"],
    [{}, "Evidence, from the latest note: Lexer done."],
    [{ progress: null }, "Evidence: none."],
  ])("with trust below 0.6 and %j says %j", async ([note, evidence]) => {
    expect((await handOff({ familiarity: 1, trust: 0.59 }, note)).lines).toEqual(["Your turn", evidence])
  })

  test("carries a primer in its data", async () => {
    expect((await handOff({}, { primer: "Start in lexer.ts" })).data.primer).toBe("Start in lexer.ts")
  })

  test("takes its evidence from the result of the task before it, if it has no notes", async () => {
    const { tess, ira, work } = await startCharacterTeam("sqlite")
    await work(tess)
    await tess.call("handOffTask", {
      id: (await tess.call("addTask", { title: "Ship", after: "t1" })).id,
      to: "ira",
      text: "Go",
    })
    expect(texts(await ira.read())[0]).toContain("Evidence, from the result of t1: 12 pass.")
  })
})
