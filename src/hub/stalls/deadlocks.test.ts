import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { startTeam, texts } from "../../../test/support/team.js"
import { eventsOf } from "../../../test/support/windows.js"

/** Each asks the next, and then all end their turns. */
async function askInARing(windows) {
  const ids = []
  for (const [index, window] of windows.entries())
    ids.push((await window.as.request(await windows[(index + 1) % windows.length].name(), "You first?")).id)
  for (const _round of [1, 2]) for (const window of windows) await window.wake().then(() => window.stop())
  for (const window of windows) await window.wake().then(() => window.stop())
  return ids
}

onEachDatabase((dialect) => {
  test("a ring of requests is told to the decider once, with the ring, and an answer ends it", async () => {
    const team = await startStallTeam(dialect)
    const workers = [await team.atWork("ada"), await team.atWork("bob"), await team.atWork("cy")]
    const [first, second, third] = await askInARing(workers)
    await team.advance("2s")
    expect(await Promise.all(["ada", "bob", "cy"].map(team.stallOf))).toMatchObject(
      Array(3).fill({ cause: "deadlock" }),
    )
    const [notice, ...more] = await team.mailFor("lena")
    expect([notice.split("\n")[0], more]).toEqual([
      `ada is in a deadlock: ada waits for bob to answer ${first}, and bob waits for cy to answer ${second}, and cy waits for ada to answer ${third}.`,
      [],
    ])
    expect(notice.match(/deadlock/g)).toHaveLength(1)
    await workers[1].as.reply(first, "Use the old schema.")
    expect([await team.stallOf("ada"), await team.stallOf("cy")]).toEqual([null, null])
  })
})

test("a ring with a reviewer is found while others work, and stays one stall through its other reviews", async () => {
  const team = await startStallTeam("sqlite")
  const [ada, bob, cy] = [await team.atWork("ada"), await team.atWork("bob"), await team.open("cy")]
  await team.lead.as.call("addTask", { title: "Review", owner: "cy", reviews: "t2" })
  await askInARing([ada, cy])
  await team.advance("2s")
  await bob.as.call("finishTask", { id: "t2", result: "It works." })
  await cy.wake()
  await cy.stop()
  await team.advance("2s")
  const began = await eventsOf(team, "stall.began")
  expect(began.filter(({ data }) => data.cause === "deadlock").map(({ data }) => data.member)).toEqual(["ada", "cy"])
  expect((await team.mailFor("lena")).filter((text) => text.includes("deadlock"))).toHaveLength(1)
})

test("a ring is no deadlock while one of its members also waits for somebody who is moving", async () => {
  const team = await startStallTeam("sqlite")
  const [ada, bob, cy] = [await team.atWork("ada"), await team.atWork("bob"), await team.atWork("cy")]
  await ada.as.request("cy", "What do you think?")
  await cy.hook("tool")
  await askInARing([ada, bob])
  await team.advance("5m")
  expect(await eventsOf(team, "stall.began")).toEqual([])
})

test("two programs that wait for each other's answer are a deadlock, however late the second begins to wait", async () => {
  const { tess, ira, ralph, clock, member, begin } = await startTeam("sqlite")
  await Promise.all([tess.request("ira", "Ready?"), ira.request("tess", "Are you?")])
  await Promise.all([tess.read(), ira.read()])
  await begin(tess.read({ wait: "1h" }))
  await clock.advance("1m")
  expect((await member("tess")).stall).toBeNull()
  await begin(ira.read({ wait: "1h" }))
  await clock.advance("5s")
  expect(texts(await ralph.read())).toEqual([expect.stringContaining("is in a deadlock")])
})

test("when all are idle with a blocked task, the lead is told once, and the humans if it does nothing", async () => {
  const team = await startStallTeam("sqlite")
  const { lead } = team
  const ada = await team.atWork("ada")
  await ada.as.call("blockTask", { id: "t1", why: "No key" })
  await ada.stop()
  await lead.wake()
  await team.advance("1m")
  expect(await team.stallOf("ada")).toBeNull()
  await lead.stop("Where is the key?")
  await team.advance("2s")
  expect(await lead.wake()).toContain("ada is idle like the rest of the team, while t1 is blocked.")
  await lead.stop()
  await team.advance("2m")
  expect([await team.listed(), await team.mailFor("lena")]).toMatchObject([[{ from: "ada" }], []])
  await team.human.call("unblockTask", { id: "t1" })
  expect(await team.listed()).toEqual([])
})

test("a blocked task about which the lead has asked the human is no deadlock", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.as.call("blockTask", { id: "t1", why: "No key" })
  await team.lead.wake()
  await team.lead.as.request("human", "Where is the key?")
  await Promise.all([ada.stop(), team.lead.stop()])
  await team.advance("1h")
  expect(await eventsOf(team, "stall.began")).toEqual([])
})

test("a task that the Nudge Rule couldn't place goes onto the humans' list, with no second notice", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.open("ada")
  await team.lead.as.call("addTask", { title: "Parse" })
  for (const window of [ada, team.lead]) {
    await team.advance("2m")
    expect(await window.wake()).toContain("Nudge Rule")
    await window.stop()
  }
  await team.advance("3m")
  expect([await team.listed(), await team.mailFor("lena")]).toMatchObject([
    [{ summary: expect.stringContaining("t1 is unclaimed") }],
    [],
  ])
})

test("tasks for which no agent is running are on the humans' list, and then the hub has no timer", async () => {
  const team = await startTeam("sqlite")
  for (const title of ["Parse", "Print"]) await team.human.call("addTask", { title })
  await team.clock.advance("239s")
  expect(await team.pending()).toEqual([])
  await team.clock.advance("1s")
  expect(await team.pending()).toMatchObject([
    { kind: "stall", summary: expect.stringContaining("running to take t1 and t2.") },
  ])
  expect(team.hub.runtime.scheduler.hasWorkAhead).toBe(false)
})

test("workers that will review each other's tasks are in no ring while they have their own to do", async () => {
  const team = await startStallTeam("sqlite")
  const workers = [await team.atWork("ada"), await team.atWork("bob")]
  await team.lead.as.call("addTask", { title: "Review", owner: "ada", reviews: "t2" })
  await team.lead.as.call("addTask", { title: "Review", owner: "bob", reviews: "t1" })
  for (const worker of workers) await worker.hook("stop", { hasBackgroundJob: true })
  await team.advance("1m")
  expect(await eventsOf(team, "stall.began")).toEqual([])
})

test("an agent that only waits for a task is nobody to take it", async () => {
  const team = await startTeam("sqlite")
  await team.ralph.call("addTask", { title: "Parse" })
  await team.begin(team.ralph.call("awaitTasks", { ids: "t1", wait: true }).catch(() => null))
  await team.clock.advance("4m")
  expect(await team.pending()).toMatchObject([{ summary: "No agent is running to take t1." }])
})

test("a task with no owner is raised though the only agent hangs in a person's turn", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 5m }")
  await team.lead.hook("prompt")
  await team.human.call("addTask", { title: "Parse" })
  await team.advance("5m")
  expect(await team.listed()).toMatchObject([{ summary: expect.stringContaining("t1 is unclaimed") }])
})
