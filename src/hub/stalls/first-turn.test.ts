import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"

test.for([true, false])("a first turn that dies is tried again (message in its prompt: %s)", async (isIncluded) => {
  const { open, lead, stallOf, advance } = await startStallTeam("sqlite")
  const ada = await open("ada")
  const { id } = await lead.as.send("ada", "Mind the pebbles.", { kind: "heads_up" })
  await ada.hook("prompt", { first: { id, isIncluded } })
  await ada.fail("rate_limit")
  expect(await stallOf("ada")).toMatchObject({ cause: "rate_limit" })
  await advance("2s")
  expect(await ada.wake()).toMatch(/Mind the pebbles.*cut short by a rate limit/s)
  await ada.stop()
  expect(await stallOf("ada")).toBeNull()
})
