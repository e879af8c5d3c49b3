import { expect, test } from "vitest"
import { refusal, texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

const cancel = (member, id) => member.call("cancelTask", { id })

/** dev's t1, then tess's t2, then ira's t3. */
async function threeInARow(second: object = { after: ["t1"] }) {
  const team = await startWorkTeam("sqlite")
  await team.add("Build", { owner: "dev" })
  await team.add("Test", { owner: "tess", ...second })
  await team.add("Deploy", { owner: "ira", after: ["t2"] })
  return team
}

/** The review t2 has asked for more, and t4 is the revision. */
async function underRevision() {
  const team = await threeInARow({ reviews: "t1" })
  await finish(team.dev, "t1")
  await finish(team.tess, "t2", { verdict: "needs_iteration" })
  await team.ralph.read()
  return team
}

test.for([
  ["cancelled", undefined, ({ ralph }) => cancel(ralph, "t2")],
  ["a cancelled review", { reviews: "t1" }, ({ ralph }) => cancel(ralph, "t2")],
  ["closed early by a human", undefined, ({ human }) => finish(human, "t2")],
  ["a review that approved early", { reviews: "t1" }, ({ tess }) => finish(tess, "t2", { verdict: "approved" })],
])("the last of three tasks still waits for the first when the second is %s", async ([, second, end]) => {
  const team = await threeInARow(second)
  expect((await end(team)).notes[0]).toMatch(/still waits? for t1/)
  expect((await refusal(claim(team.ira, "t3"))).message).toBe("t3 can't start yet: it comes after t1 (open).")
  expect(await team.task("t3")).toMatchObject({ after: ["t2"], waitingFor: ["t1"] })
  expect(await team.ira.read()).toEqual([])
  await finish(team.dev, "t1")
  expect(await team.wakeTexts(team.ira)).toEqual(["Task t3 is yours: Deploy"])
})

test("a task that format 10 marked ready too early wakes its owner when it really is ready", async () => {
  const team = await threeInARow()
  await cancel(team.ralph, "t2")
  await team.sql(
    "update tasks set details = json_set(details, '$.readySince', 1, '$.assignment.isTold', json('true')) where number = 3",
  )
  await team.restart()
  await finish(team.dev, "t1")
  expect(await team.wakeTexts(team.ira)).toEqual(["Task t3 is yours: Deploy"])
})

test("an approval of a revision that is not done yet frees nothing until it is", async () => {
  const { add, dev, tess, ira, task, wakeTexts } = await underRevision()
  await finish(tess, (await add("Review again", { reviews: "t4" })).id, { verdict: "approved" })
  expect((await task("t3")).waitingFor).toEqual(["t4"])
  await finish(dev, "t4")
  expect(await wakeTexts(ira)).toEqual(["Task t3 is yours: Deploy"])
})

test("the lead hears when an owner cancels a task that others rely on", async () => {
  const { tess, ralph, wakeTexts } = await threeInARow({ reviews: "t1" })
  await cancel(tess, "t2")
  expect(await wakeTexts(ralph)).toEqual(['tess has cancelled t2 "Test". t3 will start without it.'])
})

test("a lead that cancels a revision is told what is stuck and how to free it, at the cost of no turn", async () => {
  const { add, ralph, tess, ira, wake, wakeTexts } = await underRevision()
  const deadEndNote = expect.stringMatching(/^t3 can't start, since t2 asked for more.* Add a review/)
  expect((await cancel(ralph, "t4")).notes).toEqual([deadEndNote])
  expect(await wake(ralph)).toEqual([])
  expect(texts(await ralph.read())).toEqual([deadEndNote])
  expect((await refusal(claim(ira, "t3"))).hint).toEqual(deadEndNote)
  await finish(tess, (await add("Review again", { reviews: "t1" })).id, { verdict: "approved" })
  expect(await wakeTexts(ira)).toEqual(["Task t3 is yours: Deploy"])
})

test.for([
  ["its author cancels the revision", ({ dev }) => cancel(dev, "t4")],
  ["the revision fails", ({ dev }) => finish(dev, "t4", { failed: true })],
  [
    "the next review is cancelled",
    async ({ dev, tess }) => {
      await finish(dev, "t4")
      await cancel(tess, "t5")
    },
  ],
])("the lead is woken, once, for a task that can never start after %s", async ([, end]) => {
  const team = await underRevision()
  await end(team)
  await cancel(team.human, (await team.add("Unrelated")).id)
  expect((await team.wakeTexts(team.ralph)).filter((text) => text.includes("t3 can't start"))).toHaveLength(1)
})

test("a failure reaches whoever decides about a task behind it, also through a cancelled one", async () => {
  const { dev, tess, ralph, wakeTexts } = await threeInARow()
  await tess.call("addTask", { title: "Announce", after: ["t2"] })
  await cancel(ralph, "t2")
  await finish(dev, "t1", { failed: true })
  expect(await wakeTexts(ralph)).toEqual([expect.stringContaining("t3 and t4 can't start.")])
  expect(await wakeTexts(tess)).toEqual([expect.stringContaining("can't start, since t1 failed.")])
})

test("putting a task after one that has failed says so", async () => {
  const { add, dev, ralph } = await threeInARow()
  await finish(dev, "t1", { failed: true })
  expect((await add("Late", { after: ["t1"] })).notes).toEqual([
    expect.stringContaining("t4 can't start, since t1 failed"),
  ])
  expect((await ralph.call("editTask", { id: "t3", after: ["t1"] })).notes.at(-1)).toContain("t3 can't start, since t1")
})

test("whoever makes a task ready is told that its owner is paused", async () => {
  const { dev, human } = await threeInARow()
  await human.call("pause", { name: "tess" })
  expect((await finish(dev, "t1")).notes.slice(0, 2)).toEqual(["t2 can start now.", "tess, who has t2, is paused."])
})

test("a revision that is put after a task which waits for its approval is a dead end, and the lead is told", async () => {
  const { dev, ralph, wakeTexts } = await underRevision()
  await dev.call("editTask", { id: "t4", after: ["t3"] })
  expect(await wakeTexts(ralph)).toEqual([expect.stringContaining("t3 can't start, since t2 asked for more")])
})

test("a second review that comes after the one that asked for more is a dead end too", async () => {
  const { add, dev } = await underRevision()
  await finish(dev, "t4")
  const { notes } = await add("Review again", { owner: "tess", reviews: "t4", after: ["t2"] })
  expect(notes.at(-1)).toContain("t5 can't start, since t2 asked for more")
})
