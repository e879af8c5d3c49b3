import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { hostedTeam } from "../../../test/support/hosted.js"
import { startTeam } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"
import { thisHub } from "../system/processes.js"

const turnsOf = (team, name) => team.hub.runtime.transactions.read(async ({ roster }) => roster.require(name).turns)

test.for([
  ["stop", {}, { outcome: "finished" }],
  ["halt", {}, { outcome: "interrupted" }],
  ["halt", { lastText: "Done." }, { outcome: "finished" }],
  [
    "halt",
    { error: "rate_limit" },
    { outcome: "failed", failure: "rate_limit", cause: 'its client reported "rate_limit"' },
  ],
  ["end", {}, { outcome: "gone" }],
])("a hooked client's turn that ends with %s %j is recorded as %j", async ([event, more, ending]) => {
  const team = await startTeam("sqlite")
  const window = await openWindow(team, { name: "tess" })
  await window.hook("prompt")
  const beganAt = team.clock.now()
  expect((await turnsOf(team, "tess")).latest).toMatchObject({ id: null, trigger: "person", beganAt, ending: null })
  await team.clock.advance("1s")
  await window.hook(event, more)
  // A window that closes between turns leaves the record as it was.
  await window.hook("end")
  expect((await turnsOf(team, "tess")).latest.ending).toEqual({ ...ending, at: beganAt + 1000 })
})

test("a hooked client's turn is put down to mail, or to nothing known if no prompt announced it", async () => {
  const team = await startTeam("sqlite")
  const window = await openWindow(team, { name: "tess" })
  await window.hook("tool")
  expect((await turnsOf(team, "tess")).latest.trigger).toBe("unknown")
  await window.hook("stop")
  await team.ira.send("tess", "Hello")
  await window.hook("prompt", { isWake: true })
  expect((await turnsOf(team, "tess")).latest).toMatchObject({ trigger: "mail", ending: null })
})

test("a hosted agent's failure is recorded with its cause", async () => {
  const team = await hostedTeam("sqlite", { members: { bot: { run: { command: "false" } } } })
  await team.human.request("bot", "Go")
  await team.turnsEnded(1)
  expect((await turnsOf(team, "bot")).latest).toMatchObject({
    trigger: "mail",
    ending: { outcome: "failed", failure: "mail", cause: "its program exited with status 1" },
  })
})

onEachDatabase((dialect) => {
  test("a turn, a back-off and sub-requests that format 10 stored in `hosting` carry over", async () => {
    const team = await hostedTeam(dialect, { members: { bot: { run: { command: "cat" } } } })
    await team.human.call("pause", {})
    const { id, event } = await team.human.request("bot", "Echo")
    const [{ hosting }] = await team.sql("select hosting from members where name = 'bot'")
    const [{ machine, pid }, now] = [thisHub(), team.clock.now()]
    const format10 = {
      ...JSON.parse(hosting),
      turn: {
        id: "old",
        leaseUntil: now + 60_000,
        hub: { machine, pid, birth: "of an earlier process" },
        program: null,
        message: event,
        asking: [],
      },
      job: { id, after: event, failures: 1 },
      setback: { failures: 1, cause: "it failed", retryAt: now, isTimeNamed: false, isRateLimit: false, notice: null },
      errands: { abc: id },
    }
    await team.sql(`update members set turns = null, hosting = '${JSON.stringify(format10)}' where name = 'bot'`)
    await team.restart()

    expect(await team.turnsEnded(1)).toEqual(["failed"])
    expect(await turnsOf(team, "bot")).toMatchObject({
      open: null,
      job: format10.job,
      retry: { failures: 2 },
      subRequests: { abc: id },
    })
    await team.human.call("resume", {})
    expect((await team.answerTo(id)).text).toBe("Echo")
  })
})
