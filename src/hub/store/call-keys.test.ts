import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a send's key can't be reused for another operation, nor another operation's for a send", async () => {
    const { ralph } = await startTeam(dialect)
    const send = (key: string) => ralph.send("tess", "Deploy", { key })
    const addTask = (key: string) => ralph.call("addTask", { title: "Deploy", key })
    await Promise.all([send("a"), addTask("b")])
    expect([(await refusal(addTask("a"))).code, (await refusal(send("b"))).code]).toEqual(["key_reused", "key_reused"])
  })

  test.for(["message", "request"])("a repeated %s gets its first receipt, also within one batch", async (kind) => {
    const { ralph, tess } = await startTeam(dialect)
    const send = () => ralph.send("tess", "Deploy", { kind, key: "k" })
    const [first, second] = await Promise.all([send(), send()])
    expect([second, await send()]).toEqual([0, 1].map(() => ({ ...first, duplicate: true })))
    expect(await tess.inbox()).toHaveLength(1)
  })

  test("erasing a message erases its receipt, and its key still stops a repeat", async () => {
    const { human, ralph, sql } = await startTeam(dialect)
    const send = () => ralph.send("tess", "Deploy", { key: "k" })
    await human.call("erase", { message: (await send()).id })
    expect(await sql("select receipt from messages")).toEqual([{ receipt: "erased" }])
    expect((await refusal(send())).code).toBe("withdrawn")
  })

  test("a timer removes each key after its day, also across a restart, and keeps no hub running", async () => {
    const team = await startTeam(dialect)
    const countKeys = async () => (await team.sql("select * from call_keys")).length
    await team.ralph.call("report", { activity: "Planning", key: "a" })
    await team.clock.advance("12h")
    await team.ralph.call("report", { activity: "Reviewing", key: "b" })
    await team.restart()
    expect(team.hub.runtime.scheduler.hasWorkAhead).toBe(false)
    const counts = []
    for (const step of ["11h", "3h", "12h"]) counts.push(await team.clock.advance(step).then(countKeys))
    expect(counts).toEqual([2, 1, 0])

    await team.ralph.call("report", { activity: "Resting", key: "c" })
    await team.clock.advance("26h")
    expect(await countKeys()).toBe(0)
  })
})
