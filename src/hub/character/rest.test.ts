import { expect, test } from "vitest"
import { startCharacterTeam } from "../../../test/support/character.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, refusal, startTeam, texts } from "../../../test/support/team.js"

/** tess has been sent to rest, and quinn is online. */
async function withTessResting(dialect) {
  const team = await startCharacterTeam(dialect)
  await team.markOnline("quinn")
  await team.human.call("rest", { name: "tess" })
  return team
}

const handOff = (from, text, more = {}) => from.send("tess", text, { kind: "handoff", ...more })

onEachDatabase((dialect) => {
  test("an agent rests from energy below 0.2 until 0.5, tells the human both times, and is told what it missed", async () => {
    const team = await startCharacterTeam(dialect)
    const { tess, ralph, ira, quinn, clock, work, member, lines } = team
    await team.markOnline("quinn")
    await work(tess, { times: 8, complexity: "high" })
    expect(await member("tess")).toMatchObject({ state: "working", needs: { energy: 0.2 } })
    await lines()
    await work(tess, { complexity: "high", failed: true, title: "Load test" })
    expect(await member("tess")).toMatchObject({ state: "resting", rest: { until: "2030-01-07T09:50:00.000Z" } })
    expect(await lines()).toEqual([expect.stringMatching(/in about 50 min.*quinn/)])

    const task = await ralph.call("addTask", { title: "Test the fix", owner: "tess" })
    expect([task.owner, task.notes[0]]).toEqual([
      "quinn",
      "tess is resting for another 50 min, so the task goes to its buffer, quinn.",
    ])
    const receipt = await handOff(ralph, "Keep the build green")
    expect([modes(receipt), receipt.notes]).toEqual([
      { quinn: "wake" },
      [expect.stringContaining("goes to its buffer, quinn")],
    ])
    await quinn.reply(receipt.id, "It is green")
    expect(await ralph.requestState(receipt.id)).toBe("answered")
    await quinn.call("finishTask", { id: task.id, result: "Fine" })
    await ira.call("blockTask", {
      id: (await ira.call("addTask", { title: "Deploy", owner: "ira" })).id,
      why: "No key",
    })

    await team.restart({ downFor: "49m" })
    expect((await member("tess")).state).toBe("resting")
    await clock.advance("1m")
    expect(await member("tess")).toMatchObject({ rest: null, needs: { energy: 0.5 } })
    expect(await lines()).toContainEqual(
      expect.stringMatching(/50%.*Failed in the last day: t9 "Load test"\. Blocked: t11 "Deploy"\./),
    )
    const catchUp = (await tess.inbox()).at(-1)
    expect(catchUp.text).toBe(
      'Your rest of 50 min is over. What went to quinn: t10 "Test the fix" (done, quinn); 1 request from ralph.',
    )
    expect(await tess.show(catchUp.id)).toMatchObject({ deliveries: [{ mode: "quiet" }] })
  })
})

test("a rest that was asked for lasts 15 minutes, and --end cuts it short", async () => {
  const { human, clock, member, lines } = await withTessResting("sqlite")
  await clock.advance("899s")
  expect((await member("tess")).state).toBe("resting")
  await clock.advance("1s")
  expect((await member("tess")).rest).toBeNull()
  await human.call("rest", { name: "tess" })
  await human.call("rest", { name: "tess" })
  expect((await human.call("rest", { name: "tess", end: true })).rest).toBeNull()
  const statusLines = await lines()
  expect(statusLines).toHaveLength(4)
  expect(statusLines[3]).toContain("No task is blocked, and none failed")
})

test("an exhausted agent whose rest was ended stays awake until its energy falls again", async () => {
  const { tess, human, work, member } = await startCharacterTeam("sqlite")
  await work(tess, { times: 6, complexity: "critical" })
  await human.call("rest", { name: "tess", end: true })
  await tess.call("report", { context: 0.1 })
  expect((await member("tess")).rest).toBeNull()
  await work(tess)
  expect((await member("tess")).state).toBe("resting")
})

test("a rest that a rate limit caused ends when the limit resets, even within 15 minutes", async () => {
  const { tess, clock, member, lines } = await startCharacterTeam("sqlite")
  await tess.call("report", { headroom: 0.02, resetsAt: "2030-01-07T09:05:00Z" })
  expect(await lines()).toEqual([expect.stringMatching(/in about 5 min.*rate limit has 2% left.*quinn is offline/)])
  await clock.advance("5m")
  expect(await member("tess")).toMatchObject({ rest: null, needs: { energy: 1 } })

  expect(await tess.call("report", { headroom: 0 })).toMatchObject({ rest: { until: null } })
  expect((await lines()).at(-1)).toContain("when my rate limit resets")
  expect((await tess.call("report", { headroom: 0.9 }).then(() => member("tess"))).rest).toBeNull()
})

test("a full context window neither starts a rest nor prolongs one", async () => {
  const { tess, human, clock, member } = await startCharacterTeam("sqlite")
  await tess.call("report", { context: 0.99 })
  expect((await member("tess")).rest).toBeNull()
  await human.call("rest", { name: "tess" })
  await clock.advance("15m")
  expect((await member("tess")).rest).toBeNull()
})

test.for([
  ["a human's direct handoff", ({ human }) => handOff(human, "Test this")],
  ["an urgent handoff", ({ ralph }) => handOff(ralph, "Production is down", { priority: "urgent" })],
  ["what needs no answer", ({ ralph }) => ralph.send("tess", "For later")],
  ["its buffer's handoff", ({ quinn }) => handOff(quinn, "The fixtures are yours")],
  [
    "a handoff in its own conversation",
    async ({ tess, ralph }) => ralph.reply((await tess.send("ralph", "See this")).id, "Fix it", { kind: "handoff" }),
  ],
  [
    "a handoff while the buffer is offline",
    ({ clock, ralph }) => clock.advance("4m").then(() => handOff(ralph, "Now")),
  ],
  [
    "a handoff while the buffer is paused",
    ({ human, ralph }) => human.call("pause", { name: "quinn" }).then(() => handOff(ralph, "Now")),
  ],
])("%s still reaches a resting agent", async ([, send]) => {
  expect(modes(await send(await withTessResting("sqlite")))).toEqual({ tess: "wake" })
})

test.for(["request", "request_help", "proposal"])("a resting agent is woken for a %s, and answers it", async (kind) => {
  const { ralph, tess, quinn, member } = await withTessResting("sqlite")
  await tess.read()
  const receipt = await ralph.send("tess", "Why did you skip that test?", { kind })
  expect([modes(receipt), receipt.notes]).toEqual([
    { tess: "wake" },
    ["tess is resting for another 15 min, but still answers questions."],
  ])
  await tess.reply((await tess.read()).at(-1).id, "It needs a key.")
  expect([await ralph.requestState(receipt.id), await quinn.inbox()]).toEqual(["answered", []])
  expect((await member("tess")).state).toBe("resting")
})

test("whoever asks a resting agent that is offline is told of its buffer", async () => {
  const { ralph } = await withTessResting("sqlite")
  expect((await ralph.request("tess", "Why?")).notes).toEqual([
    "This waits for tess. If its buffer can answer in its place, ask quinn.",
    "tess is offline, not seen yet.",
  ])
})

test("a revision stays with its resting author, and its review with a resting reviewer", async () => {
  const { ralph, tess, ira, human, markOnline } = await startCharacterTeam("sqlite")
  const rejected = async (author, reviewer) => {
    const { id } = await ralph.call("addTask", { title: "Work" })
    await author.call("finishTask", { id, result: "Done" })
    return reviewer.call("claimTask", { id: (await ralph.call("addTask", { title: "Review", reviews: id })).id })
  }
  const reviews = [
    [ira, await rejected(tess, ira)],
    [tess, await rejected(ira, tess)],
  ]
  await markOnline("quinn")
  await human.call("rest", { name: "tess" })
  for (const [reviewer, { id }] of reviews)
    await reviewer.call("finishTask", { id, result: "Not yet", verdict: "needs_iteration" })
  await ira.call("finishTask", { id: "t6", result: "Mended" })
  expect((await human.call("tasks", { state: "open" })).tasks).toMatchObject([
    { revises: "t1", owner: "tess" },
    { reviews: "t6", owner: "tess" },
  ])
})

test("a resting agent still gets what a rule makes urgent, and all work while its buffer rests too", async () => {
  const team = await startTeam(
    "sqlite",
    `
members: { ralph: {}, tess: { buffer: quinn }, quinn: { buffer: tess } }
rules: [{ when: { tag: sev1 }, then: { priority: urgent } }]`,
  )
  const { ralph, human } = team
  await team.as("quinn").call("me", {})
  await human.call("rest", { name: "tess" })
  expect(modes(await handOff(ralph, "Down", { tags: ["sev1"] }))).toEqual({ tess: "wake" })
  await human.call("rest", { name: "quinn" })
  const receipt = await handOff(ralph, "Now")
  expect([modes(receipt), receipt.notes[0]]).toEqual([
    { tess: "wake" },
    expect.stringContaining("quinn is resting too, so it is delivered as usual"),
  ])
  expect((await ralph.call("addTask", { title: "Test", owner: "tess" })).owner).toBe("tess")
})

test("a handoff goes to the buffer, but an urgent task and the review of the buffer's own work don't", async () => {
  const { ira, ralph, quinn } = await withTessResting("sqlite")
  const { id } = await ira.call("addTask", { title: "Deploy" })
  const handedOff = await ira.call("handOffTask", { id, to: "tess", text: "Yours" })
  expect([handedOff.owner, handedOff.notes.join(" ")]).toEqual(["quinn", expect.stringContaining("goes to its buffer")])
  expect(await quinn.read()).toMatchObject([{ kind: "handoff" }])
  expect((await ralph.call("addTask", { title: "Hotfix", owner: "tess", priority: "urgent" })).owner).toBe("tess")
  expect((await ralph.call("addTask", { title: "Review", owner: "tess", reviews: id })).owner).toBe("tess")
})

test("a task that becomes ready while its owner rests goes to the buffer", async () => {
  const { ira, ralph, human, tess, markOnline } = await startCharacterTeam("sqlite")
  const first = await ralph.call("addTask", { title: "Build", owner: "ira" })
  const { id } = await ralph.call("addTask", { title: "Test", owner: "tess", after: first.id })
  await markOnline("quinn")
  await human.call("rest", { name: "tess" })
  await ira.call("finishTask", { id: first.id, result: "Built" })
  expect((await human.call("task", { id })).owner).toBe("quinn")
  expect(await tess.inbox()).toEqual([])
})

test("a request that a rule refuses doesn't count as having gone to the buffer", async () => {
  const team = await startCharacterTeam("sqlite", "rules: [{ when: { contains: password }, then: { deny: No } }]")
  const { ralph, tess, human } = team
  await team.markOnline("quinn")
  await human.call("rest", { name: "tess" })
  await Promise.all([refusal(handOff(ralph, "Change the password")), handOff(ralph, "Make it green")])
  await human.call("rest", { name: "tess", end: true })
  expect(texts(await tess.inbox())).toEqual([expect.stringContaining("What went to quinn: 1 request from ralph.")])
})

test("a resting agent is not nudged", async () => {
  const { tess, ralph, clock, begin } = await withTessResting("sqlite")
  const waiting = await begin(tess.read({ wait: "1h" }))
  await ralph.call("addTask", { title: "Anybody's" })
  await clock.advance("14m")
  expect(await waiting.isBlocked()).toBe(true)
  await clock.advance("1m")
  expect(texts(await waiting.result).join()).toContain("Nudge Rule")
})

test("an agent with no buffer never rests, and the rest command says what to do instead", async () => {
  const { ira, human, work, member, tokenFor, withToken } = await startCharacterTeam("sqlite")
  await work(ira, { times: 7, complexity: "critical" })
  expect((await member("ira")).rest).toBeNull()
  expect(await refusal(human.call("rest", { name: "ira" }))).toMatchObject({
    message: "ira has no buffer, so nobody could stand in.",
    hint: expect.stringContaining("earshot pause ira"),
  })
  expect((await refusal(withToken(await tokenFor("ira")).call("rest", { name: "tess" }))).code).toBe("forbidden")
})

test.for(["members: { tess: {} }", "members: { tess: { buffer: quinn } }\ncharacter: off"])(
  "a rest ends when the settings become %j",
  async (settings) => {
    const { editSettings, member } = await withTessResting("sqlite")
    editSettings(settings)
    expect((await member("tess")).rest).toBeNull()
  },
)
