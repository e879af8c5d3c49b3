import { expect, test } from "vitest"
import { onEachDatabase } from "../support/databases.js"
import { modes, texts } from "../support/team.js"
import { claim, finish, startWorkTeam } from "../support/work.js"

onEachDatabase((dialect) => {
  test("four workers that go idle again and again cost the lead no turn and no text", async () => {
    const team = await startWorkTeam(dialect)
    await team.human.call("join", { name: "max" })
    const lead = await team.idle(team.ralph)
    for (let round = 0; round < 3; round++) {
      const waits = []
      for (const name of ["dev", "ira", "tess", "max"]) waits.push(await team.begin(team.as(name).read({ wait: "5m" })))
      await team.clock.advance("5m")
      for (const { result } of waits) expect(await result).toEqual([])
    }
    expect(await lead.isBlocked()).toBe(true)
    expect(await team.ralph.inbox()).toEqual([])
    expect(await team.member("ralph")).toMatchObject({ wakes: 0 })
  })

  test("nobody is told of their own actions", async () => {
    const { add, ralph } = await startWorkTeam(dialect)
    await add("Ship", { owner: "ralph", priority: "urgent", intent: "deploy" })
    await add("Announce", { owner: "ralph", after: ["t1"] })
    await add("Review", { owner: "ralph", reviews: "t1" })
    await claim(ralph, "t1")
    await ralph.call("blockTask", { id: "t1", why: "No access", affects: ["ralph"] })
    await ralph.call("unblockTask", { id: "t1" })
    await finish(ralph, "t1")
    await finish(ralph, "t3", { verdict: "approved" })
    await finish(ralph, "t2", { failed: true })
    expect(await ralph.read()).toEqual([])
  })

  test("two agents that would thank each other for 15 rounds don't get to the second", async () => {
    const { dev, ira, idle } = await startWorkTeam(dialect)
    const other = await idle(ira)
    expect(modes(await dev.send("ira", "Thank you so much, Ira! Great work."))).toEqual({ ira: "quiet" })
    expect(await other.isBlocked()).toBe(true)
    expect(await ira.inbox()).toHaveLength(1)
  })

  test("the lead is woken only for a decision, each time with one line", async () => {
    const { add, dev, ralph, wakeTexts } = await startWorkTeam(dialect)
    for (const title of ["One", "Two", "Three"]) await add(title, { owner: "dev" })
    await claim(dev, "t1")
    await dev.call("progressTask", { id: "t1", text: "Half" })
    await finish(dev, "t1")
    expect(await wakeTexts(ralph)).toEqual([])
    await dev.call("blockTask", { id: "t2", why: "No\naccess" })
    expect(await wakeTexts(ralph)).toEqual(['t2 "Two" is blocked, says dev: No access.'])
    await finish(dev, "t2", { failed: true, result: "Still\nnone" })
    expect(await wakeTexts(ralph)).toEqual(['t2 "Two" failed, says dev: Still none.'])
    await finish(dev, "t3", { result: "All\ngood" })
    expect(await wakeTexts(ralph)).toEqual([
      'All your tasks are finished (2 done and 1 failed). Last, dev has done t3 "Three": All good.',
    ])
  })

  test("a human whose task failed is not told that it is done", async () => {
    const { human, dev } = await startWorkTeam(dialect)
    await human.call("addTask", { title: "Parse" })
    await finish(dev, "t1", { failed: true, result: "No access" })
    expect(texts(await human.read())).toEqual(['dev has given up t1 "Parse": No access.'])
  })
})
