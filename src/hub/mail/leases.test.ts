import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, THREE_AGENTS, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  async function withOneHeld() {
    const team = await startTeam(dialect)
    const { id } = await team.ralph.send("tess", "Hello")
    await team.tess.take({ reader: "a" })
    return { ...team, id }
  }

  test("when a lease ends, a reader that waits gets the message", async () => {
    const { tess, clock, begin, id } = await withOneHeld()
    const wait = await begin(tess.take({ wait: true, reader: "b" }))
    await clock.advance(59_999)
    expect(await wait.isBlocked()).toBe(true)
    await clock.advance(1)
    expect(await wait.result).toMatchObject([{ id, attempt: 2 }])
  })

  test("a slow reader keeps a message for as long as it renews the lease", async () => {
    const { tess, clock, id } = await withOneHeld()
    for (let round = 0; round < 3; round++) {
      await clock.advance("50s")
      expect(await tess.call("extend", { ids: id, reader: "a" })).toEqual({ ids: [id] })
    }
    expect(await tess.take({ reader: "b" })).toEqual([])
    await clock.advance("60s")
    expect(await tess.states(id)).toEqual({ tess: "queued" })
  })

  test("only its holder can renew or release a message", async () => {
    const { tess, id } = await withOneHeld()
    expect(await tess.call("extend", { ids: id, reader: "b" })).toEqual({ ids: [] })
    expect(await tess.call("release", { ids: id, reader: "b" })).toEqual({ ids: [] })
    expect(await tess.call("release", { ids: id, reader: "a" })).toEqual({ ids: [id] })
  })

  test("a lease outlasts a restart, and ends on time", async () => {
    const { tess, restart, id } = await withOneHeld()
    await restart({ downFor: "30s" })
    expect(await tess.take()).toEqual([])
    await restart({ downFor: "30s" })
    expect(await tess.take()).toMatchObject([{ id, attempt: 2 }])
  })

  test("each of a member's leases ends at its own time, which the settings give", async () => {
    const { ralph, tess, ira, clock } = await startTeam(dialect, `${THREE_AGENTS}timing: { lease: 10s }`)
    for (const sender of [ralph, ira]) {
      await sender.send("tess", sender === ralph ? "first" : "second")
      await tess.take()
      await clock.advance("5s")
    }
    expect(texts(await tess.read())).toEqual(["first"])
    await clock.advance("5s")
    expect(texts(await tess.read())).toEqual(["second"])
  })

  test("a message that has failed five readers is set aside and escalated", async () => {
    const { ralph, tess, clock, pending, id } = await withOneHeld()
    for (const attempt of [2, 3, 4, 5]) {
      await clock.advance("60s")
      expect(await tess.take()).toMatchObject([{ id, attempt }])
    }
    expect(await pending()).toEqual([])
    await clock.advance("60s")
    expect(await tess.take()).toEqual([])
    expect(await ralph.states(id)).toEqual({ tess: "set_aside" })
    expect(await pending()).toMatchObject([
      { kind: "escalation", from: "earshot", summary: expect.stringContaining(id) },
    ])
  })

  test("a message that is released without a failure is never set aside", async () => {
    const { tess, id } = await withOneHeld()
    for (let attempt = 2; attempt < 9; attempt++) {
      await tess.call("release", { ids: id })
      expect(await tess.take()).toMatchObject([{ attempt }])
    }
  })

  test("a message that kills its reader doesn't take those fetched with it along", async () => {
    const { ralph, tess, clock, pending } = await startTeam(dialect)
    for (const text of ["before", "poison", "after"]) await ralph.send("tess", text)
    const handled = []
    for (let round = 0; round < 10; round++) {
      const batch = await tess.take()
      if (!texts(batch).includes("poison")) {
        await tess.call("ack", { ids: batch.map(({ id }) => id) })
        handled.push(...texts(batch))
      }
      await clock.advance("60s")
    }
    expect(handled).toEqual(["before", "after"])
    expect(await pending()).toHaveLength(1)
  })

  test("an escalation that fails its own readers stays on the list, and breeds no other", async () => {
    const { ralph, human, clock, pending } = await startTeam(dialect)
    await ralph.request("tess", "Ready?")
    await clock.advance("30m")
    const [{ id }] = await pending()
    for (let round = 0; round < 5; round++) {
      await human.take()
      await human.call("release", { ids: id, failed: true })
    }
    expect(await human.inbox()).toEqual([])
    expect(await pending()).toMatchObject([{ id }])
  })

  test("a request that is set aside is on the human's list once, and leaves it when it is answered", async () => {
    const { ralph, tess, clock, pending } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    for (let round = 0; round < 5; round++) {
      await tess.take()
      await clock.advance("60s")
    }
    await clock.advance("30m")
    expect(await pending()).toHaveLength(1)
    await tess.reply(id, "Yes")
    expect(await pending()).toEqual([])
  })
})

test("extending a lease after timing.lease was shortened ends it by the new setting", async () => {
  const members = "members: { tess: {}, ira: {} }"
  const team = await startTeam("sqlite", `${members}\ntiming: { lease: 30m }`)
  const { id } = await team.ira.send("tess", "Check the build.")
  await team.tess.take()
  team.editSettings(`${members}\ntiming: { lease: 10s }`)
  await team.tess.call("extend", { ids: [id] })
  await team.clock.advance("9s")
  expect(await team.ira.states(id)).toEqual({ tess: "delivered" })
  await team.clock.advance("1s")
  expect(await team.ira.states(id)).toEqual({ tess: "queued" })
})
