import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { texts } from "../../../test/support/team.js"
import { claim, startWorkTeam } from "../../../test/support/work.js"

onEachDatabase((dialect) => {
  test("an agent that is idle for two minutes gets one nudge with its quiet mail, and then the lead is told once", async () => {
    const { add, dev, ira, ralph, clock, idle } = await startWorkTeam(dialect)
    await add("Parse")
    await ira.send("dev", "By the way", { kind: "heads_up" })
    await clock.advance("10m")
    const [worker, lead] = [await idle(dev), await idle(ralph)]
    await clock.advance("119s")
    expect(await worker.isBlocked()).toBe(true)
    await clock.advance("1s")
    expect(texts(await worker.result).sort()).toEqual([
      "By the way",
      'Nudge Rule: t1 "Parse" is waiting, with no owner.',
    ])
    const workerAgain = await idle(dev)
    await clock.advance("119s")
    expect(await lead.isBlocked()).toBe(true)
    await clock.advance("1s")
    expect(texts(await lead.result)).toEqual(['Nudge Rule: t1 "Parse" is still unclaimed, 2 min after dev was nudged.'])
    const leadAgain = await idle(ralph)
    await clock.advance("30m")
    expect([await workerAgain.isBlocked(), await leadAgain.isBlocked()]).toEqual([true, true])
  })

  test("as many agents are nudged as there are tasks, and the lead isn't told once they claim them", async () => {
    const team = await startWorkTeam(dialect)
    const names = ["dev", "ira", "tess"]
    const waits = []
    for (const name of names) {
      waits.push(await team.idle(team.as(name)))
      await team.clock.advance("1s")
    }
    await team.add("One")
    await team.add("Two")
    await team.clock.advance("2m")
    for (const index of [0, 1]) await claim(team.as(names[index]), (await waits[index].result)[0].ref.value)
    await team.clock.advance("9m")
    expect(await waits[2].isBlocked()).toBe(true)
    expect(await team.ralph.read()).toEqual([])
  })

  test("an owner that has left its task unclaimed is nudged, and no other agent is", async () => {
    const { add, dev, ira, clock, idle } = await startWorkTeam(dialect, "timing: { nudge: 30s }")
    const other = await idle(ira)
    await add("Parse", { owner: "dev" })
    await dev.read()
    const owner = await idle(dev)
    await clock.advance("30s")
    expect(texts(await owner.result)).toEqual([expect.stringContaining("assigned to you and unclaimed")])
    expect(await other.isBlocked()).toBe(true)
  })

  test("waiting again after a wait has run out doesn't postpone the nudge", async () => {
    const team = await startWorkTeam(dialect)
    await team.add("Parse")
    const results = []
    for (let round = 0; round < 3; round++) {
      const waiting = await team.begin(team.dev.take({ wait: "50s" }))
      await team.clock.advance("50s")
      results.push((await waiting.result).length)
    }
    expect(results).toEqual([0, 0, 1])
  })

  test("nobody is nudged for a task that is blocked, taken or can't start", async () => {
    const { add, dev, ira, ralph, clock, idle } = await startWorkTeam(dialect)
    await claim(ira, (await add("Taken")).id)
    await add("Later", { after: ["t1"] })
    await ralph.call("blockTask", { id: (await add("Blocked")).id, why: "No access" })
    const waiting = await idle(dev)
    await clock.advance("9m")
    expect(await waiting.isBlocked()).toBe(true)
    expect(await ralph.read()).toEqual([])
  })
})
