import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  async function startAsking() {
    const team = await startTeam(dialect)
    const ask = async (from, to, wait = true) => {
      const { id } = await team.as(from).request(to, "Ready?")
      return { id, ...(await team.begin(team.as(from).call("answer", { id, wait }))) }
    }
    return { ...team, ask }
  }

  test("an ask waits through other mail and status updates, and takes only its answer", async () => {
    const { ralph, tess, ira, ask } = await startAsking()
    const asking = await ask("ralph", "tess")
    await ira.send("ralph", "Unrelated")
    await tess.reply(asking.id, "On it", { kind: "status_update" })
    expect(await asking.isBlocked()).toBe(true)
    await tess.reply(asking.id, "Yes")
    expect(await asking.result).toMatchObject({ text: "Yes", attempt: 1 })
    expect(texts(await ralph.take())).toEqual(["Unrelated", "On it"])
  })

  test("an answer that its asker never confirms comes again", async () => {
    const { ralph, tess, clock, ask } = await startAsking()
    const asking = await ask("ralph", "tess")
    await tess.reply(asking.id, "Yes")
    await asking.result
    await clock.advance("60s")
    expect(await ralph.take()).toMatchObject([{ text: "Yes", attempt: 2 }])
  })

  test("the answer goes to the ask, not to a listener on the same inbox", async () => {
    const { ralph, tess, begin, ask } = await startAsking()
    const listener = await begin(ralph.take({ wait: true, reader: "listener" }))
    const asking = await ask("ralph", "tess")
    await tess.reply(asking.id, "Yes")
    expect(await asking.result).toMatchObject({ text: "Yes", attempt: 1 })
    expect(await listener.isBlocked()).toBe(true)
  })

  test("an ask whose wait runs out leaves the request open", async () => {
    const { ralph, clock, ask } = await startAsking()
    const asking = await ask("ralph", "tess", "10s")
    await clock.advance("10s")
    expect(await refusal(asking.result)).toMatchObject({
      code: "wait_over",
      hint: expect.stringContaining("stays open"),
    })
    expect(await ralph.requestState(asking.id)).toBe("open")
  })

  test("an ask ends when its request times out or is withdrawn", async () => {
    const { ira, clock, ask } = await startAsking()
    const [ignored, regretted] = [await ask("ralph", "tess"), await ask("ira", "tess")]
    await ira.withdraw(regretted.id)
    expect((await refusal(regretted.result)).code).toBe("withdrawn")
    await clock.advance("30m")
    expect(await refusal(ignored.result)).toMatchObject({
      code: "timed_out",
      message: expect.stringContaining("from tess"),
    })
  })

  test("only the asker can wait for an answer, and only to a request", async () => {
    const { ralph, tess } = await startAsking()
    const [request, plain] = [await ralph.request("tess", "Ready?"), await ralph.send("tess", "Hello")]
    expect((await refusal(tess.call("answer", { id: request.id }))).message).toContain("not a request of tess's")
    expect((await refusal(ralph.call("answer", { id: plain.id }))).message).toContain("not a request of ralph's")
  })

  test("when two members wait for each other, the second gets a deadlock error, and both requests stay open", async () => {
    const { human, tess, ask } = await startAsking()
    const [first, second] = [await ask("ralph", "tess"), await ask("tess", "ralph")]
    expect(await refusal(second.result)).toMatchObject({
      code: "deadlock",
      message: expect.stringContaining("ralph is waiting for tess"),
    })
    expect([await human.requestState(first.id), await human.requestState(second.id)]).toEqual(["open", "open"])
    await tess.reply(first.id, "Yes")
    expect((await first.result).text).toBe("Yes")
  })

  test("three members that wait in a row are deadlocked only once they form a cycle", async () => {
    const { ask } = await startAsking()
    const [first, second] = [await ask("tess", "ira"), await ask("ralph", "tess")]
    expect((await refusal((await ask("ira", "ralph")).result)).code).toBe("deadlock")
    expect([await first.isBlocked(), await second.isBlocked()]).toEqual([true, true])
  })

  test("an ask of several is a deadlock only once nobody is left who could answer", async () => {
    const { ira, ask } = await startAsking()
    await ask("tess", "ralph")
    const asking = await ask("ralph", "tess,ira")
    expect(await asking.isBlocked()).toBe(true)
    await ira.reply(asking.id, "Not me", { kind: "rejection" })
    expect((await refusal(asking.result)).code).toBe("deadlock")
  })

  test("a member that also waits for mail while it asks is not deadlocked", async () => {
    const { ralph, tess, begin, ask } = await startAsking()
    const { id } = await tess.request("ralph", "Ready?")
    await ralph.read()
    await ask("ralph", "tess")
    await begin(ralph.take({ wait: true }))
    expect(await (await begin(tess.call("answer", { id, wait: true }))).isBlocked()).toBe(true)
  })

  test("answering and waiting in the same batch is no deadlock", async () => {
    const { tess, begin, ask } = await startAsking()
    const { id } = await tess.request("ralph", "And you?")
    const asking = await ask("ralph", "tess")
    const [, waiting] = await Promise.all([
      tess.reply(asking.id, "Yes"),
      begin(tess.call("answer", { id, wait: true })),
    ])
    expect(await waiting.isBlocked()).toBe(true)
  })

  test("a paused asker gets its answer only after the pause", async () => {
    const { tess, human, ask } = await startAsking()
    const asking = await ask("ralph", "tess")
    await human.call("pause", { name: "ralph" })
    await tess.reply(asking.id, "Yes")
    expect(await asking.isBlocked()).toBe(true)
    await human.call("resume", {})
    expect((await asking.result).text).toBe("Yes")
  })
})
