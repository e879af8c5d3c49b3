import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"

const MEMBERS = `  dee: { buffer: bob, profile: Tunes the database and its indexes. }\n`

/** dee is ten minutes from the end of its rate limit, with t1 in hand. Its buffer, bob, is idle. */
async function withLimit({ headroom = false } = {}) {
  const team = await startStallTeam("sqlite", MEMBERS)
  const [dee, bob] = [await team.atWork("dee"), await team.open("bob")]
  const resetsAt = team.clock.now() + 600_000
  const hitLimit = (window) => window.fail("rate_limit", { errorKind: "rate_limit", resetsAt })
  if (headroom) await dee.as.call("report", { headroom: 0, resetsAt: new Date(resetsAt).toISOString() })
  await hitLimit(dee)
  const assign = (more = {}) => team.lead.as.call("addTask", { title: "Index", owner: "dee", ...more })
  return Object.assign(team, { dee, bob, hitLimit, assign })
}

test.for([false, true])(
  "the buffer covers, and one note comes with the next turn (a rest too: %s)",
  async (headroom) => {
    const team = await withLimit({ headroom })
    const task = await team.assign({ priority: "urgent" })
    expect(task.owner).toBe("bob")
    expect(task.notes[0]).toBe("dee is at its rate limit for another 10 min, so the task goes to its buffer, bob.")
    const tooSoon = await team.lead.as.request("dee", "Which index?", { deadline: "5m" })
    expect(tooSoon.deliveries).toMatchObject([{ to: "bob" }])
    expect((await team.human.request("dee", "How are you?")).deliveries).toMatchObject([{ to: "dee" }])

    await team.restart()
    const wakes = await team.wakesOf("dee")
    await team.advance("10m")
    const told = await team.dee.wake()
    expect(told.match(/What went to bob: t2 "Index" \(open, bob\); 1 request from lena\./g)).toHaveLength(1)
    expect(await team.wakesOf("dee")).toBe(wakes + 1)
    expect(await team.mailFor("dee")).toEqual([])
    expect((await team.assign()).owner).toBe("dee")
  },
)

test("a question waits for a limit that ends before its deadline, unless it is urgent", async () => {
  const team = await withLimit()
  const ask = (more = {}) => team.lead.as.request("dee", "Which index?", more)
  const { deliveries, notes } = await ask()
  expect(deliveries).toMatchObject([{ to: "dee" }])
  expect(notes.join(" ")).toMatch(/rate limit.*This waits for dee\. If its buffer can answer in its place, ask bob\./)
  expect((await ask({ priority: "urgent" })).deliveries).toMatchObject([{ to: "bob" }])
  await team.advance("10m")
  expect(await team.dee.wake()).toContain("Which index?")
})

test("a limit that is ended early has the agent caught up at once", async () => {
  const team = await withLimit()
  await team.assign()
  await team.human.call("resume", { name: "dee" })
  await team.advance("1s")
  expect(await team.dee.wake()).toContain("You were at your rate limit. What went to bob")
})

test("a stalled buffer covers for nobody", async () => {
  const team = await withLimit()
  await team.bob.hook("prompt")
  await team.hitLimit(team.bob)
  const task = await team.assign()
  expect(task.owner).toBe("dee")
  expect(task.notes).toContainEqual(expect.stringContaining("but bob is stalled, so it is delivered as usual"))
})

test("the router gives a post to the buffer, and else to an agent that can act, unless it names the agent", async () => {
  const team = await withLimit()
  const ask = async (text) => (await team.human.send("general", text)).routing
  expect(await ask("Why are the database indexes slow?")).toMatchObject({
    responders: ["bob"],
    reason: expect.stringContaining("dee, who is at its rate limit"),
  })
  await team.bob.hook("prompt")
  await team.hitLimit(team.bob)
  const { responders } = await ask("Who tunes the database and its indexes?")
  expect(responders.filter((name) => ["dee", "bob"].includes(name))).toEqual([])
  expect((await ask("@dee are you there?")).responders).toEqual(["dee"])
})

test("the Nudge Rule passes over an agent that can't act, until it can", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.open("ada")
  await ada.hook("prompt")
  const resetsAt = team.clock.now() + 600_000
  await ada.fail("rate_limit", { errorKind: "rate_limit", resetsAt })
  await team.advance("1s")
  const bob = await team.open("bob")
  for (const title of ["First", "Second"]) await team.lead.as.call("addTask", { title })
  const nudges = async (name) => (await team.mailFor(name)).filter((text) => text.startsWith("Nudge Rule"))
  await team.advance("2m")
  expect([await nudges("ada"), await nudges("bob")]).toEqual([[], [expect.stringContaining("First")]])
  await bob.kill()
  await team.advance("10m")
  expect(await nudges("ada")).toEqual([expect.stringContaining("Second")])
})
