import { expect, test } from "vitest"
import { finish, startWorkTeam } from "../../../test/support/work.js"

/** dev has read of t1 and not claimed it, and the lead has blocked it. */
async function blockedByLead() {
  const team = await startWorkTeam("sqlite")
  await team.add("Deploy", { owner: "dev" })
  await team.add("Announce")
  await team.dev.read()
  await team.ralph.call("blockTask", { id: "t1", why: "Legal says no" })
  return team
}

test("an owner that has read of its task, and not claimed it yet, hears that it is blocked", async () => {
  const { dev, wakeTexts } = await blockedByLead()
  expect(await wakeTexts(dev)).toEqual(['t1 "Deploy" is blocked, says ralph: Legal says no.'])
})

test.for([
  ["lifts the block", (dev) => dev.call("unblockTask", { id: "t1" }), 'dev has unblocked t1 "Deploy".'],
  ["finishes it", (dev) => finish(dev, "t1"), 'dev has done t1 "Deploy", though you had blocked it: Legal says no.'],
] as const)("a lead that has blocked a task hears when its owner %s", async ([, act, notice]) => {
  const { dev, ralph, wakeTexts } = await blockedByLead()
  await act(dev)
  expect(await wakeTexts(ralph)).toEqual([notice])
})
