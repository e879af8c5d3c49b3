import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"
import { TEAM } from "../support/rooms.js"
import { connectAs } from "../support/sdk.js"

const TWINS = "members: { ada: { profile: Caching. }, bob: { profile: Caching. } }\nrouter: { window: 1m }"

test("a person posts, sees why, overrides, and reads the room and the digest", async () => {
  const repo = newRepository(TEAM)
  const out = async (...args) => (await repo.run(...args)).stdout
  expect(await out("room", "create", "data", "dana", "finn")).toBe("data  human, dana and finn\n")
  const sent = await out("send", "#data", "Why are the queries slow?")
  expect(sent).toMatch(/^\w+ posted in data, and queued for dana \(offline, not seen yet\)\..*\nRouted to dana: /)
  const id = sent.slice(0, 6)
  expect(await out("route", "explain", id)).toMatch(
    /goes to dana \(solo, confidence \d\.\d\d\)[\s\S]*→ dana +\d\.\d\d +has .*\n {2}finn/,
  )
  expect(await repo.json("route", "override", id, "finn,dana")).toMatchObject({
    mode: "parallel",
    responders: ["finn", "dana"],
    deferred: [],
    final: true,
  })
  expect(await repo.as("finn").json("route", "defer", id)).toMatchObject({ mode: "solo", responders: ["dana"] })
  expect(await out("history", "data")).toContain("human → data  for dana")
  expect(await out("route", "digest")).toMatch(/^Learned from 2 lessons[\s\S]*dana .*queries/)
  expect(await out("send", "general", "How is the team doing?")).toMatch(/nobody is woken[\s\S]*│ - tess: offline/)
})

test("a coding agent reads its role with the post, and defers it through the MCP tool route", async () => {
  const repo = newRepository(TEAM)
  const { call, failure } = await mcpClient(repo, "dana")
  const { id } = await repo.json("send", "general", "Why are the queries slow?")
  expect(await call("msg_read")).toMatch(/from human \(.*\) to general.*\n\(You answer this: dana has .*\)\n\| Why/)
  expect(await call("route", { action: "defer", id, to: "tess" })).toBe(
    "It is with tess (solo).\n| dana deferred to tess",
  )
  expect(await call("route", { action: "create", id: "data", to: "finn" })).toBe("data: dana and finn")
  expect(await call("msg_history", { with: "general" })).toContain("Why are the queries slow?")
  expect(await failure("route", { action: "claim" })).toContain("needs an id")
})

test("SDK agents get each offer once over any number of connections, and none after closing", async () => {
  const repo = newRepository(TWINS)
  const offered = []
  const bidder =
    (name, bid) =>
    ({ message }) =>
      offered.push([name, message.text]) && bid
  const [ada, bob, bobAgain] = [
    await connectAs(repo, "ada"),
    await connectAs(repo, "bob"),
    await connectAs(repo, "bob"),
  ]
  const subscriptions = [
    await ada.negotiate(bidder("ada", { action: "defer" })),
    await bob.negotiate(bidder("bob", { action: "claim", scope: "caching" })),
    await bobAgain.negotiate(bidder("bob", { action: "claim", scope: "caching" })),
  ]
  expect((await repo.run("send", "general", "Is caching on?")).stdout).toMatch(
    /close call[\s\S]*goes to bob .*\n {2}bob claimed it at 0.9/,
  )
  expect(offered.toSorted()).toEqual([
    ["ada", "Is caching on?"],
    ["bob", "Is caching on?"],
  ])

  for (const subscription of subscriptions) await subscription.close()
  expect((await repo.json("send", "coordination", "Is caching off?")).routing.final).toBe(true)
  expect(offered).toHaveLength(2)
})

test("however often an agent reconnects, each message is handled once, in order", async () => {
  const repo = newRepository(TWINS)
  const human = await connectAs(repo, "human")
  const handled = []
  for (let round = 0; round < 10; round++) {
    const ada = await connectAs(repo, "ada")
    const loop = (async () => {
      for await (const message of ada.inbox()) handled.push(message.text)
    })()
    await human.send("general", `@ada first ${round}`)
    await expect.poll(() => handled).toContain(`@ada first ${round}`)
    await Promise.all([human.send("general", `@ada second ${round}`), ada.close()])
    await loop
  }
  const rest = (await repo.as("ada").json("read")).messages.map(({ text }) => text)
  expect([...handled, ...rest]).toEqual(
    Array.from({ length: 10 }, (_, round) => [`@ada first ${round}`, `@ada second ${round}`]).flat(),
  )
})

test("trust shows what it allows, and an agent can't run it", async () => {
  const repo = newRepository('members: [tess]\nrouter: { model: { name: small, url: "http://127.0.0.1:9/v1" } }')
  expect((await repo.run("trust", "--list")).stdout).toMatch(
    /^waiting {2}router.model sends .* at http:\/\/127.0.0.1:9\/v1\n$/,
  )
  expect((await repo.as("tess").run("trust")).status).toBe(1)
  expect(await repo.json("trust")).toMatchObject({ trusted: [{ path: "router.model", trusted: true }] })
})
