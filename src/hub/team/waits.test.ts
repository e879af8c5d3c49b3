import { expect, test } from "vitest"
import { ManualClock } from "../../../test/support/manual-clock.js"
import { Waits } from "./waits.js"

/** Whether a call that has found no events looks again at once. */
function looksAgain(meanwhile) {
  const waits = new Waits(new ManualClock())
  waits.notify([], true)
  const wait = waits.begin(Infinity)
  meanwhile(waits)
  wait.park(1, { for: "event" })
  return Promise.race([wait.sleep().then(() => true), new Promise((resolve) => setImmediate(resolve, false))])
}

test("a wait for events looks again only if some came while it was reading", async () => {
  expect(await looksAgain((waits) => waits.notify([], true))).toBe(true)
  expect(await looksAgain((waits) => waits.notify([], false))).toBe(false)
})
