import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, THREE_AGENTS } from "../../../test/support/team.js"

/** Moves the clock to just before the request should time out, and then past it. */
async function expectTimeoutIn({ human, clock }, id, minutes) {
  await clock.advance(minutes * 60_000 - 1)
  expect(await human.requestState(id)).toBe("open")
  await clock.advance(1)
  expect(await human.requestState(id)).toBe("timed_out")
}

onEachDatabase((dialect) => {
  test.for([
    [undefined, 30, "09:30"],
    ["5m", 5, "09:05"],
    ["2030-01-07T11:10+02:00", 10, "09:10"],
  ])("a request with the deadline %s times out after %i minutes", async ([deadline, minutes, time]) => {
    const team = await startTeam(dialect)
    const { id, request } = await team.ralph.request("tess", "Ready?", { deadline })
    expect(request).toEqual({ state: "open", deadline: `2030-01-07T${time}:00.000Z` })
    await expectTimeoutIn(team, id, minutes)
  })

  test("the settings change the default deadline", async () => {
    const team = await startTeam(dialect, `${THREE_AGENTS}timing: { reply: 2m }`)
    await expectTimeoutIn(team, (await team.ralph.request("tess", "Ready?")).id, 2)
  })

  const absences = [
    ["the hub was down", (team) => team.restart({ downFor: "8h" })],
    ["the machine slept", (team) => team.clock.sleep("8h")],
  ]

  test.for(absences)("a given deadline is kept though %s at that moment", async ([, beAway]) => {
    const team = await startTeam(dialect)
    const { id } = await team.ralph.request("tess", "Ready?", { deadline: "30m" })
    await beAway(team)
    expect((await team.ralph.show(id)).request).toEqual({ state: "timed_out", deadline: "2030-01-07T09:30:00.000Z" })
    expect(await team.pending()).toHaveLength(1)
  })

  test.for(absences)("the default deadline doesn't count the time that %s", async ([, beAway]) => {
    const team = await startTeam(dialect)
    const { id } = await team.ralph.request("tess", "Ready?")
    for (const awake of ["10m", "5m"]) {
      await team.clock.advance(awake)
      // An absence is counted from the hub's last commit.
      await team.ira.send("ralph", "Good night.")
      await beAway(team)
    }
    await expectTimeoutIn(team, id, 15)
  })

  test("restarts in quick succession don't postpone the default deadline", async () => {
    const team = await startTeam(dialect, `${THREE_AGENTS}timing: { reply: 2m }`)
    const { id } = await team.ralph.request("tess", "Ready?")
    for (let round = 0; round < 3; round++) {
      await team.clock.advance("20s")
      await team.restart()
    }
    await expectTimeoutIn(team, id, 1)
  })

  test("a request to a human stays on their list, read or not, unless it was given a deadline", async () => {
    const team = await startTeam(dialect)
    const open = await team.ralph.request("human", "Some day?")
    const pressing = await team.ralph.request("human", "Today?", { deadline: "1h" })
    await team.human.read()
    await expectTimeoutIn(team, pressing.id, 60)
    await team.clock.advance("30d")
    expect((await team.ralph.show(open.id)).request).toEqual({ state: "open", deadline: null })
    expect(await team.pending()).toMatchObject([{ from: "earshot" }, { id: open.id }])
  })

  test.for([
    ["the one asked", "tess", "30m"],
    ["the asker", "ralph", undefined],
    ["everyone", undefined, undefined],
  ])("a deadline waits while %s is paused, across a restart", async ([, name, deadline]) => {
    const team = await startTeam(dialect)
    const { id } = await team.ralph.request("tess", "Ready?", { deadline })
    await team.clock.advance("25m")
    await team.human.call("pause", { name })
    await team.clock.advance("2h")
    await team.restart({ downFor: "1d" })
    await team.human.call("resume", { name })
    await expectTimeoutIn(team, id, 5)
  })

  test("the deadline of a request made during a pause starts when the pause ends", async () => {
    const team = await startTeam(dialect)
    await team.human.call("pause", { name: "tess" })
    const { id } = await team.ralph.request("tess", "Ready?", { deadline: "5m" })
    await team.clock.advance("2h")
    await team.human.call("resume", {})
    await expectTimeoutIn(team, id, 5)
  })

  test("pausing a member that wasn't asked suspends no deadline", async () => {
    const team = await startTeam(dialect)
    const { id } = await team.ralph.request("tess", "Ready?", { deadline: "5m" })
    await team.human.call("pause", { name: "ira" })
    await expectTimeoutIn(team, id, 5)
  })

  test("a given deadline applies again when the answer is withdrawn", async () => {
    const team = await startTeam(dialect)
    const { id } = await team.ralph.request("human", "Ready?", { deadline: "5m" })
    await team.human.withdraw((await team.human.reply(id, "Yes")).id)
    await expectTimeoutIn(team, id, 5)
  })

  test("a replacement keeps the deadline that was given", async () => {
    const team = await startTeam(dialect)
    const first = await team.ralph.request("tess", "Raedy?", { deadline: "5m" })
    await expectTimeoutIn(team, (await team.ralph.call("send", { replaces: first.id, text: "Ready?" })).id, 5)
  })
})
