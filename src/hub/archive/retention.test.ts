import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, THREE_AGENTS, texts } from "../../../test/support/team.js"

const PLAIN = `${THREE_AGENTS}character: false\nstandup: false\nrules: [{ when: { tag: legal }, then: { retain: true } }]\n`
const history = async ({ human }) => texts((await human.call("history", { limit: 1000 })).messages).reverse()

onEachDatabase((dialect) => {
  test("nothing is pruned unless the settings say so", async () => {
    const team = await startTeam(dialect, PLAIN)
    await team.ralph.send("tess", "old")
    await team.tess.read()
    await team.restart({ downFor: "900d" })
    await team.clock.advance("2h")
    expect(await history(team)).toEqual(["old"])
  })

  test("old, finished mail is pruned, and never what is unread, open or marked to keep", async () => {
    const team = await startTeam(dialect, `${PLAIN}retention: 30d\n`)
    const { ralph, tess, human } = team
    await ralph.send("tess", "read", { key: "k", ref: "file:a.md", snapshot: { text: "a" }, tags: ["x"] })
    await ralph.send("tess", "marked", { tags: ["legal"] })
    const answered = await ralph.request("tess", "answered")
    const passedOn = await ralph.send("tess", "passed on")
    await ralph.request("human", "open")
    await Promise.all([tess.read(), human.read()])
    await tess.reply(answered.id, "the answer")
    await ralph.read()
    await ralph.send(["tess", "ira"], "read by one of two")
    await tess.read()
    await tess.send("ira", "unread", { ref: `message:${passedOn.id}` })
    await human.call("search", { words: "read" })
    const { head } = await human.call("verify", {})

    await team.restart({ downFor: "29d" })
    await ralph.send("tess", "young")
    await tess.read()
    expect(await history(team)).toHaveLength(9)
    await team.clock.advance("26h")
    expect(await history(team)).toEqual(["marked", "passed on", "open", "read by one of two", "unread", "young"])
    expect(await human.call("verify", { head })).toMatchObject({ ok: true })
    expect(texts((await human.call("search", { words: "answer" })).messages)).toEqual([])
    for (const table of ["snapshots", "call_keys"]) expect(await team.sql(`select * from ${table}`), table).toEqual([])

    await team.sql("delete from messages where retain = 1")
    expect((await human.call("verify", {})).problem).toContain("was removed")
  })

  test("more than one batch is pruned, and a task still works after its messages are pruned", async () => {
    const team = await startTeam(dialect, `${PLAIN}timing: { gone: 90d }\n`)
    const { ralph, tess, ira, human } = team
    const { id } = await ralph.call("addTask", { title: "Ship", owner: "tess" })
    await tess.call("claimTask", { id })
    await tess.call("handOffTask", { id, to: "ira", text: "Yours." })
    await ira.call("claimTask", { id })
    await Promise.all(
      Array.from({ length: 520 }, (_, n) => human.send("general", `@nobody ${n}`, { kind: "heads_up" })),
    )
    for (const reader of [ralph, tess, ira]) await reader.read({ limit: 1000 })
    await team.clock.advance("2d")
    team.editSettings(`${PLAIN}timing: { gone: 90d }\nretention: 1d\n`)
    await human.call("me", {})
    await team.clock.advance("1s")
    expect((await history(team)).length).toBeLessThan(5)
    await ira.call("blockTask", { id, why: "No key." })
    await human.call("unblockTask", { id })
    expect(await ira.call("finishTask", { id, result: "Shipped." })).toMatchObject({ state: "done" })
    expect(await human.call("verify", {})).toMatchObject({ ok: true })
  })
})
