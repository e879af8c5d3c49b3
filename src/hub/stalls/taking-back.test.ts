import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"

const REMEDIES = [
  ["cancelled", (lead) => lead.call("cancelTask", { id: "t1" })],
  ["handed over", (lead) => lead.call("handOffTask", { id: "t1", to: "bob", text: "Take it." })],
]

test.for(REMEDIES)("a killed agent's stall is over once its task is %s", async ([, remedy]) => {
  const team = await startStallTeam("sqlite")
  await team.open("bob")
  await (await team.atWork("ada")).kill()
  await team.advance("6s")
  expect(await team.lead.wake()).toContain("ada has ended")
  await remedy(team.lead.as)
  expect([await team.stallOf("ada"), await team.mailFor("lena")]).toEqual([null, []])
})

test.for(REMEDIES)("an agent that is killed after its task was %s hasn't stalled", async ([, remedy]) => {
  const team = await startStallTeam("sqlite")
  await team.open("bob")
  const ada = await team.atWork("ada")
  await remedy(team.lead.as)
  expect(await ada.told("tool")).toContain("lena has")
  await ada.kill()
  await team.advance("6s")
  expect([await team.stallOf("ada"), await team.mailFor("lena")]).toEqual([null, []])
})

test("a teammate's own words that a dead turn took are still work when the task is gone", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await team.lead.as.send("ada", "Then update the docs.")
  await ada.told("tool")
  await ada.kill()
  await team.lead.as.call("cancelTask", { id: "t1" })
  await team.advance("6s")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "ended" })
})

test("a lead whose turn died with news of a task is woken again", async () => {
  const team = await startStallTeam("sqlite")
  await (await team.atWork("ada")).as.call("finishTask", { id: "t1", result: "It works." })
  await team.lead.wake()
  await team.lead.fail()
  await team.advance("2s")
  expect(await team.lead.wake()).toMatch(/ada has done t1.*cut short by an API error/s)
})

test("an unread notice of several stalls leaves nothing behind when they end one by one", async () => {
  const team = await startStallTeam("sqlite")
  const workers = [await team.atWork("ada"), await team.atWork("bob")]
  for (const worker of workers) await worker.stop()
  await team.advance("2s")
  expect(await team.mailFor("lena")).toHaveLength(1)
  for (const worker of workers) await worker.hook("prompt")
  expect(await team.mailFor("lena")).toEqual([])
})
