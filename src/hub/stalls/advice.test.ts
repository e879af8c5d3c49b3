import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"
import { startTeam, texts } from "../../../test/support/team.js"

test("nobody is advised to write to, or resume, a window that can't be woken", async () => {
  const team = await startStallTeam("sqlite")
  await (await team.atWork("ada", { client: "gemini", from: team.human })).fail()
  await team.advance("2s")
  expect(await team.mailFor("human")).toEqual([
    expect.stringMatching(/\nHave a person prompt it in its window, .* What helps: earshot peek ada$/),
  ])
})

test("the notice of one ring names the request that is waited for", async () => {
  const { tess, ira, ralph, clock } = await startTeam("sqlite")
  await Promise.all([tess.request("ira", "Ready?"), ira.request("tess", "Are you?")])
  await clock.advance("125s")
  expect(texts(await ralph.read())).toEqual([expect.stringMatching(/to answer (\w+),.*What helps: earshot show \1$/s)])
})
