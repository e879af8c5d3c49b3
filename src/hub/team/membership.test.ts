import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, refusal, startTeam, THREE_AGENTS, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("an edit of the settings applies to the next call", async () => {
    const { ralph, editSettings, member } = await startTeam(dialect)
    editSettings("members: { ralph: {}, tess: { role: lead }, sam: { groups: qa } }")
    expect(modes(await ralph.send("qa", "Hi"))).toEqual({ sam: "wake" })
    expect(await member("tess")).toMatchObject({ role: "lead", groups: [] })
  })

  test("a member that is taken out of the settings stays, with its mail", async () => {
    const { ralph, tess, editSettings } = await startTeam(dialect)
    await ralph.send("tess", "Kept")
    editSettings("")
    expect(texts(await tess.read())).toEqual(["Kept"])
  })

  test("what was set by joining outlasts an edit of something else", async () => {
    const { human, editSettings, member } = await startTeam(dialect)
    await human.call("join", { name: "tess", role: "lead", groups: "ops" })
    editSettings(`${THREE_AGENTS}  sam: {}`)
    expect(await member("tess")).toMatchObject({ role: "lead", groups: ["qa", "ops"] })
  })

  test("a broken edit is reported, and the last good settings apply until it is mended", async () => {
    const { ralph, hub, editSettings } = await startTeam(dialect, `${THREE_AGENTS}rules: [{ then: { mode: quiet } }]`)
    editSettings("members:\n  tess: { rol: tester }")
    expect(modes(await ralph.send("tess", "One"))).toEqual({ tess: "quiet" })
    expect(hub.dispatcher.settingsProblem).toMatch(/earshot\.yaml:2: .*Did you mean role\?/)
    editSettings(THREE_AGENTS)
    expect(modes(await ralph.send("tess", "Two"))).toEqual({ tess: "wake" })
    expect(hub.dispatcher.settingsProblem).toBeNull()
  })

  test("an edit that clashes with a member who joined is applied in no part", async () => {
    const { human, hub, editSettings, member } = await startTeam(dialect)
    await human.call("join", { name: "ops" })
    editSettings(`${THREE_AGENTS}  sam: {}\n  kim: { groups: ops }`)
    await human.call("join", { name: "lee" })
    expect(await member("sam")).toBeUndefined()
    expect((await refusal(human.send("sam", "Hi"))).code).toBe("unknown_name")
    expect(hub.dispatcher.settingsProblem).toContain("a group can't be called ops")
  })

  test("a restart with the same settings adds nothing to the log", async () => {
    const { human, restart } = await startTeam(dialect)
    const before = await human.call("verify", {})
    await restart()
    expect(await human.call("verify", {})).toEqual(before)
  })

  test("the settings can give a renamed member's old name to a new one", async () => {
    const { human, editSettings, member } = await startTeam(dialect)
    await human.call("rename", { name: "tess", to: "tina" })
    editSettings("members: { tina: { role: tester }, tess: { role: writer } }")
    expect([await member("tina"), await member("tess")]).toMatchObject([{ role: "tester" }, { role: "writer" }])
  })

  test("one edit can turn a group's name into a member's", async () => {
    const { hub, editSettings, member } = await startTeam(dialect)
    editSettings("members: { qa: { role: tester }, tess: {} }")
    expect([await member("qa"), hub.dispatcher.settingsProblem]).toMatchObject([{ role: "tester" }, null])
  })

  test("no join that is accepted keeps the hub from starting again", async () => {
    const { human, restart, member } = await startTeam(dialect)
    await human.call("retire", { name: "tess" })
    const [joining] = await Promise.allSettled([human.call("join", { name: "qa" })])
    await restart()
    expect((await member("qa")) !== undefined).toBe(joining.status === "fulfilled")
  })
})
