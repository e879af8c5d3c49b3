import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

onEachDatabase((dialect) => {
  test("a task's request is its title unless one is given, and critical priority is urgent", async () => {
    const { add, ralph } = await startWorkTeam(dialect)
    expect(await add("Parse")).toMatchObject({
      id: "t1",
      text: "Parse",
      state: "open",
      owner: null,
      priority: "normal",
      complexity: "medium",
    })
    const given = { text: "Ship v2", after: ["t1"], priority: "critical", complexity: "critical", intent: "Deploy" }
    expect(await add("Ship", given)).toMatchObject({
      ...given,
      priority: "urgent",
      intent: "deploy",
      waitingFor: ["t1"],
    })
    expect(await ralph.call("editTask", { id: "t1", title: "Lex" })).toMatchObject({ text: "Lex" })
    expect(await ralph.call("editTask", { id: "t2", title: "Release" })).toMatchObject({ text: "Ship v2" })
  })

  test("when 20 members race to claim a task, one wins and the others are told who", async () => {
    const team = await startWorkTeam(dialect)
    const names = Array.from({ length: 20 }, (_, index) => `racer${index}`)
    for (const name of names) await team.human.call("join", { name })
    await team.add("Parse")
    const outcomes = await Promise.allSettled(names.map((name) => claim(team.as(name), "t1")))
    const { owner } = await team.task("t1")
    expect(names.filter((_, index) => outcomes[index].status === "fulfilled")).toEqual([owner])
    expect(outcomes.flatMap(({ reason }) => reason?.message ?? [])).toEqual(
      Array(19).fill(`t1 was claimed by ${owner}.`),
    )
  })

  test("claiming with no id takes one's own task first, then the ready task of highest priority", async () => {
    const { add, dev } = await startWorkTeam(dialect)
    await add("Plain")
    await add("Pressing", { priority: "high" })
    await add("Later", { priority: "urgent", after: ["t1"] })
    await add("Another's", { priority: "urgent", owner: "ira" })
    await add("Own", { priority: "low", owner: "dev" })
    for (const title of ["Own", "Pressing", "Plain"])
      expect(await dev.call("claimNextTask", {})).toMatchObject({ title })
    expect(await refusal(dev.call("claimNextTask", {}))).toMatchObject({ code: "not_found" })
    expect((await refusal(claim(dev, "t3"))).message).toBe("t3 can't start yet: it comes after t1 (active).")
    expect((await refusal(claim(dev, "t4"))).message).toBe("t4 is assigned to ira.")
  })

  test("a cycle is refused and shown, also one through a review", async () => {
    const { add, ralph, task } = await startWorkTeam(dialect)
    await add("One")
    await add("Two", { reviews: "t1" })
    await add("Three", { after: ["t2"] })
    const edit = (after) => refusal(ralph.call("editTask", { id: "t1", after }))
    expect((await edit(["t3"])).message).toContain("t1 after t3 after t2 after t1.")
    expect((await edit(["t1"])).message).toContain("t1 after t1.")
    expect(await edit(["t9"])).toMatchObject({ code: "not_found" })
    expect((await task("t1")).after).toEqual([])
  })

  test("a task can't be finished without a result, nor twice, nor by another agent", async () => {
    const { add, dev, ira, task } = await startWorkTeam(dialect)
    await add("Parse", { owner: "dev" })
    for (const result of [undefined, " \n"])
      expect((await refusal(finish(dev, "t1", { result }))).message).toContain("without a result")
    expect(await refusal(finish(ira, "t1"))).toMatchObject({ code: "conflict" })
    await finish(dev, "t1", { data: { files: 2 } })
    expect((await refusal(finish(dev, "t1", { result: "Again" }))).message).toContain("finished already (done, by dev)")
    expect(await task("t1")).toMatchObject({ state: "done", result: "It works.", data: { files: 2 } })
  })

  test("only its owner, its creator, a lead or a human changes a task", async () => {
    const { ira, dev, ralph } = await startWorkTeam(dialect)
    await dev.call("addTask", { title: "Parse", owner: "tess" })
    const attempts = {
      editTask: { title: "Mine" },
      cancelTask: {},
      blockTask: { why: "No" },
      handOffTask: { to: "dev", text: "Here" },
    }
    for (const [operation, input] of Object.entries(attempts))
      expect(await refusal(ira.call(operation, { id: "t1", ...input }))).toMatchObject({ code: "forbidden" })
    expect(await ralph.call("cancelTask", { id: "t1" })).toMatchObject({ state: "cancelled" })
  })

  test("a repeated key adds, notes and finishes once, across a restart too", async () => {
    const team = await startWorkTeam(dialect)
    for (let round = 0; round < 2; round++) {
      expect(await team.add("Parse", { owner: "dev", key: "a" })).toMatchObject({ id: "t1" })
      await team.dev.call("progressTask", { id: "t1", text: "Half", key: "b" })
      await finish(team.dev, "t1", { key: "c" })
      await team.restart()
    }
    expect((await team.human.call("tasks", {})).tasks).toHaveLength(1)
    expect((await team.task("t1")).progress).toHaveLength(1)
    expect(await team.ralph.read()).toHaveLength(1)
  })

  test("the list can be narrowed to an owner and a state", async () => {
    const { add, dev, human } = await startWorkTeam(dialect)
    for (const owner of ["dev", "dev", "ira"]) await add("Work", { owner })
    await finish(dev, "t1")
    const ids = async (filter) => (await human.call("tasks", filter)).tasks.map(({ id }) => id)
    expect(await ids({ owner: "dev" })).toEqual(["t1", "t2"])
    expect(await ids({ state: "open" })).toEqual(["t2", "t3"])
    expect(await ids({ state: "done", owner: "ira" })).toEqual([])
  })

  test("a failed task holds up those after it, and a cancelled one doesn't", async () => {
    const { add, dev, ira, ralph, wakeTexts } = await startWorkTeam(dialect)
    await add("Fails", { owner: "dev" })
    await add("Dropped")
    await add("Stuck", { owner: "ira", after: ["t1"] })
    await add("Freed", { owner: "ira", after: ["t2"] })
    await finish(dev, "t1", { failed: true })
    await ralph.call("cancelTask", { id: "t2" })
    expect(await wakeTexts(ira)).toEqual(["Task t4 is yours: Freed"])
  })

  const endings = [
    ["cancelled", ({ ralph }) => ralph.call("cancelTask", { id: "t1" })],
    ["given to another", ({ ralph }) => ralph.call("editTask", { id: "t1", owner: "ira" })],
    ["closed by the human", ({ human }) => finish(human, "t1")],
  ]

  test.for(endings)("an owner that never saw its task hears nothing when the task is %s", async ([, end]) => {
    const team = await startWorkTeam(dialect)
    await team.add("Parse", { owner: "dev" })
    await end(team)
    expect(await team.dev.read()).toEqual([])
  })

  test.for(endings)("an owner that has read of its task is woken when the task is %s", async ([, end]) => {
    const team = await startWorkTeam(dialect)
    await team.add("Parse", { owner: "dev" })
    await team.dev.read()
    await end(team)
    expect(await team.wakeTexts(team.dev)).toEqual([expect.stringMatching(/has (cancelled|given|closed) t1 "Parse"/)])
  })

  test("an owner that heard of its task from the hub is told when the task is cancelled", async () => {
    const team = await startWorkTeam(dialect)
    await team.add("Plan")
    await team.add("Parse", { owner: "dev", after: ["t1"] })
    await team.human.call("retire", { name: "ralph" })
    await finish(team.human, "t1")
    expect(await team.wakeTexts(team.dev)).toEqual(['Your task t2 "Parse" can start now.'])
    await team.human.call("cancelTask", { id: "t2" })
    expect(await team.wakeTexts(team.dev)).toContain('human has cancelled t2 "Parse".')
  })

  test("blocking a task is no way to finish it before those that it comes after", async () => {
    const { add, dev } = await startWorkTeam(dialect)
    await add("First")
    await add("Second", { owner: "dev", after: ["t1"] })
    await dev.call("blockTask", { id: "t2", why: "Waiting" })
    expect((await refusal(finish(dev, "t2"))).message).toContain("can't start yet")
  })

  test("the task of an owner that has been gone for long is offered again, and the lead is told", async () => {
    const { add, dev, ira, ralph, clock, task, wakeTexts } = await startWorkTeam(dialect, "timing: { gone: 20m }")
    await add("Parse", { owner: "dev" })
    await claim(dev, "t1")
    await clock.advance("15m")
    await dev.read()
    await clock.advance("19m")
    expect(await task("t1")).toMatchObject({ state: "active", owner: "dev" })
    await clock.advance("1m")
    expect(await wakeTexts(ralph)).toEqual(['t1 "Parse" has no owner now, since dev has been gone for 20 min.'])
    expect(await ira.call("claimNextTask", {})).toMatchObject({ id: "t1", owner: "ira" })
    expect(texts(await dev.read())).toEqual([expect.stringContaining("has no owner now")])
  })

  test("an owner keeps its task while it is idle or paused, or the hub is down", async () => {
    const team = await startWorkTeam(dialect, "timing: { gone: 20m }")
    for (const name of ["dev", "ira"]) await claim(team.as(name), (await team.add("Work")).id)
    await team.restart({ downFor: "8h" })
    await team.human.call("pause", { name: "ira" })
    await team.idle(team.dev)
    await team.clock.advance("50m")
    expect((await team.human.call("tasks", {})).tasks.map(({ owner }) => owner)).toEqual(["dev", "ira"])
  })

  test("time in which the machine slept doesn't count as absence for an owner that was at work just before", async () => {
    const { add, dev, clock, task } = await startWorkTeam(dialect, "timing: { gone: 20m }")
    await claim(dev, (await add("Parse")).id)
    await clock.advance("19m")
    await dev.read()
    await clock.sleep("8h")
    await clock.advance("19m")
    expect(await task("t1")).toMatchObject({ owner: "dev" })
    await clock.advance("21m")
    expect(await task("t1")).toMatchObject({ owner: null })
  })

  test("the task of an owner that retires is offered again at once", async () => {
    const { add, dev, human, ralph, task, wakeTexts } = await startWorkTeam(dialect)
    await claim(dev, (await add("Parse")).id)
    await human.call("retire", { name: "dev" })
    expect(await task("t1")).toMatchObject({ state: "open", owner: null })
    expect(await wakeTexts(ralph)).toEqual(['t1 "Parse" has no owner now, since dev has retired.'])
  })
})
