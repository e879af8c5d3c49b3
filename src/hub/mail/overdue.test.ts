import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, texts } from "../../../test/support/team.js"

const TEAM = `
members: { lead: { role: lead }, dev: {}, qa: {}, ops: { groups: [oncall] }, sre: { groups: [oncall] } }
character: false
`

async function teamWith(dialect, settings = "") {
  const team = await startTeam(dialect, TEAM + settings)
  const lead = team.as("lead")
  return {
    ...team,
    lead,
    pause: (name) => team.human.call("pause", { name }),
    resume: (name) => team.human.call("resume", { name }),
    /** What the asker is told after exactly this many minutes, and not before. */
    async newsIn(minutes) {
      await team.clock.advance(minutes * 60_000 - 1)
      expect(await lead.read()).toEqual([])
      await team.clock.advance(1)
      return texts(await lead.read())
    },
  }
}

onEachDatabase((dialect) => {
  test.for(["30m", undefined])(
    "with the deadline %s, the others time out on schedule, and a paused recipient when its own time is up",
    async (deadline) => {
      const { lead, pause, resume, newsIn, restart, pending } = await teamWith(dialect)
      await pause("ops")
      const { id, request } = await lead.request("dev,qa,ops", "Can we ship?", { deadline })
      expect(request.deadline).toBe("2030-01-07T09:30:00.000Z")
      expect(await newsIn(30)).toEqual([
        `Your request ${id} timed out: dev hasn't been handed it yet and qa hasn't been handed it yet. ops is paused, so its time stands still. The human has been told. A late answer will still reach you.`,
      ])
      await restart({ downFor: "2h" })
      await resume("ops")
      const again = `request ${id} is still unanswered: ops hasn't been handed it yet.`
      expect(await newsIn(30)).toEqual([expect.stringContaining(again)])
      expect(await pending()).toMatchObject([{ summary: expect.stringContaining(again) }])
    },
  )
})

test("a pause extends a group's deadline by exactly its length, and the group is reported in one notice", async () => {
  const { lead, pause, resume, newsIn, clock } = await teamWith("sqlite")
  await lead.request("dev,oncall", "Ready?")
  await clock.advance("10m")
  await pause("oncall")
  await clock.advance("5m")
  await resume("oncall")
  expect(await newsIn(15)).toEqual([expect.stringMatching(/timed out: dev hasn't [^.]*\. ops was held up/)])
  expect(await newsIn(5)).toEqual([expect.stringMatching(/still unanswered: ops .* and sre /)])
})

test("an answer cancels a paused recipient's timer too", async () => {
  const team = await teamWith("sqlite")
  await team.pause("ops")
  const { id } = await team.lead.request("dev,ops", "Ready?")
  await team.newsIn(30)
  await team.as("dev").reply(id, "Yes")
  await team.lead.read()
  await team.resume("ops")
  expect(await team.newsIn(60)).toEqual([])
  expect(await team.sql("select * from timers where kind like '%deadline'")).toEqual([])
})

test("when the others decline, the request waits for the paused recipient's own time", async () => {
  const { lead, as, pause, resume, newsIn, clock } = await teamWith("sqlite")
  const { id } = await lead.request("dev,ops", "Ready?")
  await clock.advance("10m")
  await pause("ops")
  await clock.advance("15m")
  await as("dev").reply(id, "Not mine", { kind: "rejection" })
  await lead.read()
  await clock.advance("3h")
  await resume("ops")
  expect(await newsIn(20)).toEqual([expect.stringContaining("timed out: ops hasn't")])
})

test("pausing the asker suspends every deadline, and resuming it restarts only those of unpaused recipients", async () => {
  const { lead, pause, resume, newsIn, clock } = await teamWith("sqlite")
  await lead.request("dev,ops", "Ready?")
  await pause("ops")
  await pause("lead")
  await clock.advance("3h")
  await resume("lead")
  expect(await newsIn(30)).toEqual([expect.stringMatching(/timed out: dev [^.]*\. ops is paused/)])
})

test("a paused member that only has a copy suspends no deadline, and is not reported", async () => {
  const { lead, pause, newsIn } = await teamWith("sqlite", "rules: [{ when: { from: lead }, then: { copy: [ops] } }]")
  await pause("ops")
  await lead.request("dev", "Ready?")
  expect(await newsIn(30)).toEqual([expect.not.stringContaining("ops")])
})

test("a person who is also asked doesn't use up a paused agent's default deadline", async () => {
  const { lead, pause, resume, newsIn, clock } = await teamWith("sqlite")
  await pause("ops")
  await lead.request("human,ops", "Ready?")
  await clock.advance("3h")
  await resume("ops")
  expect(await newsIn(30)).toHaveLength(1)
})

test("a post for two responders times out for the one that isn't paused", async () => {
  const { lead, human, pause, newsIn } = await teamWith("sqlite")
  const { id } = await lead.request("general", "Can we ship?")
  await human.call("overrideRoute", { id, to: ["dev", "ops"] })
  await pause("ops")
  await lead.read()
  expect(await newsIn(30)).toEqual([expect.stringMatching(/timed out: dev [^.]*\. ops is paused/)])
})

test("a stopped chain suspends the deadline only for recipients whose copies it has stopped", async () => {
  const { lead, as, resume, newsIn } = await teamWith("sqlite", "limits: { chain: 1, exempt: [dev] }")
  await as("qa").send("lead", "Go")
  await lead.read()
  await lead.request("dev,ops", "Ready?")
  await lead.read()
  expect(await newsIn(30)).toEqual([expect.stringMatching(/timed out: dev [^.]*\. ops's copy is in a stopped chain/)])
  await resume(undefined)
  expect(await newsIn(30)).toEqual([expect.stringContaining("still unanswered: ops")])
})

test("a deadline that format 10 suspended for one recipient runs for the others after the upgrade", async () => {
  const { lead, pause, sql, restart, newsIn } = await teamWith("sqlite")
  await pause("ops")
  await lead.request("dev,ops", "Ready?")
  await sql("delete from timers where kind = 'recipient_deadline'")
  await sql("update timers set due = null, remaining = 600000 where kind = 'deadline'")
  await restart()
  expect(await newsIn(10)).toEqual([expect.stringMatching(/timed out: dev [^.]*\. ops is paused/)])
})
