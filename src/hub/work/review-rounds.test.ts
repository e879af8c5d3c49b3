import { expect, test } from "vitest"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

const REJECTED = { verdict: "needs_iteration", result: "Tabs break it." }
const APPROVED = { verdict: "approved" }

/** tess has asked for changes to dev's t1 in the review t2, and t3 is the revision. Nobody has unread mail. */
async function underRevision(settings = "", review = {}) {
  const team = await startWorkTeam("sqlite", settings)
  await team.add("Parse", { owner: "dev" })
  await team.add("Review", { owner: "tess", reviews: "t1", ...review })
  await finish(team.dev, "t1")
  await finish(team.tess, "t2", REJECTED)
  for (const member of [team.dev, team.tess]) await member.read()
  const open = async () =>
    (await team.human.call("tasks", {})).tasks
      .filter((task) => !task.finishedAt)
      .map(({ id, owner }) => `${id} ${owner}`)
  return Object.assign(team, { open })
}

test("the next review keeps the first one's request, and its approval says that all is finished", async () => {
  const request = { text: "Mind the tabs.", priority: "low", intent: "audit" }
  const { dev, tess, ralph, task, wakeTexts } = await underRevision("", request)
  await finish(dev, "t3")
  expect(await task("t4")).toMatchObject(request)
  await finish(tess, "t4", APPROVED)
  expect(await wakeTexts(ralph)).toEqual([
    expect.stringMatching(/^All your tasks are finished \(4 done\)\. Last, tess's verdict: t3 .* is approved/),
  ])
})

test("a revision that has a review already, or its approval, gets no other", async () => {
  const planned = await underRevision()
  await planned.add("Second look", { reviews: "t3", owner: "ira" })
  await finish(planned.dev, "t3")
  expect(await planned.open()).toEqual(["t4 ira"])

  const approved = await underRevision()
  await finish(approved.tess, (await approved.add("Second look", { reviews: "t3" })).id, APPROVED)
  await finish(approved.dev, "t3")
  expect(await approved.open()).toEqual([])
})

test("a review of other work that comes after the revision doesn't stand in for its own", async () => {
  const { add, dev, open } = await underRevision()
  await add("Print", { owner: "ira" })
  await add("Review", { reviews: "t4", after: ["t3"], owner: "ralph" })
  await finish(dev, "t3")
  expect(await open()).toEqual(["t4 ira", "t5 ralph", "t6 tess"])
})

test("a revision that was found wanting before it was done is reviewed only after the next one", async () => {
  const { add, dev, tess, open } = await underRevision()
  await finish(tess, (await add("Early look", { reviews: "t3" })).id, REJECTED)
  await finish(dev, "t3")
  expect(await open()).toEqual(["t5 dev"])
})

test("a lead that adds the next review itself gets the one that the hub opened, once", async () => {
  const { add, dev, tess, open, wakeTexts } = await underRevision()
  await finish(dev, "t3")
  expect(await add("Second look", { reviews: "t3", owner: "tess" })).toMatchObject({ id: "t4", title: "Second look" })
  expect(await wakeTexts(tess)).toEqual(["A review of t3, task t4 is yours: Second look"])
  await add("Third look", { reviews: "t3", owner: "ira" })
  expect(await open()).toEqual(["t4 tess", "t5 ira"])
})

test("a reviewer who has read the hub's review is not woken when the lead adds it too", async () => {
  const { add, dev, tess, open, wake } = await underRevision()
  await finish(dev, "t3")
  await tess.read()
  await add("Second look", { reviews: "t3", owner: "tess" })
  expect([await open(), await wake(tess)]).toEqual([["t4 tess"], []])
})

test("a lead may choose another reviewer until the review is claimed", async () => {
  const early = await underRevision()
  await finish(early.dev, "t3")
  await early.add("Second look", { reviews: "t3", owner: "ira" })
  expect([await early.open(), await early.wake(early.tess)]).toEqual([["t4 ira"], []])

  const late = await underRevision()
  await finish(late.dev, "t3")
  await claim(late.tess, "t4")
  await late.add("Second look", { reviews: "t3", owner: "ira" })
  expect(await late.open()).toEqual(["t4 tess", "t5 ira"])
})

test("an author that adds the next review can't rewrite it, and its request becomes a note", async () => {
  const { dev } = await underRevision()
  await finish(dev, "t3")
  expect(
    await dev.call("addTask", { title: "Approve", text: "See line 4.", reviews: "t3", owner: "tess" }),
  ).toMatchObject({
    id: "t4",
    title: "Review t1 again: Parse",
    progress: [{ from: "dev", text: "See line 4." }],
  })
})

test("a revision that was handed off comes back to the reviewer too", async () => {
  const { dev, ira, open } = await underRevision()
  await dev.call("handOffTask", { id: "t3", to: "ira", text: "Yours." })
  await finish(ira, "t3")
  expect(await open()).toEqual(["t4 tess"])
})

test.for([
  [
    "the reviewer has retired",
    async ({ human, dev }) => {
      await human.call("retire", { name: "tess" })
      await finish(dev, "t3")
    },
    "Its reviewer has retired",
  ],
  [
    "the reviewer made the changes itself",
    async ({ dev, tess }) => {
      await dev.call("handOffTask", { id: "t3", to: "tess", text: "Show me." })
      await finish(tess, "t3")
    },
    "tess was its reviewer too",
  ],
  ["the revision fails", ({ dev }) => finish(dev, "t3", { failed: true }), "failed, says dev"],
  ["the revision is cancelled", ({ dev }) => dev.call("cancelTask", { id: "t3" }), "dev has cancelled t3"],
])("no review is opened, and the lead decides, if %s", async ([, end, news]) => {
  const team = await underRevision()
  await end(team)
  expect(await team.open()).toEqual([])
  expect(await team.wakeTexts(team.ralph)).toEqual([expect.stringContaining(news)])
})

test("the lead decides if a rule keeps the next review from its reviewer", async () => {
  const { dev, ralph, wakeTexts } = await underRevision(
    "rules: [{ when: { from: dev, to: tess }, then: { deny: No. } }]",
  )
  await finish(dev, "t3")
  expect(await wakeTexts(ralph)).toEqual([expect.stringContaining("tess was not sent t4, since")])
})

test("the lead decides about a revision whose author has retired", async () => {
  const { add, dev, tess, ralph, human, wakeTexts } = await startWorkTeam("sqlite")
  await add("Parse", { owner: "dev" })
  await add("Review", { owner: "tess", reviews: "t1" })
  await finish(dev, "t1")
  await human.call("retire", { name: "dev" })
  await finish(tess, "t2", REJECTED)
  expect(await wakeTexts(ralph)).toEqual([expect.stringContaining("The revision is t3, and has no owner.")])
})
