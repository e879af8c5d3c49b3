import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam } from "../../../test/support/team.js"
import { advanceClock, eventsOf, openWindow } from "../../../test/support/windows.js"

onEachDatabase((dialect) => {
  test("presence follows the hooks", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team)
    const steps = [
      ["attach", "idle"],
      ["prompt", "working"],
      ["dialog", "waiting"],
      ["tool", "working"],
      ["dialog", "waiting"],
      ["dialogClosed", "working"],
      ["stop", "idle"],
      ["dialogClosed", "idle"],
      ["prompt", "working"],
      ["compacted", "working"],
      ["halt", "idle"],
      ["end", "offline"],
    ]
    for (const [event, state] of steps) {
      await window.hook(event)
      expect((await team.member("claude")).state, event).toBe(state)
    }
  })

  test("an idle agent and a killed one are told apart, each with when it was last seen, also after a restart", async () => {
    const team = await startTeam(dialect)
    const lastSeen = new Date(team.clock.now()).toISOString()
    await openWindow(team, { name: "tess" })
    const ira = await openWindow(team, { name: "ira" })
    await advanceClock(team, "2h")
    await ira.kill()
    for (const _ of ["before", "after"]) {
      expect(await team.member("tess")).toMatchObject({ state: "idle", client: "claude", lastSeen })
      expect(await team.member("ira")).toMatchObject({ state: "offline", client: null, lastSeen })
      await team.restart()
    }
    expect(await eventsOf(team, "session.closed")).toHaveLength(1)
  })

  test("a listener is no sign of life, and hooks are no sign of the human", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team)
    await window.hook("prompt")
    await advanceClock(team, "1m")
    const before = await team.member("claude")
    await team.begin(window.listen())
    expect(await team.member("claude")).toEqual(before)

    await advanceClock(team, "1m")
    await window.hook("tool")
    const { members } = await team.ralph.call("status", {})
    expect(members.find(({ human }) => human).lastSeen).not.toBe(new Date(team.clock.now()).toISOString())
  })

  test("a sender learns that the recipient waits at a permission dialog", async () => {
    const team = await startTeam(dialect)
    await (await openWindow(team)).hook("dialog")
    expect(JSON.stringify(await team.ralph.send("claude", "Hello?"))).toContain("waiting for the human")
  })

  test("a window whose process can't be told counts as gone after a long silence", async () => {
    const team = await startTeam(dialect)
    const windows = [{ process: null, isHeadless: false, env: { HOME: team.root } }]
    const signal = { event: "start", client: "opencode", nativeId: "one", cwd: team.root, windows }
    await team.human.call("hook", { signal, root: team.root, reader: "r" })
    await advanceClock(team, "11h")
    expect((await team.member("opencode")).state).toBe("idle")
    await advanceClock(team, "1h")
    expect((await team.member("opencode")).state).toBe("offline")
  })

  test("retiring a member closes its session", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team)
    const listening = await team.begin(window.listen())
    await team.human.call("retire", { name: "claude" })
    expect(await listening.result).toBeNull()
    expect(await team.member("claude")).toMatchObject({ state: "retired", client: null })
  })

  test("a retired agent's open window doesn't bring it back with its next tool call, but a new window does", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team)
    await team.human.call("retire", { name: "claude" })
    await window.hook("tool")
    expect((await team.member("claude")).state).toBe("retired")
    await window.kill()
    await openWindow(team)
    expect((await team.member("claude")).state).toBe("idle")
  })

  test("context use is shown until the context is replaced, and headroom until its limit resets", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team)
    await window.hook("stop", { usage: { context: 0.8, headroom: 0.1, headroomUntil: team.clock.now() + 60_000 } })
    await window.hook("prompt", { usage: {} })
    expect(await team.member("claude")).toMatchObject({ context: 0.8, headroom: 0.1 })
    await window.hook("compacted")
    expect(await team.member("claude")).toMatchObject({ context: null, headroom: 0.1 })
    await advanceClock(team, "1m")
    expect((await team.member("claude")).headroom).toBeNull()
  })

  test("what a window reported ends with it, even if it was killed", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team)
    await window.inside().call("report", { context: 0.5, activity: "Reviewing" })
    await window.kill()
    expect(await team.member("claude")).toMatchObject({ context: null, activity: null })
  })

  test("any agent can report, and what it leaves out stays as it was", async () => {
    const team = await startTeam(dialect)
    await team.tess.call("report", { context: 0.4, headroom: 0.9, activity: "Testing" })
    await team.restart()
    expect(await team.tess.call("report", { context: 0 })).toMatchObject({
      context: 0,
      headroom: 0.9,
      activity: "Testing",
    })
    expect((await team.tess.call("report", { activity: "" })).activity).toBeNull()
    expect((await refusal(team.tess.call("report", { context: -1 }))).code).toBe("invalid_input")
  })
})
