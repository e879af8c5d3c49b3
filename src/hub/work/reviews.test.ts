import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

/** dev has done t1, tess is to review it in t2, and ira's t3 comes after the review. */
async function underReview(dialect) {
  const team = await startWorkTeam(dialect)
  await team.add("Parse", { owner: "dev" })
  await team.add("Review", { owner: "tess", reviews: "t1" })
  await team.add("Ship", { owner: "ira", after: ["t2"] })
  await team.dev.read()
  await finish(team.dev, "t1")
  return team
}

const REJECTED = { verdict: "needs_iteration", result: "Tabs break it." }

onEachDatabase((dialect) => {
  test("a review ends with a verdict, and no other task does", async () => {
    const { add, tess } = await underReview(dialect)
    expect((await refusal(finish(tess, "t2"))).message).toContain("ends with a verdict")
    expect((await refusal(finish(tess, (await add("Plain")).id, { verdict: "approved" }))).message).toContain(
      "not a review",
    )
  })

  test("a reviewer is told that the work to review was cancelled", async () => {
    const { add, ralph, tess, wakeTexts } = await startWorkTeam(dialect)
    await add("Parse", { owner: "dev" })
    await add("Review", { owner: "tess", reviews: "t1" })
    await ralph.call("cancelTask", { id: "t1" })
    expect(await wakeTexts(tess)).toContain(
      'ralph has cancelled t1 "Parse". Your review of it, t2, may no longer be needed.',
    )
  })

  test("an approval reaches the author quietly, wakes the lead, and starts what comes after", async () => {
    const { tess, dev, ralph, ira, wake, wakeTexts } = await underReview(dialect)
    expect(await wakeTexts(tess)).toEqual(["A review of t1, task t2 is yours: Review"])
    await finish(tess, "t2", { verdict: "approved" })
    expect(await wake(dev)).toEqual([])
    expect(await dev.read()).toMatchObject([{ kind: "approval", from: "tess", via: "hub" }])
    expect(await wakeTexts(ralph)).toEqual([`tess's verdict: t1 "Parse" is approved: It works.`])
    expect(await wakeTexts(ira)).toEqual(["Task t3 is yours: Ship"])
  })

  test("needs_iteration opens a revision, which comes back to the reviewer, and the lead sleeps until an approval", async () => {
    const { tess, dev, ira, ralph, task, wake, wakeTexts } = await underReview(dialect)
    await tess.read()
    await finish(tess, "t2", REJECTED)
    expect(await task("t4")).toMatchObject({ owner: "dev", revises: "t1", creator: "ralph", text: "Tabs break it." })
    expect(await wakeTexts(dev)).toContain("Task t4 is yours: Revise t1: Parse. Tabs break it.")
    expect(await wake(tess)).toEqual([])

    expect((await finish(dev, "t4")).notes).toContain("It goes back to tess for review, as t5.")
    expect(await task("t5")).toMatchObject({ owner: "tess", reviews: "t4", creator: "ralph" })
    expect(await wakeTexts(tess)).toEqual(["A review of t4, task t5 is yours: Review t1 again: Parse"])
    expect((await refusal(claim(ira, "t3"))).message).toContain("t2 (needs_iteration)")
    expect([await ira.read(), await ralph.read()]).toEqual([[], []])

    await finish(tess, "t5", { verdict: "approved" })
    expect(await wakeTexts(ira)).toEqual(["Task t3 is yours: Ship"])
    expect(await wakeTexts(ralph)).toEqual([`tess's verdict: t4 "Revise t1: Parse" is approved: It works.`])
  })

  test("after three rejections the work is escalated to the human, with no further revision", async () => {
    const { tess, dev, ralph, human, pending, wakeTexts } = await underReview(dialect)
    await finish(tess, "t2", REJECTED)
    for (const [revision, review] of [
      ["t4", "t5"],
      ["t6", "t7"],
    ]) {
      expect(await pending()).toEqual([])
      await finish(dev, revision)
      await finish(tess, review, REJECTED)
    }
    expect(await human.read()).toMatchObject([{ kind: "escalation", text: expect.stringContaining("after 3 reviews") }])
    expect(await wakeTexts(ralph)).toEqual([expect.stringContaining("After 3 rounds it has gone to the human.")])
    expect((await human.call("tasks", { state: "open" })).tasks).toMatchObject([{ id: "t3", waitingFor: ["t2"] }])
  })

  test("nobody is offered the review of their own work", async () => {
    const { add, dev, tess } = await startWorkTeam(dialect)
    await finish(dev, (await add("Parse")).id)
    await add("Review", { reviews: "t1" })
    expect(await refusal(dev.call("claimNextTask", {}))).toMatchObject({ code: "not_found" })
    expect(await tess.call("claimNextTask", {})).toMatchObject({ id: "t2" })
  })
})
