import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a message withdrawn unread never appears, by any way of looking", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "Deploy")
    expect(await ralph.withdraw(id)).toMatchObject({ withdrawn: true, deliveries: [{ state: "withdrawn" }] })
    expect(await tess.inbox()).toEqual([])
    expect((await tess.call("history", {})).messages).toEqual([])
    expect((await tess.call("search", { words: "deploy" })).messages).toEqual([])
    expect((await refusal(tess.show(id))).code).toBe("not_found")
  })

  test("whoever has read or holds a withdrawn message is told, once", async () => {
    const { ralph, tess, ira, human } = await startTeam(dialect)
    const { id } = await ralph.send("all", "Deploy")
    await tess.read()
    await ira.take()
    await ralph.withdraw(id)
    await ralph.withdraw(id)
    const notice = { from: "earshot", via: "hub", text: expect.stringContaining(`withdrew ${id}`) }
    for (const reader of [tess, ira]) expect(await reader.read({ wait: 1 })).toMatchObject([notice])
    expect(await human.inbox()).toEqual([])
  })

  test("only the sender can withdraw or replace a message", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "Deploy")
    expect((await refusal(tess.withdraw(id))).code).toBe("forbidden")
    expect((await refusal(tess.call("send", { replaces: id, text: "Don't" }))).code).toBe("forbidden")
    expect(texts(await tess.inbox())).toEqual(["Deploy"])
  })

  test("a replacement takes the place of an unread message, and whoever read the old one is told", async () => {
    const { ralph, tess, ira } = await startTeam(dialect)
    const old = await ralph.request("tess,ira", "Deploy v1?", { priority: "high" })
    await tess.read()
    const { id } = await ralph.call("send", { replaces: old.id, text: "Deploy v2?" })
    expect(await ira.read()).toMatchObject([
      { id, replaces: old.id, kind: "request", priority: "high", thread: old.id },
    ])
    expect(texts(await tess.read())).toEqual(["Deploy v2?", `ralph replaced ${old.id} with ${id}.`])
    expect([await ralph.requestState(old.id), await ralph.requestState(id)]).toEqual(["withdrawn", "open"])
    expect((await refusal(ralph.call("send", { replaces: old.id, text: "v3?" }))).code).toBe("conflict")
  })

  test("a replacement that is refused leaves the old message standing", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Deploy?")
    await refusal(ralph.send("nobody", "Don't", { replaces: id }))
    expect(await tess.read()).toMatchObject([{ id, request: { state: "open" } }])
  })

  test("a withdrawn request never times out, and one that has timed out leaves the human's list", async () => {
    const { ralph, clock, pending } = await startTeam(dialect)
    const [early, late] = [await ralph.request("tess", "One?"), await ralph.request("tess", "Two?")]
    await ralph.withdraw(early.id)
    await clock.advance("30m")
    expect(await pending()).toMatchObject([{ summary: expect.stringContaining(late.id) }])
    await ralph.withdraw(late.id)
    expect(await pending()).toEqual([])
  })

  test("a request is open again when its answer is withdrawn, and can time out", async () => {
    const { ralph, tess, clock } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await tess.withdraw((await tess.reply(id, "Yes")).id)
    expect([await ralph.requestState(id), await ralph.states(id)]).toEqual(["open", { tess: "read" }])
    await clock.advance("30m")
    expect(await ralph.requestState(id)).toBe("timed_out")
  })

  test("the replacement of an answer is the answer", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await tess.call("send", { replaces: (await tess.reply(id, "Yes")).id, text: "No" })
    expect((await ralph.call("answer", { id })).text).toBe("No")
  })

  test.for(["ira", "tess"])(
    "a request stays answered when the first answer is withdrawn and a second, by %s, stands",
    async (name) => {
      const { ralph, tess, as } = await startTeam(dialect)
      const { id } = await ralph.request("tess,ira", "Who can?")
      const first = await tess.reply(id, "First")
      await as(name).reply(id, "Second")
      await tess.withdraw(first.id)
      expect(await ralph.requestState(id)).toBe("answered")
      expect((await ralph.call("answer", { id })).text).toBe("Second")
    },
  )

  test("whoever withdraws a rejection owes an answer again", async () => {
    const { ralph, tess, ira } = await startTeam(dialect)
    const { id } = await ralph.request("tess,ira", "Who can?")
    await tess.withdraw((await tess.reply(id, "Not me", { kind: "rejection" })).id)
    await ira.reply(id, "Nor me", { kind: "rejection" })
    expect([await ralph.requestState(id), await ralph.states(id)]).toEqual(["open", { tess: "read", ira: "answered" }])
  })

  test("the news of a withdrawal wakes nobody who was told of the message quietly", async () => {
    const { ralph, tess, begin } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "Lunch is at one", { kind: "heads_up" })
    await tess.read()
    await ralph.withdraw(id)
    expect(await (await begin(tess.take({ wait: true }))).isBlocked()).toBe(true)
    expect(await tess.read()).toMatchObject([{ from: "earshot" }])
  })
})
