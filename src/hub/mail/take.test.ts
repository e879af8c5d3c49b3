import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"
import { moreMessages } from "../../contract/wording/backlog.js"

onEachDatabase((dialect) => {
  async function withOneOfEachMode() {
    const team = await startTeam(dialect)
    await team.ralph.send("tess", "passive", { kind: "ingest" })
    await team.ralph.send("tess", "quiet", { kind: "heads_up" })
    await team.ralph.send("tess", "wake")
    return team
  }

  test("a look at the inbox can leave passive mail out", async () => {
    const { tess } = await withOneOfEachMode()
    expect(texts((await tess.call("inbox", { passive: false })).messages).sort()).toEqual(["quiet", "wake"])
  })

  test("the inbox shows messages of every mode, and takes nothing", async () => {
    const { tess } = await withOneOfEachMode()
    const shown = await tess.inbox()
    expect(texts(shown)).toEqual(["quiet", "wake", "passive"])
    expect(await tess.inbox()).toEqual(shown)
    expect(await tess.states(shown[1].id)).toEqual({ tess: "queued" })
  })

  test("reading takes wake and quiet messages, and pulling takes passive ones", async () => {
    const { tess } = await withOneOfEachMode()
    expect(texts(await tess.read({ passive: true }))).toEqual(["passive"])
    expect(texts(await tess.read())).toEqual(["quiet", "wake"])
    expect(await tess.inbox()).toEqual([])
  })

  test("a wait blocks through quiet mail, which then rides along with a wake message", async () => {
    const { ralph, tess, ira, begin } = await startTeam(dialect)
    const wait = await begin(tess.read({ wait: true }))
    await ralph.send("tess", "quiet", { kind: "status_update" })
    await ralph.send("ira", "for someone else")
    expect(await wait.isBlocked()).toBe(true)
    await ira.send("tess", "wake")
    expect(texts(await wait.result)).toEqual(["quiet", "wake"])
  })

  test("a wait in vain ends at its time limit, and takes nothing", async () => {
    const { ralph, tess, begin, clock } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "quiet", { kind: "heads_up" })
    const wait = await begin(tess.take({ wait: "10s" }))
    await clock.advance(9999)
    expect(await wait.isBlocked()).toBe(true)
    await clock.advance(1)
    expect(await wait.result).toEqual([])
    expect(await ralph.states(id)).toEqual({ tess: "queued" })
  })

  test("a waiter that has hung up is handed nothing", async () => {
    const { ralph, tess, begin } = await startTeam(dialect)
    const connection = new AbortController()
    const wait = await begin(tess.call("take", { wait: true }, { signal: connection.signal }))
    connection.abort()
    await ralph.send("tess", "Hello")
    expect((await refusal(wait.result)).code).toBe("wait_over")
    expect(await tess.take()).toMatchObject([{ attempt: 1 }])
  })

  test("a hub that stops sends its waiters away with a reason to try again", async () => {
    const { tess, begin, restart } = await startTeam(dialect)
    const wait = await begin(tess.take({ wait: true }))
    await restart()
    expect((await refusal(wait.result)).code).toBe("hub_stopping")
  })

  test("show follows each recipient from queued to answered", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.send("tess,ira", "Hello")
    await tess.take()
    expect(await ralph.states(id)).toEqual({ tess: "delivered", ira: "queued" })
    await tess.call("ack", { ids: id })
    expect(await ralph.states(id)).toEqual({ tess: "read", ira: "queued" })
    await tess.reply(id, "Hi")
    expect(await ralph.states(id)).toEqual({ tess: "answered", ira: "queued" })
  })

  test("a confirmation that comes after the reply doesn't turn answered back into read", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await tess.take()
    await tess.reply(id, "Yes")
    await tess.call("ack", { ids: id })
    expect(await ralph.states(id)).toEqual({ tess: "answered" })
    expect(await tess.inbox()).toEqual([])
  })

  test("a take holds 50 messages by default, and counts the rest", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await Promise.all(Array.from({ length: 53 }, (_, index) => ralph.send("tess", `${index}`)))
    const page = await tess.call("take", {})
    expect([page.messages.length, page.more]).toEqual([50, 3])
    expect(await tess.call("take", {})).toMatchObject({
      messages: [{ text: "50" }, { text: "51" }, { text: "52" }],
      next: null,
    })
  })

  test("a backlog is counted no further than 1,000, and is then shown as 1,000+", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await Promise.all(Array.from({ length: 1002 }, () => ralph.send("tess", "News")))
    const left = async (limit: number) => moreMessages((await tess.call("take", { limit })).more)
    expect([await left(1), await left(2)]).toEqual(["1,000+ more messages", "999 more messages"])
  })

  test("paging through the inbox gives each message once, passive ones included", async () => {
    const { tess } = await withOneOfEachMode()
    const pages = []
    let cursor = null
    do {
      const page = await tess.call("inbox", { limit: 1, cursor })
      pages.push(texts(page.messages))
      cursor = page.next
    } while (cursor)
    expect(pages).toEqual([["quiet"], ["wake"], ["passive"]])
    expect((await refusal(tess.call("inbox", { cursor: "x" }))).message).toContain("not a cursor")
  })

  test("a take for a model leaves queued what doesn't fit its context", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await ralph.send("tess", "a".repeat(4000))
    const { id } = await ralph.send("tess", "b".repeat(4000))
    const { messages, more } = await tess.call("take", { forModel: true })
    expect([messages.length, more]).toEqual([1, 1])
    expect(await ralph.states(id)).toEqual({ tess: "queued" })
  })

  test("a repeated take gives the same messages, and takes no others", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await ralph.send("tess", "One")
    const first = await tess.take({ key: "k" })
    const { id } = await ralph.send("tess", "Two")
    expect(await tess.take({ key: "k" })).toEqual(first)
    expect(await ralph.states(id)).toEqual({ tess: "queued" })
  })

  test("confirming twice is harmless, and an unknown id confirms nothing", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "Hello")
    await tess.take()
    expect((await refusal(tess.call("ack", { ids: [id, "zzzzzz"] }))).code).toBe("not_found")
    expect(await tess.call("ack", { ids: [id] })).toEqual({ ids: [id] })
    expect(await tess.call("ack", { ids: [id] })).toEqual({ ids: [] })
  })
})
