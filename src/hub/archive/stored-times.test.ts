import { describe, expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, THREE_AGENTS, texts } from "../../../test/support/team.js"

/** The hub notices a jump at its next write. */
async function jump(team, by: string) {
  if (by.startsWith("-")) team.clock.setBack(by.slice(1))
  else await team.clock.setAhead(by)
  await team.ira.send("human", "Hi")
}

/** `isOver` turns true after exactly this long. */
async function expectEndIn({ clock }, seconds: number, isOver) {
  await clock.advance(seconds * 1000 - 1)
  expect(await isOver()).toBe(false)
  await clock.advance(1)
  expect(await isOver()).toBe(true)
}

const hasTimedOut = (team, id) => async () => (await team.human.requestState(id)) === "timed_out"

onEachDatabase((dialect) => {
  test.for([false, true])("a deadline survives a clock that is set ahead and back (restart: %s)", async (restarts) => {
    const team = await startTeam(dialect, `${THREE_AGENTS}timing: { reply: 3s }`)
    const { id } = await team.ralph.request("tess", "Ship?")
    await jump(team, "30d")
    if (restarts) await team.restart()
    team.clock.setBack("30d")
    if (restarts) await team.restart()
    await expectEndIn(team, 3, hasTimedOut(team, id))
    expect((await team.human.show(id)).request.deadline).toBe("2030-01-07T09:00:03.000Z")
  })
})

/** Each begins something, and gives its length in seconds and how to tell that it is over. */
const THINGS = {
  "a given deadline": async (team) => [
    600,
    hasTimedOut(team, (await team.ralph.request("tess", "Ready?", { deadline: "10m" })).id),
  ],
  "a lease": async (team) => {
    const { id } = await team.ralph.send("tess", "Hello")
    await team.tess.take()
    return [60, async () => (await team.human.states(id)).tess === "queued"]
  },
  "a reservation": async (team) => {
    await team.tess.call("reserve", { patterns: ["src/app.ts"], for: "10m" })
    return [600, async () => (await team.human.call("reservations", {})).reservations.length === 0]
  },
  "a token": async (team) => {
    const { token } = await team.human.call("createToken", { name: "ira", expires: "10m" })
    const me = () => team.withToken(token).call("me", {})
    return [
      600,
      () =>
        me().then(
          () => false,
          ({ code }) => code === "unauthorized",
        ),
    ]
  },
  "a sign of life": async (team) => {
    await team.tess.send("human", "Here")
    return [300, async () => (await team.member("tess")).state === "offline"]
  },
  "the wait for a nudge": async (team) => {
    const wait = await team.begin(team.tess.take({ wait: true }))
    await team.ralph.call("addTask", { title: "Test it" })
    return [120, async () => !(await wait.isBlocked())]
  },
  "a wait with a time limit": async (team) => {
    const wait = await team.begin(team.tess.take({ wait: "10m" }))
    return [600, async () => !(await wait.isBlocked())]
  },
}

describe.for(Object.entries(THINGS))("%s keeps its length", ([, begin]) => {
  const stories = [
    ["the clock is set back", [], ["-30d"]],
    ["it began while the clock was ahead", ["30d"], ["-30d"]],
    ["the clock is set back, and then right again", [], ["-30d", "30d"]],
  ]
  test.for(stories)("when %s", async ([, before, after]) => {
    const team = await startTeam("sqlite", `${THREE_AGENTS}timing: { offline: 5m }`)
    for (const by of before) await jump(team, by)
    const [seconds, isOver] = await begin(team)
    for (const by of after) await jump(team, by)
    await expectEndIn(team, seconds, isOver)
  })
})

test("what was begun before a jump ahead keeps its date when the clock comes back", async () => {
  const team = await startTeam("sqlite")
  const { id, request } = await team.ralph.request("tess", "Ready?", { deadline: "45d" })
  const { token } = await team.human.call("createToken", { name: "ira", expires: "1h" })
  const { reservations } = await team.tess.call("reserve", { patterns: ["src/app.ts"], for: "10m" })
  await jump(team, "30d")
  expect((await refusal(team.withToken(token).call("me", {}))).code).toBe("unauthorized")
  await jump(team, "-30d")
  expect((await team.human.show(id)).request).toEqual(request)
  expect((await team.withToken(token).call("me", {})).name).toBe("ira")
  expect((await team.human.call("reservations", {})).reservations).toEqual(reservations)
})

test("a rest that began while the clock was ahead ends on time", async () => {
  const team = await startTeam("sqlite", "members: { ralph: { buffer: tess }, tess: {}, ira: {} }")
  await jump(team, "30d")
  const { rest } = await team.human.call("rest", { name: "ralph" })
  const seconds = (Date.parse(rest.until) - team.clock.now()) / 1000
  await jump(team, "-30d")
  await expectEndIn(team, seconds, async () => (await team.member("ralph")).rest === null)
})

test("a token that had used up its calls gets new ones after the clock is set back", async () => {
  const team = await startTeam("sqlite", `${THREE_AGENTS}limits: { rate: 1, burst: 1 }`)
  const tess = team.withToken(await team.tokenFor("tess"))
  await tess.send("ralph", "One")
  await jump(team, "-30d")
  expect((await refusal(tess.send("ralph", "Two"))).code).toBe("rate_limited")
  await team.clock.advance("1s")
  await tess.send("ralph", "Three")
  expect(texts(await team.ralph.read())).toEqual(["One", "Three"])
})

test("the first look after the clock is set back shows the deadline by the new time", async () => {
  const { ralph, clock } = await startTeam("sqlite")
  const { id } = await ralph.request("tess", "Ready?")
  clock.setBack("1d")
  expect((await ralph.show(id)).request.deadline).toBe("2030-01-06T09:30:00.000Z")
})

describe("retention", () => {
  const startRetaining = async () => {
    const team = await startTeam("sqlite", `${THREE_AGENTS}retention: 7d`)
    const write = async (text) => {
      await team.ralph.send("tess", text)
      await team.tess.read()
    }
    return { ...team, write, kept: async () => texts((await team.human.call("history", {})).messages) }
  }

  test("prunes nothing for a jump ahead that is taken back, and isn't stopped by mail from the future", async () => {
    const { clock, write, kept, restart } = await startRetaining()
    await write("Before")
    await clock.setAhead("30d")
    await write("During")
    await restart()
    await clock.advance("2h")
    clock.setBack("30d")
    await write("After")
    expect(await kept()).toEqual(["After", "During", "Before"])
    await clock.sleep("8d")
    expect(await kept()).toEqual(expect.not.arrayContaining(["Before"]))
    expect(await kept()).toEqual(expect.not.arrayContaining(["After"]))
  })

  test("goes by a jump ahead once that has stood for a day", async () => {
    const { clock, write, kept } = await startRetaining()
    await write("Before")
    await clock.setAhead("30d")
    await clock.sleep("23h")
    expect(await kept()).toContain("Before")
    await clock.sleep("1h")
    expect(await kept()).not.toContain("Before")
  })
})
