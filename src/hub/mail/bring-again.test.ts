import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"

test.for([
  ["gemini", ["Mind the index."]],
  ["claude", []],
])("after Esc in %s, the next turn is brought %j again, and nothing wakes the agent", async ([client, again]) => {
  const { open, lead, mailFor } = await startStallTeam("sqlite")
  const ada = await open("ada", { client })
  await lead.as.send("ada", "Mind the index.")
  await ada.wake()
  await ada.hook("halt")
  expect(await mailFor("ada")).toEqual(again)
  expect(await ada.hook("prompt", { isWake: true })).toMatchObject({ isStale: true })
})
