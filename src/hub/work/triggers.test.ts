import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

onEachDatabase((dialect) => {
  /** Who has mail of this kind. */
  const recipientsOf = async (team, kind) => {
    const names = []
    for (const name of ["ralph", "tess", "ira", "dev", "human"])
      if ((await team.as(name).inbox()).some((message) => message.kind === kind)) names.push(name)
    return names
  }

  test("the other agents hear quietly from the owner of an urgent task", async () => {
    const team = await startWorkTeam(dialect)
    await team.add("Hotfix", { priority: "urgent" })
    expect(await recipientsOf(team, "heads_up")).toEqual([])
    await claim(team.dev, "t1")
    expect(await recipientsOf(team, "heads_up")).toEqual(["ralph", "tess", "ira"])
    expect(await team.wake(team.ralph)).toEqual([])
    expect(await team.ira.read()).toMatchObject([{ from: "dev", via: "hub", priority: "high", ref: { value: "t1" } }])
  })

  test.for([
    ["{}", "high", ["tess", "ira"]],
    ["{}", "normal", []],
    ["false", "urgent", []],
    ["{ announce: false }", "urgent", []],
    ["{ announce: { priority: urgent } }", "high", []],
    ["{ announce: { priority: normal, roles: [tester] } }", "normal", ["tess"]],
  ])("with the triggers %s, a task of %s priority is announced to %j", async ([triggers, priority, names]) => {
    const team = await startWorkTeam(dialect, `triggers: ${triggers}`)
    await team.add("Hotfix", { priority, owner: "dev" })
    expect(await recipientsOf(team, "heads_up")).toEqual(names)
  })

  test.for([
    ["{}", false, ["It is done: It works."]],
    ["{}", true, ["It didn't work out: It works."]],
    ["{ thank: false }", false, []],
  ])("with the triggers %s and failed: %s, whoever handed a task off reads %j", async ([triggers, failed, endings]) => {
    const { add, dev, ira, wake } = await startWorkTeam(dialect, `triggers: ${triggers}`)
    await claim(dev, (await add("Parse")).id)
    await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours" })
    await finish(ira, "t1", { failed })
    expect(await wake(dev)).toEqual([])
    expect((await dev.read()).filter(({ kind }) => kind === "gratitude")).toMatchObject(
      endings.map((ending) => ({ from: "ira", via: "hub", text: expect.stringContaining(ending) })),
    )
  })

  test("a deploy wakes the testers to verify it", async () => {
    const { add, ira, tess, wake } = await startWorkTeam(dialect)
    await finish(ira, (await add("Ship", { intent: "deploy" })).id)
    expect(await wake(tess)).toMatchObject([
      { kind: "heads_up", from: "ira", via: "hub", text: expect.stringContaining("verify") },
    ])
  })

  test.for([
    ["a tester did it", "{ verify: { roles: [tester, developer] } }", "tess", "deploy", false, []],
    ["it failed", "{}", "ira", "deploy", true, []],
    ["it has another intent", "{}", "ira", "build", false, []],
    ["the trigger is off", "{ verify: false }", "ira", "deploy", false, []],
    ["the settings say so", "{ verify: { intent: Migrate, roles: [developer] } }", "ira", "migrate", false, ["dev"]],
  ])("the testers are not asked to verify a task when %s", async ([, triggers, name, intent, failed, names]) => {
    const team = await startWorkTeam(dialect, `triggers: ${triggers}`)
    await finish(team.as(name), (await team.add("Ship", { intent })).id, { failed })
    expect(await recipientsOf(team, "heads_up")).toEqual(names)
  })

  test("a block alerts those named and the owners of later tasks, and unblocking withdraws the alert", async () => {
    const team = await startWorkTeam(dialect)
    const { add, dev, ira, tess, wake } = team
    await claim(dev, (await add("Parse")).id)
    await add("Ship", { owner: "ira", after: ["t1"] })
    const blocked = await dev.call("blockTask", { id: "t1", why: "No access", affects: ["qa"] })
    expect(blocked).toMatchObject({ state: "blocked", blocker: "No access", notes: ["Told tess, ira and ralph."] })
    const [alert] = await wake(ira)
    expect(alert).toMatchObject({ kind: "blocker_alert", from: "dev", via: "hub" })
    expect(await dev.call("unblockTask", { id: "t1" })).toMatchObject({ state: "active", blocker: null })
    expect(await dev.requestState(alert.id)).toBe("withdrawn")
    expect(await tess.read()).toEqual([])
    expect(await wake(ira)).toEqual([])
    expect(texts(await ira.read())).toEqual([expect.stringContaining(`withdrew ${alert.id}`)])
  })

  test.for([
    ["false", []],
    ["{ roles: [operations] }", ["tess", "ira"]],
  ])("with alert: %s, %j are alerted, and the lead is still told", async ([alert, names]) => {
    const team = await startWorkTeam(dialect, `triggers: { alert: ${alert} }`)
    await claim(team.dev, (await team.add("Parse")).id)
    await team.dev.call("blockTask", { id: "t1", why: "No access", affects: ["tess"] })
    expect(await recipientsOf(team, "blocker_alert")).toEqual(names)
    expect(await recipientsOf(team, "flag")).toEqual(["ralph"])
  })
})
