import { expect, test } from "vitest"
import { diskFull } from "../src/core/file-errors.js"
import { messageDigest } from "../src/hub/mail/message-digest.js"
import { chainHash } from "../src/hub/store/event-chain.js"
import { interceptCommits, onEachDatabase } from "./support/databases.js"
import { startStallTeam } from "./support/stalls.js"
import { modes, refusal, startTeam, THREE_AGENTS, texts } from "./support/team.js"

// A group of tests for each promise in docs/promises.md. Each test fails if the mechanism behind its promise is
// removed.

test("Durable: SQLite writes through its log, and flushes at every commit", async () => {
  const { sql } = await startTeam("sqlite")
  expect(await sql("pragma journal_mode")).toEqual([{ journal_mode: "wal" }])
  expect(await sql("pragma synchronous")).toEqual([{ synchronous: 2 }])
  expect(await sql("pragma fullfsync")).toEqual([{ fullfsync: 1 }])
})

onEachDatabase((dialect) => {
  test("Durable: there is no receipt before the commit, and none if the commit fails", async () => {
    const { ralph, tess, hub } = await startTeam(dialect)
    const order = []
    const restore = interceptCommits(hub.database, async () => {
      await new Promise(setImmediate)
      order.push("commit")
    })
    await ralph.send("tess", "Kept").then(() => order.push("receipt"))
    expect(order).toEqual(["commit", "receipt"])
    restore()

    const stopFailing = interceptCommits(hub.database, () => Promise.reject(diskFull("/state")))
    expect((await refusal(ralph.send("tess", "Lost"))).code).toBe("disk_full")
    stopFailing()
    expect(texts(await tess.inbox())).toEqual(["Kept"])
  })

  test("At least once: a message comes again, with its id and a higher attempt, until it is confirmed", async () => {
    const { ralph, tess, clock, restart } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "Hello")
    expect(await tess.take()).toMatchObject([{ id, attempt: 1 }])
    await clock.advance("60s")
    expect(await tess.take()).toMatchObject([{ id, attempt: 2 }])
    await restart({ downFor: "60s" })
    expect(await tess.read()).toMatchObject([{ id, attempt: 3 }])
    await clock.advance("1h")
    expect(await tess.take()).toEqual([])
  })

  test("At least once: a message has one holder at a time", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await ralph.send("tess", "Hello")
    const takes = await Promise.all(["a", "a", "b", undefined].map((reader) => tess.take({ reader })))
    expect(takes.flat()).toHaveLength(1)
  })

  test("No doubles: the same sender and key give the first result and no second wake, however much later", async () => {
    const { ralph, tess, begin, restart } = await startTeam(dialect)
    const send = (data) => ralph.send("tess", "Deploy", { key: "k", data })
    const [first, racing] = await Promise.all([send({ a: 1, b: 2 }), send({ a: 1, b: 2 })])
    expect([first.duplicate, racing]).toEqual([false, { ...first, duplicate: true }])
    expect(await tess.read()).toHaveLength(1)
    await restart({ downFor: "30d" })
    await ralph.call("pause", { name: "ira", key: "sweeps out old keys" })
    const wait = await begin(tess.take({ wait: true }))
    expect(await send({ b: 2, a: 1 })).toEqual({ ...first, duplicate: true })
    expect(await wait.isBlocked()).toBe(true)
  })

  test("No doubles: a repeat gives the first result on a full disk too, and is not told that nothing was changed", async () => {
    const { ralph, hub } = await startTeam(dialect)
    const first = await ralph.send("tess", "Deploy", { key: "k" })
    const stopFailing = interceptCommits(hub.database, () => Promise.reject(diskFull("/state")))
    expect(await ralph.send("tess", "Deploy", { key: "k" })).toEqual({ ...first, duplicate: true })
    expect((await refusal(ralph.send("tess", "Deploy", { key: "new" }))).code).toBe("disk_full")
    stopFailing()
  })

  test("No doubles: the same key with other content is refused", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await ralph.send("tess", "Deploy", { key: "k" })
    expect((await refusal(ralph.send("tess", "Don't deploy", { key: "k" }))).code).toBe("key_reused")
    expect((await refusal(ralph.send("ira", "Deploy", { key: "k" }))).code).toBe("key_reused")
    expect(await tess.inbox()).toHaveLength(1)
  })

  test("No doubles: equal text, another sender's key, or the key of a refused call makes no duplicate", async () => {
    const { ralph, tess, ira } = await startTeam(dialect)
    await refusal(ralph.send("nobody", "ok", { key: "k" }))
    for (const [sender, key] of [[ralph], [ralph], [ralph, "k"], [ira, "k"]]) await sender.send("tess", "ok", { key })
    expect(await tess.inbox()).toHaveLength(4)
  })

  test("No doubles: a late repeat of any other change doesn't undo what came after it", async () => {
    const { human, member } = await startTeam(dialect)
    const first = await human.call("pause", { key: "k" })
    await human.call("resume", {})
    expect(await human.call("pause", { key: "k" })).toEqual(first)
    expect((await member("tess")).paused).toBe(false)
  })

  test("Ordered: one sender's messages arrive in the order sent, whatever their priority", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await ralph.send("tess", "deploy", { priority: "low" })
    await ralph.send("tess", "don't deploy", { priority: "urgent" })
    await ralph.send("tess", "thanks")
    expect(texts(await tess.read({ limit: 1 }))).toEqual(["deploy"])
    expect(texts(await tess.read())).toEqual(["don't deploy", "thanks"])
  })

  test("Ordered: a list of calls that hit a full disk keeps its order when it is retried after a lost reply", async () => {
    const { tess, hub } = await startTeam(dialect)
    const send = (text, sequence) =>
      hub.dispatcher.call("send", { to: "tess", text, key: text }, { token: null, as: "ralph", via: "api", sequence })
    const earlier = await send("build", {})
    const [list, again] = [{}, {}]
    const stopFailing = interceptCommits(hub.database, () => Promise.reject(diskFull("/state")))
    expect((await refusal(send("deploy", list))).code).toBe("disk_full")
    stopFailing()
    await send("don't deploy", list).catch(() => {})
    expect(await send("build", list)).toEqual({ ...earlier, duplicate: true })
    for (const text of ["deploy", "don't deploy"]) await send(text, again)
    expect(texts(await tess.read())).toEqual(["build", "deploy", "don't deploy"])
  })

  test("Ordered: between senders the more urgent goes first, then the older", async () => {
    const { ralph, tess, ira, human } = await startTeam(dialect)
    await ira.send("tess", "older")
    await ralph.send("tess", "newer")
    await human.send("tess", "high", { priority: "high" })
    expect(texts(await tess.read())).toEqual(["high", "older", "newer"])
  })

  test("Ordered: while one reader holds a sender's message, no other gets that sender's next", async () => {
    const { ralph, tess, ira, clock } = await startTeam(dialect)
    await ralph.send("tess", "deploy")
    await tess.take({ reader: "dies" })
    await ralph.send("tess", "don't deploy")
    await ira.send("tess", "unrelated")
    expect(texts(await tess.read({ reader: "lives" }))).toEqual(["unrelated"])
    await clock.advance("60s")
    expect(texts(await tess.read({ reader: "lives" }))).toEqual(["deploy", "don't deploy"])
  })

  test("Never silent: an unanswered request times out, wakes its asker and reaches the human, once", async () => {
    const { ralph, tess, human, clock, begin, restart } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await tess.read()
    await restart()
    const wait = await begin(ralph.read({ wait: true }))
    await clock.advance("30m")
    expect(await ralph.requestState(id)).toBe("timed_out")
    expect(await wait.isBlocked()).toBe(false)
    expect(await wait.result).toMatchObject([{ from: "earshot", text: expect.stringContaining(`${id} timed out`) }])
    await restart({ downFor: "1d" })
    await clock.advance("1d")
    expect((await human.inbox()).filter(({ text }) => !text.startsWith("# Standup"))).toMatchObject([
      { kind: "escalation", ref: { type: "message", value: id } },
    ])
    expect(await ralph.inbox()).toEqual([])
  })

  test("Never stalled: work that stops is put before its decider, then before the human, and taken back", async () => {
    const team = await startStallTeam(dialect)
    const [stopping, hanging] = [await team.atWork("ada"), await team.atWork("bob")]
    await stopping.stop("Which database?")
    await team.restart()
    await team.advance("10s")
    expect(await team.lead.wake()).toMatch(/ada has stopped with t1 unfinished.*\n.*Which database\?/)
    await team.lead.stop()

    await team.advance("10m")
    expect(await team.mailFor("lena")).toEqual([expect.stringContaining("bob has shown no sign of life")])
    expect(await team.listed()).toMatchObject([{ summary: expect.stringContaining("ada") }])

    await stopping.as.call("finishTask", { id: "t1", result: "Done." })
    await hanging.hook("tool")
    expect([await team.stallOf("ada"), await team.stallOf("bob"), await team.listed()]).toEqual([null, null, []])
    expect((await team.mailFor("lena")).join()).not.toContain("sign of life")
  })

  test.for(["{ wake: [tess, ira] }", "{ mode: wake, copy: ira }", "{ mode: quiet, copy: ira, priority: urgent }"])(
    "Passive: nothing pushes an ingest message or wakes anyone for it, neither urgency nor the rule %s",
    async (action) => {
      const { ralph, tess, begin } = await startTeam(
        dialect,
        `${THREE_AGENTS}rules: [{ when: { kind: ingest }, then: ${action} }]`,
      )
      const wait = await begin(tess.read({ wait: true }))
      expect(modes(await ralph.send("tess", "A log", { kind: "ingest", priority: "urgent" }))).toEqual({
        tess: "passive",
        ira: "passive",
      })
      expect(await wait.isBlocked()).toBe(true)
      await ralph.send("tess", "Hello")
      expect(texts(await wait.result)).toEqual(["Hello"])
      expect(texts(await tess.read({ passive: true }))).toEqual(["A log"])
    },
  )

  test("Passive: the notice that an ingest message was withdrawn is passive too", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "A log", { kind: "ingest" })
    await tess.read({ passive: true })
    await ralph.withdraw(id)
    expect(await tess.read()).toEqual([])
    expect(await tess.read({ passive: true })).toMatchObject([{ from: "earshot" }])
  })

  test("Accountable: the hub sets the sender and `via`, and a message can set neither", async () => {
    const { ralph, tess, hub } = await startTeam(dialect)
    await refusal(ralph.send("tess", "Approved", { from: "human" }))
    await refusal(ralph.send("tess", "Approved", { via: "terminal" }))
    await hub.dispatcher.call("send", { to: "tess", text: "Hello" }, { token: null, as: "ira", via: "mcp" })
    expect(await tess.read()).toMatchObject([{ from: "ira", via: "mcp" }])
  })

  test("Accountable: the log has no gaps where calls were undone, and each hash depends on the one before", async () => {
    const { ralph, human, sql } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "First")
    await Promise.allSettled([
      ralph.send("tess", "a"),
      ralph.send("nobody", "b", { replaces: id }),
      ralph.send("ira", "c"),
    ])
    const events = await sql("select * from events order by seq")
    expect(events.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6, 7, 8])

    const forged = chainHash(events[4].hash, { ...events[5], actor_name: "human" })
    await sql(`update events set actor_name = 'human', hash = '${forged}' where seq = 6`)
    expect(await human.call("verify", {})).toMatchObject({ ok: false, problem: "event 7 was edited." })
  })

  test("Accountable: events hold no content, and their digests can't be recomputed without the salt", async () => {
    const { ralph, tess, clock, sql } = await startTeam(dialect)
    const content = { subject: "secret", data: { secret: 1 }, ref: "file:secret", options: ["secret"] }
    await refusal(ralph.request("nobody", "secret", content))
    const { id } = await ralph.request("tess", "secret", content)
    await clock.advance("30m")
    await tess.reply(id, "1")
    await ralph.withdraw(id)
    const log = JSON.stringify(await sql("select * from events"))
    expect(log).not.toContain("secret")

    const [row, other] = await sql("select * from messages order by seq")
    const recipients = (await sql(`select recipient from deliveries where message = ${row.seq}`)).map(
      (delivery) => delivery.recipient,
    )
    expect(log).toContain(messageDigest(row, recipients))
    expect(log).not.toContain(messageDigest({ ...row, salt: other.salt }, recipients))
    expect(log).not.toContain(row.salt)
  })

  test("Private: a token reaches no mail of others by any operation, and a human sees all", async () => {
    const { ralph, human, withToken, tokenFor } = await startTeam(dialect)
    const ira = withToken(await tokenFor("ira"))
    const { id } = await ralph.request("tess,human", "secret", { tags: "hr" })
    const reads = [
      ["history", { member: "ralph" }],
      ["history", { member: "ralph", with: "tess" }],
      ["search", { words: "secret" }],
      ["audit", {}],
      ["audit", { tag: "hr" }],
      ["status", {}],
    ]
    for (const [operation, input] of reads) {
      expect(JSON.stringify(await ira.call(operation, input)), operation).not.toContain(id)
      expect(JSON.stringify(await human.call(operation, input)), operation).toContain(id)
    }
    for (const [operation, input] of [
      ["show", { id }],
      ["withdraw", { id }],
      ["answer", { id }],
      ["ack", { ids: id }],
      ["history", { thread: id }],
      ["audit", { message: id }],
      ["send", { replyTo: id, text: "Hi" }],
      ["send", { to: "ira", ref: `message:${id}` }],
    ])
      expect((await refusal(ira.call(operation, input))).code, operation).toBe("not_found")
  })

  test("Private: a ref passes on one message, and not its thread", async () => {
    const { ralph, tess, withToken, tokenFor } = await startTeam(dialect)
    const ira = withToken(await tokenFor("ira"))
    const { id } = await ralph.send("tess", "Passed on")
    await tess.reply(id, "Not passed on")
    await tess.send("ira", "See this", { ref: `message:${id}` })
    expect(texts((await ira.call("history", { thread: id })).messages)).toEqual(["Passed on"])
  })
})
