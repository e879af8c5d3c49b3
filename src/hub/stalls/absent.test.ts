import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"
import { eventsOf } from "../../../test/support/windows.js"

test("a window that is killed with work is reported within seconds, and its turn's mail waits for the next one", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.kill()
  await team.advance("6s")
  expect(await team.mailFor("lena")).toEqual([expect.stringMatching(/^ada has ended with t1 .*earshot restart ada$/s)])

  const again = await team.open("ada")
  expect([await team.stallOf("ada"), await team.mailFor("lena")]).toEqual([null, []])
  expect(await again.wake()).toMatch(/attempt 2.*Work for ada/s)
})

test("a window that is quit with no work is no stall, until it is given some", async () => {
  const team = await startStallTeam("sqlite")
  await (await team.open("ada")).hook("end", { wasQuit: true })
  await team.advance("1h")
  expect(await team.stallOf("ada")).toBeNull()
  const { id } = await team.lead.as.request("ada", "Is it merged?")
  await team.advance("2s")
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining(`ada was quit with request ${id} unfinished`)])
})

test("a program that hangs up with an active task has ended, unless it comes straight back", async () => {
  const team = await startStallTeam("sqlite")
  const bob = team.as("bob")
  await bob.call("claimTask", { id: (await team.lead.as.call("addTask", { title: "Parse" })).id })
  async function hangUp() {
    const connection = new AbortController()
    const waiting = await team.begin(bob.call("take", { wait: true }, { signal: connection.signal }).catch(() => {}))
    connection.abort()
    await waiting.isBlocked()
  }
  await hangUp()
  await team.advance("4s")
  await hangUp()
  await team.advance("4s")
  expect(await team.stallOf("bob")).toBeNull()
  await team.advance("1s")
  expect(await team.stallOf("bob")).toMatchObject({ cause: "ended" })
})

test("an agent with no sign of life for timing.silent is reported once, and its next sign takes that back", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 1m }")
  const ada = await team.atWork("ada")
  await team.advance("59s")
  await ada.hook("tool")
  await team.advance("59s")
  expect(await team.stallOf("ada")).toBeNull()
  await team.advance("31s")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "silent", since: "2030-01-07T09:00:59.000Z" })
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining("ada has shown no sign of life")])
  await ada.hook("tool")
  expect([await team.stallOf("ada"), await team.mailFor("lena")]).toEqual([null, []])
})

test("even a call that only reads ends a program's silence, and the next silence is noticed too", async () => {
  const team = await startStallTeam("sqlite")
  const bob = team.as("bob")
  await bob.call("claimTask", { id: (await team.lead.as.call("addTask", { title: "Parse" })).id })
  for (const _round of [1, 2]) {
    await team.advance("10m")
    expect(await team.stallOf("bob")).toMatchObject({ cause: "silent" })
    await team.begin(bob.inbox())
    expect(await team.stallOf("bob")).toBeNull()
  }
})

test.for([
  ["no hub ran", (team) => team.restart({ downFor: "8h" })],
  ["the machine slept", (team) => team.clock.sleep("8h")],
])("the time in which %s is no silence", async ([, beAway]) => {
  const team = await startStallTeam("sqlite")
  await team.atWork("ada")
  await team.advance("1s")
  await beAway(team)
  await team.advance("599s")
  expect(await eventsOf(team, "stall.began")).toEqual([])
  await team.advance("1s")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "silent" })
})

test("a dialog is a stall at once, and is for the human alone, however long it stays open", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.hook("dialog", { dialog: { kind: "permission", tool: "Bash", text: "rm -rf build" } })
  const stall = { cause: "dialog", detail: 'asks for permission to use Bash: "rm -rf build"' }
  expect(await team.stallOf("ada")).toMatchObject(stall)
  await team.advance("1h")
  expect([await team.mailFor("lena"), await team.pending()]).toMatchObject([[], [{ kind: "permission" }]])
  await ada.hook("tool")
  expect(await team.stallOf("ada")).toBeNull()
})

test("a killed window joins no notice until its session is closed, since it may be started again", async () => {
  const team = await startStallTeam("sqlite")
  const [ada, bob] = [await team.atWork("ada"), await team.atWork("bob")]
  // The monitor polls every two seconds, and the notice is due between two polls.
  await team.advance("1s")
  await ada.stop()
  await team.advance("1500ms")
  await bob.kill()
  await team.advance("500ms")
  expect(await team.stallOf("bob")).toMatchObject({ cause: "ended" })
  expect(await team.mailFor("lena")).toEqual([expect.not.stringContaining("bob")])
  await team.advance("3s")
  expect(await team.mailFor("lena")).toContainEqual(expect.stringContaining("bob has ended"))
})
