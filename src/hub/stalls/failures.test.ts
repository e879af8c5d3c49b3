import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { eventsOf, quotedIn } from "../../../test/support/windows.js"
import { HOUR, MINUTE } from "../../core/duration.js"

const GO_ON = "Your last turn was cut short by an API error. Go on with t1."

onEachDatabase((dialect) => {
  test("after an API error the agent is woken again with the mail of the turn that died, and nobody is told", async () => {
    const team = await startStallTeam(dialect)
    const ada = await team.atWork("ada")
    const { id } = await team.as("bob").send("ada", "Mind the index.")
    await ada.hook("tool")
    await ada.fail()
    expect(await team.stallOf("ada")).toMatchObject({ cause: "api_error", until: "2030-01-07T09:00:02.000Z" })
    expect(await team.human.states(id)).toEqual({ ada: "queued" })

    const wakes = await team.wakesOf("ada")
    await team.advance("1999ms")
    expect(await team.wakesOf("ada")).toBe(wakes)
    await team.advance("1ms")
    expect(await team.wakesOf("ada")).toBe(wakes + 1)
    const told = await ada.wake()
    expect(quotedIn(told)).toEqual(expect.arrayContaining(["Mind the index.", GO_ON]))
    expect(told).toContain("attempt 2")

    // Only the model's answer shows that the error is over.
    expect(await team.stallOf("ada")).toMatchObject({ cause: "api_error", until: null })
    await ada.hook("tool")
    expect([await team.stallOf("ada"), await team.mailFor("lena")]).toEqual([null, []])
    expect(await team.human.call("verify", {})).toMatchObject({ ok: true })
  })

  test("mail that is brought again keeps its sender's order, and answered mail stays answered", async () => {
    const { open, as, human } = await startStallTeam(dialect)
    const [ada, bob] = [await open("ada"), as("bob")]
    await bob.send("ada", "Deploy.")
    const { id } = await bob.request("ada", "Are you there?")
    await ada.wake()
    await ada.as.reply(id, "I am at the desk.")
    await bob.send("ada", "Don't deploy.", { priority: "urgent" })
    await ada.fail()
    expect((await ada.as.inbox()).map(({ text }) => text)).toEqual(["Deploy.", "Don't deploy."])
    expect(await human.states(id)).toEqual({ ada: "answered" })
  })
})

test("after three more tries the decider is told, and its message gets the agent another try", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  for (const delay of ["2s", "10s", "1m"]) {
    await ada.fail()
    await team.advance(delay)
    expect(quotedIn(await ada.wake()).filter((line) => line === GO_ON)).toHaveLength(1)
  }
  expect(await team.mailFor("lena")).toEqual([])
  await ada.fail("server_error", { errorText: "500 from upstream" })
  await team.advance("1m")
  expect(await team.mailFor("lena")).toEqual([
    expect.stringMatching(/lost 4 turns in a row.*\n> 500 from upstream\n.*peek ada$/),
  ])
  expect(await ada.hook("prompt", { isWake: true })).toMatchObject({ isStale: true })

  await team.lead.as.send("ada", "Try once more.")
  await ada.wake()
  await ada.fail()
  await team.advance("10s")
  expect(await eventsOf(team, "stall.began")).toHaveLength(1)
  expect(await team.mailFor("lena")).toHaveLength(1)
})

test("a sign-in error goes straight to the human, is not tried again, and resume tries at once", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.fail("authentication_failed", { errorKind: "account" })
  await team.advance("2s")
  expect(await team.listed()).toMatchObject([{ from: "ada", summary: expect.stringContaining("sign-in or billing") }])
  await team.advance("1h")
  expect([await team.mailFor("lena"), (await team.mailFor("ada")).includes(GO_ON)]).toEqual([[], false])

  await team.human.call("resume", { name: "ada" })
  expect(await ada.wake()).toContain(GO_ON)
  await ada.hook("tool")
  expect([await team.listed(), await team.mailFor("human")]).toEqual([[], []])
})

test("a rate limit holds every wake until its reset, and a short one troubles nobody", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.fail("rate_limit", { resetsAt: team.clock.now() + 5 * MINUTE })
  const wakes = await team.wakesOf("ada")
  await team.as("bob").send("ada", "Are you back?")
  await team.advance("299s")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "rate_limit", until: "2030-01-07T09:05:00.000Z" })
  expect(await team.wakesOf("ada")).toBe(wakes)
  await team.advance("1s")
  expect([await team.wakesOf("ada"), await team.mailFor("lena")]).toEqual([wakes + 1, []])
})

test("the decider hears of a long rate limit at once, and the humans are not asked about a wait for the clock", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.fail("rate_limit", { resetsAt: team.clock.now() + 3 * HOUR })
  await team.advance("2s")
  expect(await team.lead.wake()).toMatch(/ada is at its rate limit, with t1 unfinished\. The next try is in 3 h/)
  await team.lead.stop()
  await team.restart({ downFor: "1h" })
  await team.advance("2h")
  expect(await team.listed()).toEqual([])
  expect(await ada.wake()).toContain("cut short by a rate limit")
})

test("a rate limit with no known end is tried for ever, and reported once the wait is long", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  for (const delay of ["2s", "10s", "1m", "5m"]) {
    await ada.fail("rate_limit")
    await team.advance(delay)
    await ada.wake()
  }
  expect(await team.mailFor("lena")).toEqual([])
  await ada.fail("rate_limit")
  await team.advance("15m")
  expect(await team.mailFor("lena")).toHaveLength(1)
  expect(await ada.wake()).toContain("cut short by a rate limit")
})

test("a client that tries again by itself is shown as stalled, and is not woken", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.hook("retrying", { error: "rate_limit", resetsAt: team.clock.now() + MINUTE })
  expect(await team.stallOf("ada")).toMatchObject({ cause: "rate_limit", until: "2030-01-07T09:01:00.000Z" })
  await team.advance("61s")
  await ada.hook("tool")
  expect([await team.stallOf("ada"), await team.mailFor("ada"), await team.mailFor("lena")]).toEqual([null, [], []])
})

test("the mail that woke an agent is work enough, but a person's own failed prompt is left to them", async () => {
  const team = await startStallTeam("sqlite")
  const [ada, bob] = [await team.open("ada"), await team.open("bob")]
  await team.lead.as.send("ada", "The schema has changed.")
  await Promise.all([ada.wake(), bob.hook("prompt")])
  await Promise.all([ada.fail(), bob.fail()])
  await team.advance("2s")
  expect(await ada.wake()).toContain("The schema has changed.")
  expect([await team.stallOf("bob"), await team.mailFor("bob")]).toEqual([null, []])
})

test("one outage that hits three workers at different times is one notice", async () => {
  const team = await startStallTeam("sqlite")
  const workers = [await team.atWork("ada"), await team.atWork("bob"), await team.atWork("cy")]
  for (let second = 0; second < 120; second += 4) {
    for (const [index, worker] of workers.entries()) {
      const isInTurn = second === index * 8 || (second > index * 8 && (await worker.wake()))
      if (isInTurn) await worker.fail()
    }
    await team.advance("4s")
  }
  const members = await Promise.all(["ada", "bob", "cy"].map(team.stallOf))
  expect(members).toMatchObject(Array(3).fill({ detail: expect.stringContaining("4 turns in a row") }))
  expect(await team.mailFor("lena")).toEqual([expect.stringMatching(/^ada .*\nbob .*\ncy /)])
})

test("a try that hangs is reported as silent", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 1m }")
  const ada = await team.atWork("ada")
  await ada.fail()
  await team.advance("2s")
  await ada.wake()
  await team.advance("1m")
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining("ada has shown no sign of life")])
})

test("a client that waits for the reset by itself is not silent until that has passed", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 1m }")
  const ada = await team.atWork("ada")
  await ada.hook("retrying", { error: "rate_limit", resetsAt: team.clock.now() + 3 * MINUTE })
  await team.advance("239s")
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining("ada is at its rate limit")])
  await team.advance("1s")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "silent" })
})

test("an outage that shows now as a rate limit and now as an API error is told once", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 1m }")
  const ada = await team.atWork("ada")
  for (const _try of [1, 2, 3]) {
    await ada.hook("retrying", { error: "server_error" })
    await ada.fail("rate_limit", { resetsAt: team.clock.now() + MINUTE })
    await team.advance("1m")
    await ada.wake()
  }
  expect(await eventsOf(team, "stall.reported")).toHaveLength(1)
  await ada.hook("tool")
  expect(await team.mailFor("lena")).toEqual([])
})

test("mail that waited for the next try wakes the next window, if this one ends before that", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.open("ada")
  await team.lead.as.request("ada", "Is it merged?")
  await ada.wake()
  await ada.fail("authentication_failed", { errorKind: "account" })
  await ada.hook("end", { wasQuit: true })
  expect(await (await team.open("ada")).wake()).toContain("Is it merged?")
})

test("a gateway that dies in a turn and doesn't come back for its next try is reported", async () => {
  const team = await startStallTeam("sqlite")
  await team.lead.as.call("addTask", { title: "Parse", owner: "bob" })
  await team.as("bob").call("beginTurn", { id: "first-turn-of-bob" })
  await team.as("bob").call("claimTask", { id: "t1" })
  await team.advance("4m")
  expect(await team.mailFor("lena")).toEqual([expect.stringMatching(/^bob has lost a turn .*next try hasn't begun/)])
})

test("a try whose first call is a long wait has succeeded", async () => {
  const team = await startStallTeam("sqlite")
  const [ada] = [await team.atWork("ada"), await team.atWork("bob")]
  await ada.fail()
  await team.advance("2s")
  await ada.wake()
  await team.begin(ada.as.call("awaitTasks", { ids: "t2", wait: true }).catch(() => null))
  await team.advance("1m")
  expect([await team.stallOf("ada"), await team.mailFor("lena")]).toEqual([null, []])
})

test("an old error doesn't hide that a person's turn hangs while mail waits", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 1m }")
  const ada = await team.open("ada")
  await ada.hook("prompt").then(() => ada.fail())
  await ada.hook("prompt")
  await team.human.send("ada", "Are you there?")
  await team.human.call("addTask", { title: "Parse" })
  await team.advance("1m")
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining("ada has lost a turn")])
})
