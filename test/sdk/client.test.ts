import { describe, expect, test } from "vitest"
import { MEMBERS, newFolder, newRepository } from "../support/cli.js"
import { killAndWait } from "../support/processes.js"
import { connectAs, sdk, startScript } from "../support/sdk.js"

async function newTeam(settings = MEMBERS) {
  const repo = newRepository(settings)
  const [ralph, tess, human] = await Promise.all(["ralph", "tess", "human"].map((name) => connectAs(repo, name)))
  const deliveryOf = async (id) => (await human.call("show", { id })).deliveries[0]
  return { repo, ralph, tess, human, deliveryOf }
}

const iterate = (iterable) => iterable[Symbol.asyncIterator]()

describe("connect", () => {
  test("connect starts the hub, and joins a newcomer with its role", async () => {
    const repo = newRepository(null)
    const sam = await connectAs(repo, "Sam", { role: "writer", groups: ["docs"] })
    expect((await repo.json("send", "docs", "hello")).deliveries).toMatchObject([{ to: sam.name }])
    expect(await sam.call("me", {})).toMatchObject({ name: "Sam", role: "writer", unread: 1 })
  })

  test("with an address and a token, a client speaks as the token's member, from anywhere", async () => {
    const { url, token } = await newRepository().json("token", "create", "tess")
    const elsewhere = newFolder()
    expect((await connectAs(elsewhere, undefined, { url, token })).name).toBe("tess")
    await expect(connectAs(elsewhere, "ira", { url, token })).rejects.toMatchObject({ code: "forbidden" })
    await expect(connectAs(elsewhere, "ira")).rejects.toMatchObject({ code: "no_team" })
  })

  test("a token that is passed in counts for more than an inherited name", async () => {
    const { url, token } = await newRepository().json("token", "create", "tess")
    const source = `console.log((await connect(${JSON.stringify({ url, token })})).name)`
    expect((await startScript(newFolder().as("ira"), source).ended).stdout).toBe("tess\n")
  })

  test("a script that has sent its message ends by itself, without close", async () => {
    const repo = newRepository()
    const script = startScript(repo.as("ira"), 'const me = await connect(); await me.send("tess", "bye")')
    expect(await script.ended).toMatchObject({ status: 0, stdout: "", stderr: "" })
    expect((await repo.json("history")).messages).toMatchObject([{ from: "ira", text: "bye" }])
  })
})

describe("sending", () => {
  test("ask resolves with the reply, which is then read", async () => {
    const { ralph, tess, deliveryOf } = await newTeam()
    const asking = ralph.ask("tess", "Green?", { data: { commit: "abc" } })
    const { value: request } = await iterate(tess.inbox()).next()
    expect(request).toMatchObject({ kind: "request", requiresResponse: true, data: { commit: "abc" } })
    const { id } = await tess.reply(request, "Green.", { kind: "approval" })
    expect(await asking).toMatchObject({ id, from: "tess", kind: "approval", replyTo: request.id })
    expect(await deliveryOf(id)).toMatchObject({ state: "read" })
  })

  test("an answer goes to the ask that waits for it, not to the same agent's inbox loop", async () => {
    const { ralph, tess, human } = await newTeam()
    const state = async () => (await human.call("status", {})).members.find(({ name }) => name === "ralph").state
    const next = iterate(ralph.inbox()).next()
    await expect.poll(state).toBe("idle")
    const asking = ralph.ask("tess", "Green?")
    // An ask sends, and waits in a second call. Only that wait makes a member with a blocked inbox `working`.
    await expect.poll(state).toBe("working")
    await tess.reply((await iterate(tess.inbox()).next()).value, "Green.")
    expect((await asking).text).toBe("Green.")
    await tess.send("ralph", "Something else.")
    expect((await next).value.text).toBe("Something else.")
  })

  test("an ask that times out or is aborted leaves its request open", async () => {
    const { ralph, human } = await newTeam()
    await expect(ralph.ask("tess", "One?", { timeout: "50ms" })).rejects.toMatchObject({ code: "wait_over" })
    const stop = new AbortController()
    const asking = ralph.ask("tess", "Two?", { signal: stop.signal })
    stop.abort()
    await expect(asking).rejects.toMatchObject({ name: "AbortError" })
    expect((await human.call("history", {})).messages.map(({ request }) => request.state)).toEqual(["open", "open"])
  })

  test("a refusal is an EarshotError, and the other sends of its batch succeed", async () => {
    const { ralph } = await newTeam()
    const [first, refused, last] = await Promise.allSettled(["tess", "tses", "ira"].map((to) => ralph.send(to, "hi")))
    expect([first.status, last.status]).toEqual(["fulfilled", "fulfilled"])
    expect(refused.reason).toBeInstanceOf(sdk.EarshotError)
    expect(refused.reason).toMatchObject({ code: "unknown_name", message: expect.stringContaining("tess") })
  })

  test("data that JSON can't carry is refused, not changed", async () => {
    const { ralph } = await newTeam()
    const circular = {}
    circular.self = circular
    for (const data of [circular, { n: 1n }, { n: Number.NaN }, new Map([[1, 2]])]) {
      await expect(ralph.send("tess", "hi", { data })).rejects.toMatchObject({ code: "invalid_input" })
    }
  })

  test("sends that nobody awaits arrive once and in order, though the hub is killed among them", async () => {
    const { repo, ralph, tess } = await newTeam()
    const { pid } = await repo.json("info")
    const texts = Array.from({ length: 900 }, (_, index) => `message ${index}`)
    const receipts = texts.map((text) => ralph.send("tess", text))
    await receipts[0]
    await killAndWait(pid)
    await Promise.all(receipts)
    expect((await tess.call("inbox", { limit: 1000 })).messages.map(({ text }) => text)).toEqual(texts)
  })

  test("a token's sends stay in order when the rate limit holds some back", async () => {
    const repo = newRepository(`${MEMBERS}limits: { rate: 200, burst: 20 }\n`)
    const ralph = await connectAs(repo, "ralph", await repo.json("token", "create", "ralph"))
    const texts = Array.from({ length: 120 }, (_, index) => `message ${index}`)
    await Promise.all(texts.map((text) => ralph.send("tess", text)))
    expect((await repo.as("tess").json("inbox", "--limit", "200")).messages.map(({ text }) => text)).toEqual(texts)
  })
})

describe("the inbox", () => {
  test("a message is confirmed only when the loop comes back for the next", async () => {
    const { ralph, tess, deliveryOf } = await newTeam()
    const [first, second] = await Promise.all([ralph.send("tess", "one"), ralph.send("tess", "two")])
    const inbox = iterate(tess.inbox())
    await inbox.next()
    expect(await deliveryOf(first.id)).toMatchObject({ state: "delivered" })
    await inbox.next()
    expect([await deliveryOf(first.id), await deliveryOf(second.id)]).toMatchObject([
      { state: "read" },
      { state: "delivered" },
    ])
  })

  test("when the handler throws, its message comes again, before the ones behind it", async () => {
    const { ralph, tess } = await newTeam()
    await Promise.all(["one", "two"].map((text) => ralph.send("tess", text)))
    const failing = async () => {
      for await (const { text } of tess.inbox()) throw new Error(`can't handle ${text}`)
    }
    await expect(failing()).rejects.toThrow("can't handle one")
    expect((await tess.call("take", {})).messages).toMatchObject([{ text: "one", attempt: 2 }, { text: "two" }])
  })

  test("an agent that crashes on one message loses only that one, which reaches the human", async () => {
    const { repo, ralph, human, deliveryOf } = await newTeam()
    const [poison, good] = await Promise.all(["poison", "good"].map((text) => ralph.send("tess", text)))
    const agent = 'for await (const { text } of (await connect()).inbox()) if (text === "poison") throw new Error(text)'
    for (let run = 0; run < 5; run++) expect((await startScript(repo.as("tess"), agent).ended).status).toBe(1)
    startScript(repo.as("tess"), agent)
    await expect.poll(() => deliveryOf(good.id)).toMatchObject({ state: "read" })
    expect(JSON.stringify((await human.call("status", {})).pending)).toContain(poison.id)
  })

  test("a slow handler keeps its message, while one that nobody renews comes back twice", async () => {
    const { repo, ralph, tess, deliveryOf } = await newTeam(`${MEMBERS}timing: { lease: 3s }\n`)
    const [kept] = await Promise.all([ralph.send("tess", "slow"), ralph.send("ira", "dropped")])
    await iterate(tess.inbox()).next()
    const ira = await connectAs(repo, "ira")
    for (const attempt of [1, 2, 3])
      expect((await ira.call("take", { wait: true })).messages).toMatchObject([{ attempt }])
    expect(await deliveryOf(kept.id)).toMatchObject({ state: "delivered", attempts: 1 })
  })

  test("a message that is withdrawn while an earlier one is handled is never yielded", async () => {
    const { ralph, tess } = await newTeam()
    const [, { id }] = await Promise.all(["one", "two", "three"].map((text) => ralph.send("tess", text)))
    const inbox = iterate(tess.inbox())
    await inbox.next()
    await ralph.call("withdraw", { id })
    expect((await inbox.next()).value.text).toBe("three")
  })

  test("a loop that waits is idle, and starts the hub again by itself after kill -9", async () => {
    const { repo, ralph, tess } = await newTeam()
    const next = iterate(tess.inbox()).next()
    await repo.untilState("tess", "idle")
    await repo.killHub()
    await expect.poll(repo.hubs).toHaveLength(1)
    await ralph.send("tess", "back again")
    expect((await next).value).toMatchObject({ text: "back again", attempt: 1 })
  })

  test("a loop ends with the cause when its token is revoked", async () => {
    const repo = newRepository()
    const tess = await connectAs(repo, "tess", await repo.json("token", "create", "tess"))
    const failure = iterate(tess.inbox())
      .next()
      .catch((error) => error)
    await repo.untilState("tess", "idle")
    await repo.json("token", "revoke", "tess")
    expect(await failure).toMatchObject({ code: "unauthorized" })
  })

  test("an agent that is renamed while it runs still gets its mail, and can reply", async () => {
    const { repo, ralph, tess } = await newTeam()
    const next = iterate(tess.inbox()).next()
    await repo.untilState("tess", "idle")
    await repo.json("rename", "tess", "tessa")
    await ralph.send("tessa", "hello")
    expect((await tess.reply((await next).value, "hello")).deliveries).toMatchObject([{ to: "ralph" }])
  })
})

describe("close", () => {
  test("close ends loops that wait, and completes sends that were made", async () => {
    const { repo, tess } = await newTeam()
    const loops = [iterate(tess.inbox()).next(), iterate(tess.events({ after: 1_000 })).next()]
    await repo.untilState("tess", "idle")
    void tess.send("ralph", "last words")
    await tess.close()
    expect(await Promise.all(loops)).toMatchObject([{ done: true }, { done: true }])
    expect((await repo.json("history")).messages).toMatchObject([{ text: "last words" }])
  })

  test("close inside the loop confirms the current message and releases the rest", async () => {
    const { ralph, tess, deliveryOf } = await newTeam()
    const receipts = await Promise.all(["one", "two"].map((text) => ralph.send("tess", text)))
    for await (const _ of tess.inbox()) await tess.close()
    expect(await Promise.all(receipts.map(({ id }) => deliveryOf(id)))).toMatchObject([
      { state: "read" },
      { state: "queued" },
    ])
  })
})
