import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, refusal, texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

onEachDatabase((dialect) => {
  test("assigning makes one wake, which carries the task, when the task can start", async () => {
    const { add, dev, ira, wake, member } = await startWorkTeam(dialect)
    await add("First")
    const { notes } = await add("Second", { owner: "dev", after: ["t1"], text: "Mind the tabs", priority: "low" })
    expect(notes[0]).toMatch(/^Assignment Rule: dev will be sent the task when it can start/)
    expect(await wake(dev)).toEqual([])
    await finish(ira, "t1")
    expect(await wake(dev)).toMatchObject([
      { from: "ralph", via: "hub", text: expect.stringMatching(/^Task t2 is yours: Second\. Mind the tabs\n/) },
    ])
    expect(await wake(dev)).toEqual([])
    expect(await member("dev")).toMatchObject({ wakes: 1 })
  })

  test("a request of many lines is attached as data", async () => {
    const { add, dev } = await startWorkTeam(dialect)
    await add("Parse", { owner: "dev", text: "One\nTwo" })
    expect(await dev.read()).toMatchObject([
      { text: expect.stringMatching(/^Task t1 is yours: Parse\nStart with .*$/), data: { request: "One\nTwo" } },
    ])
  })

  test("a task that is put after another once it was assigned wakes its owner only when it can start", async () => {
    const { add, dev, ira, ralph, wakeTexts } = await startWorkTeam(dialect)
    await add("Second", { owner: "dev" })
    await add("First")
    await ralph.call("editTask", { id: "t1", after: ["t2"] })
    expect(await wakeTexts(dev)).toEqual([])
    await finish(ira, "t2")
    expect(await wakeTexts(dev)).toEqual(["Task t1 is yours: Second"])
  })

  test("an owner that finds its task by itself is not woken for it", async () => {
    const { add, dev, wake } = await startWorkTeam(dialect)
    await claim(dev, (await add("Parse", { owner: "dev" })).id)
    expect(await wake(dev)).toEqual([])
  })

  test("a message on top of an assignment is quiet for its owner alone, and the receipt names the rule", async () => {
    const { add, ralph, dev, wake } = await startWorkTeam(dialect)
    await add("Parse", { owner: "dev" })
    await dev.read()
    const receipt = await ralph.send(["dev", "ira"], "I have assigned t1")
    expect(modes(receipt)).toEqual({ dev: "quiet", ira: "wake" })
    expect(receipt.notes[0]).toMatch(/^Assignment Rule: assigning t1/)
    expect(await wake(dev)).toEqual([])
    expect(texts(await dev.read())).toEqual(["I have assigned t1"])
  })

  test.for(["on", "strict"])("with discipline %s, the Assignment Rule has its exceptions", async (level) => {
    const { add, ralph, ira, dev, clock } = await startWorkTeam(dialect, `discipline: ${level}`)
    await add("Parse", { owner: "dev" })
    await add("Test", { owner: "ira" })
    const question = await dev.request("ralph", "Which file?")
    await claim(ira, "t2")
    const receipts = [
      await ralph.send("dev", "Stop", { priority: "urgent" }),
      await ralph.request("dev", "How long?"),
      await ralph.reply(question.id, "config.ts"),
      await ira.send("dev", "From a colleague"),
      await ralph.send("ira", "After the claim"),
      await clock.advance("2m").then(() => ralph.send("dev", "Two minutes later")),
    ]
    expect(receipts.map(({ deliveries }) => deliveries[0].mode)).toEqual(Array(6).fill("wake"))
  })

  test("strict discipline refuses a message on top of an assignment, unless it is to a group", async () => {
    const { add, ralph } = await startWorkTeam(dialect, "discipline: strict")
    await add("Parse", { owner: "tess" })
    expect(await refusal(ralph.send("tess", "See t1"))).toMatchObject({
      code: "denied",
      message: expect.stringMatching(/^Assignment Rule/),
    })
    expect(modes(await ralph.send("qa", "News"))).toEqual({ tess: "quiet" })
  })

  test("with discipline off everything wakes, and nobody is nudged", async () => {
    const { add, ralph, dev, ira, idle, clock } = await startWorkTeam(dialect, "discipline: off")
    await add("Parse", { owner: "dev" })
    await add("Free")
    expect(modes(await ralph.send("dev", "See t1"))).toEqual({ dev: "wake" })
    expect(modes(await dev.send("ralph", "Got it, thanks!"))).toEqual({ ralph: "wake" })
    const waiting = await idle(ira)
    await clock.advance("10m")
    expect(await waiting.isBlocked()).toBe(true)
  })

  test("progress and a result wake nobody, and their receipts name the Reporting Rule", async () => {
    const { add, ralph, dev, task } = await startWorkTeam(dialect)
    await add("Parse", { owner: "dev" })
    await add("More")
    const progressed = await dev.call("progressTask", { id: "t1", text: "Half" })
    expect(progressed).toMatchObject({ state: "active", notes: [expect.stringMatching(/^Reporting Rule/)] })
    expect((await finish(dev, "t1")).notes).toEqual([expect.stringMatching(/^Reporting Rule/)])
    expect(await ralph.read()).toEqual([])
    expect((await task("t1")).progress).toMatchObject([{ from: "dev", text: "Half" }])
  })

  test("a bare acknowledgement is delivered quietly, and leaves a request open", async () => {
    const { ralph, dev, wake, wakeTexts } = await startWorkTeam(dialect)
    const { id } = await ralph.request("dev", "Please count the rows")
    const receipt = await dev.reply(id, "Got it, starting now, thanks!")
    expect(receipt.notes).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^Reporting Rule/),
        `${id} stays open: an acknowledgement is no answer.`,
      ]),
    )
    expect(await wake(ralph)).toEqual([])
    expect(await ralph.requestState(id)).toBe("open")
    await dev.reply(id, "Done")
    expect((await wakeTexts(ralph)).sort()).toEqual(["Done", "Got it, starting now, thanks!"])
    expect(await ralph.requestState(id)).toBe("answered")
  })

  test("an unread acknowledgement doesn't count as a message that has crossed, and other quiet mail does", async () => {
    const { ralph, tess } = await startWorkTeam(dialect)
    await tess.send("ralph", "Got it, thanks!")
    expect((await ralph.send("tess", "Use the staging key")).notes.join()).not.toContain("crossed")
    const { id } = await tess.send("ralph", "Half of it is migrated", { kind: "status_update" })
    expect((await ralph.send("tess", "Stop migrating")).notes.join()).toContain(`unread mail from tess (${id})`)
  })

  test("thanks that are urgent, carry data, approve, or come from a human wake", async () => {
    const { dev, human } = await startWorkTeam(dialect)
    for (const options of [{ priority: "urgent" }, { data: { rows: 3 } }, { kind: "approval" }])
      expect(modes(await dev.send("ralph", "Thanks!", options))).toEqual({ ralph: "wake" })
    expect(modes(await human.send("ralph", "Thanks!"))).toEqual({ ralph: "wake" })
  })

  test.for(["send", "request"])(
    "a possible go-ahead wakes a member that has asked by %s, even without replyTo",
    async (ask) => {
      const { ralph, dev } = await startWorkTeam(dialect)
      expect(modes(await ralph.send("dev", "OK, thanks"))).toEqual({ dev: "quiet" })
      await dev[ask]("ralph", "Shall I deploy?")
      expect(modes(await ralph.send("dev", "OK, thanks"))).toEqual({ dev: "wake" })
    },
  )
})
