import { expect, test } from "vitest"
import { hostedTeam } from "../../../test/support/hosted.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { eventsOf } from "../../../test/support/windows.js"

const STOPPED = expect.stringContaining("ada has stopped")

test("whoever gave the work is told, and not the lead", async () => {
  const team = await startStallTeam("sqlite")
  const bob = await team.open("bob")
  await (await team.atWork("ada", { from: bob.as })).stop()
  await team.advance("2s")
  expect([await team.mailFor("bob"), await team.mailFor("lena"), await team.listed()]).toEqual([[STOPPED], [], []])
})

test("a human who gave the work finds the stall on the list and the last words in the inbox", async () => {
  const team = await startStallTeam("sqlite")
  await (await team.atWork("ada", { from: team.human })).stop("Shall I push?")
  await team.advance("2s")
  expect(await team.listed()).toMatchObject([{ kind: "stall", from: "ada" }])
  expect([await team.mailFor("human"), await team.mailFor("lena")]).toEqual([
    [expect.stringContaining("> Shall I push?")],
    [],
  ])
})

test("a giver that is stalled itself is passed over, and one that is away doesn't end the search", async () => {
  const team = await startStallTeam("sqlite")
  const bob = await team.atWork("bob")
  const ada = await team.atWork("ada", { from: bob.as })
  await bob.hook("dialog")
  await team.lead.hook("end")
  await ada.stop()
  await team.advance("2s")
  expect(await Promise.all(["bob", "lena", "human"].map(team.mailFor))).toEqual([[], [STOPPED], [STOPPED]])
})

test("a stall is told once, through hub restarts, and goes onto the list only after the lead has let it stand", async () => {
  const team = await startStallTeam("sqlite")
  await (await team.atWork("ada")).stop()
  await team.restart()
  await team.advance("2s")
  await team.restart()
  await team.lead.wake()
  await team.advance("5m")
  await team.lead.stop()
  await team.advance("119s")
  expect(await team.listed()).toEqual([])
  await team.advance("1h")
  expect([await team.listed(), await team.mailFor("lena")]).toMatchObject([[{ from: "ada" }], []])
  expect((await eventsOf(team, "stall.reported")).map(({ data }) => data.to)).toEqual([["lena"], ["human"]])
})

test("a stall whose decider ends before it has decided goes onto the list at once", async () => {
  const team = await startStallTeam("sqlite")
  await (await team.atWork("ada")).stop()
  await team.advance("2s")
  await team.lead.hook("end")
  expect(await team.listed()).toMatchObject([{ from: "ada" }])
})

test("stalls that come together share a notice, which is taken back when the last of them is over", async () => {
  const team = await startStallTeam("sqlite")
  const [ada, bob] = [await team.atWork("ada"), await team.atWork("bob")]
  await ada.stop()
  await team.advance("1s")
  await bob.hook("end", { wasQuit: true })
  await team.advance("1s")
  const [notice, ...more] = await team.lead.as.inbox()
  expect([notice.text, more]).toEqual([expect.stringMatching(/^ada has stopped.*\nbob was quit/), []])
  await ada.hook("prompt")
  expect(await team.human.states(notice.id)).toEqual({ lena: "queued" })
  await team.human.call("cancelTask", { id: "t2" })
  expect(await team.human.states(notice.id)).toEqual({ lena: "withdrawn" })
})

test("a decider that has read the notice hears quietly that work goes on", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.stop()
  await team.advance("2s")
  await team.lead.wake()
  await team.lead.stop()
  await ada.hook("prompt")
  expect(await team.mailFor("lena")).toEqual(["ada is no longer stalled."])
  expect(await team.lead.hook("prompt", { isWake: true })).toMatchObject({ isStale: true })
})

test("a lead and a worker that only wake each other are stopped by the chain limit", async () => {
  const team = await startStallTeam("sqlite", "limits: { chain: 6 }")
  const ada = await team.atWork("ada")
  await ada.stop()
  let rounds = 0
  for (; rounds < 10; rounds++) {
    await team.advance("2s")
    if (!(await team.lead.wake())) break
    await team.lead.as.send("ada", "Please carry on with the parser.")
    await team.lead.stop()
    if (await ada.wake()) await ada.stop()
  }
  expect(rounds).toBeLessThanOrEqual(4)
  expect(await team.pending()).toMatchObject([{ kind: "escalation" }])
})

test("an agent's words reach no guest, other worker or event", async () => {
  const team = await startStallTeam("sqlite")
  const guest = team.withToken(await team.tokenFor("cy"))
  await (await team.atWork("ada", { from: guest })).stop("The key is sk-secret.")
  await team.advance("2s")
  const seenBy = async (member) => JSON.stringify([await member.call("status", {}), await member.inbox()])
  expect(await seenBy(guest)).toContain("ada has stopped")
  const audit = JSON.stringify(await team.human.call("audit", { limit: 1000 }))
  expect([await seenBy(guest), await seenBy(team.as("bob")), audit].join()).not.toContain("sk-secret")
  // The result of a write is stored, for a repeat of its key.
  expect(JSON.stringify(await team.human.call("rename", { name: "ada", to: "adele" }))).not.toContain("sk-secret")
  for (const member of [team.human, team.lead.as]) expect(await seenBy(member)).toContain("sk-secret")
})

test("a decider that hangs in a person's turn doesn't keep a stall from the list", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 3m }")
  const ada = await team.atWork("ada")
  await team.lead.hook("prompt")
  await ada.stop()
  await team.advance("179s")
  expect(await team.listed()).toEqual([])
  await team.advance("1s")
  expect(await team.listed()).toMatchObject([{ from: "ada" }])
})

test("a hosted program that gave the work doesn't end the search, since it is given no notices", async () => {
  const team = await hostedTeam("sqlite", { members: { ada: {}, bot: { run: { command: "cat" } } } })
  await team.as("bot").call("addTask", { title: "Parse", owner: "ada" })
  await team.as("ada").call("claimTask", { id: "t1" })
  await team.clock.advance("10m")
  expect(await team.pending()).toMatchObject([{ kind: "stall", from: "ada" }])
})
