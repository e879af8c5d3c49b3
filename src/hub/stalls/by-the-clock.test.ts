import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"
import { startTeam, texts } from "../../../test/support/team.js"

test("agents that fell silent moments apart share a notice, and a later one doesn't hold it up", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 1m }")
  await team.atWork("ada")
  await team.advance("1500ms")
  await team.atWork("bob")
  await team.advance("1500ms")
  await team.atWork("cy")
  await team.advance("59s")
  expect(await team.mailFor("lena")).toEqual([expect.stringMatching(/^ada has shown no .*\nbob has shown no .*\nLook/)])
})

test("two programs that have asked each other and gone quiet are a deadlock after timing.nudge", async () => {
  const { tess, ira, ralph, clock, member } = await startTeam("sqlite")
  await Promise.all([tess.request("ira", "Ready?"), ira.request("tess", "Are you?")])
  await clock.advance("115s")
  expect((await member("tess")).stall).toBeNull()
  await clock.advance("10s")
  expect(texts(await ralph.read())).toEqual([expect.stringContaining("is in a deadlock")])
})

test("an agent that is killed at a dialog has ended since then, and not since the dialog opened", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.hook("dialog")
  await team.advance("1h")
  const killedAt = team.clock.now()
  await ada.kill()
  await team.restart()
  await team.advance("6s")
  const { cause, since } = await team.stallOf("ada")
  expect([cause, Date.parse(since) >= killedAt]).toEqual(["ended", true])
})
