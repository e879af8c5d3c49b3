import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam } from "../../../test/support/team.js"
import { callerFrom, newWindow, openWindow } from "../../../test/support/windows.js"

const nameOf = async (caller) => (await caller.call("me", {})).name

onEachDatabase((dialect) => {
  test("a call from inside a session speaks as that session's agent", async () => {
    const team = await startTeam(dialect)
    const [first, second] = [await openWindow(team), await openWindow(team)]
    const { id } = await second.inside().call("send", { to: "ralph", text: "Done." })
    expect((await team.ralph.show(id)).from).toBe("claude-2")
    expect(await nameOf(first.inside())).toBe("claude")
  })

  test("a call that knows only its conversation finds its session", async () => {
    const team = await startTeam(dialect)
    await openWindow(team)
    const { conversation } = await openWindow(team)
    expect(await nameOf(callerFrom(team, { session: { client: "claude", id: conversation } }))).toBe("claude-2")
  })

  test("an inherited name that another window holds, or that was changed since, still means this window", async () => {
    const team = await startTeam(dialect)
    const [first, second] = [await openWindow(team, { name: "tess" }), await openWindow(team, { name: "tess" })]
    expect(await nameOf(second.inside("tess", { isNameInherited: true }))).toBe("tess-2")
    await team.human.call("rename", { name: "tess", to: "tara" })
    expect(await nameOf(first.inside("tess", { isNameInherited: true }))).toBe("tara")
  })

  test.for(["human", "@Human", "pat"])("a call from inside a session can't speak as %s", async (as) => {
    const team = await startTeam(dialect, "members: { pat: { human: true } }")
    const window = await openWindow(team)
    for (const isNameInherited of [true, false])
      expect((await refusal(window.inside(as, { isNameInherited }).call("me", {}))).code).toBe("forbidden")
  })

  test.for([
    ["resume", {}],
    ["createToken", { name: "ralph" }],
    ["revokeToken", { name: "ralph" }],
    ["join", { name: "pat", human: true }],
  ])("a call from inside a session can't run %s, which is the human's", async ([operation, input]) => {
    const window = await openWindow(await startTeam(dialect))
    expect(await refusal(window.inside().call(operation, input))).toMatchObject({
      code: "forbidden",
      message: expect.stringContaining("claude is an agent"),
    })
  })

  test("a session of a connected client that is not on the team doesn't fall back to the human", async () => {
    const team = await startTeam(dialect)
    await team.human.call("seat", { client: "claude", root: team.root, worktrees: [team.root] })
    const run = await newWindow(team, { isHeadless: true })
    expect((await refusal(run.inside().call("me", {}))).code).toBe("not_joined")
    expect((await refusal(run.inside("human").call("me", {}))).code).toBe("forbidden")
    expect(await nameOf(run.inside("tess"))).toBe("tess")
  })

  test("a model's tool call never speaks as the human, even where nothing is connected", async () => {
    const team = await startTeam(dialect)
    const caller = callerFrom(team, { session: { client: "codex", id: "unknown", mustBeKnown: true } })
    expect((await refusal(caller.call("me", {}))).code).toBe("not_joined")
  })

  test("a terminal that has outlived the client that started it is the human's", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team)
    await window.kill()
    expect(await nameOf(window.inside())).toBe("human")
  })

  test("a subagent may look at its parent's mail, but not take it", async () => {
    const team = await startTeam(dialect)
    const { pid } = await openWindow(team, { client: "opencode" })
    const { id } = await team.ralph.send("opencode", "For the parent.")
    const subagent = callerFrom(team, { session: { client: "opencode", pid, isSubagent: true } })
    expect((await refusal(subagent.call("take", {}))).code).toBe("forbidden")
    expect((await subagent.call("inbox", {})).messages).toMatchObject([{ id }])
    expect(await team.ralph.states(id)).toEqual({ opencode: "queued" })
  })

  test("a headless run that has inherited the name of an open window can't take that window's mail", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team, { name: "tess" })
    const { id } = await team.ralph.send("tess", "For the window.")
    const inherited = ["tess", { isNameInherited: true }] as const
    const run = await newWindow(team, { isHeadless: true })
    expect((await refusal(run.inside(...inherited).call("take", {}))).code).toBe("forbidden")
    expect((await window.inside(...inherited).call("take", {})).messages).toMatchObject([{ id }])
  })

  test("a token can't play a hook, listen for wakes or make seats", async () => {
    const team = await startTeam(dialect)
    const guest = team.withToken(await team.tokenFor("tess"))
    const { root } = team
    const calls = {
      hook: { root, reader: "r", signal: { event: "prompt", client: "claude", cwd: root, windows: [] } },
      listen: { session: { client: "claude" }, isFallback: false },
      seat: { client: "claude", root, worktrees: [root] },
    }
    for (const [operation, input] of Object.entries(calls))
      expect((await refusal(guest.call(operation, input))).code, operation).toBe("forbidden")
  })
})
