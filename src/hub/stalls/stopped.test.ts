import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { hostedTeam } from "../../../test/support/hosted.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { eventsOf } from "../../../test/support/windows.js"

const REMINDER = /t1 is still active, and your plain text reaches no teammate/

onEachDatabase((dialect) => {
  test("an agent that stops with an active task is reminded once, and then its decider gets its last words", async () => {
    const { atWork, stallOf, mailFor, listed, advance } = await startStallTeam(dialect)
    const ada = await atWork("ada")
    expect(await ada.told("stop", { lastText: "Which database shall I use?" })).toMatch(REMINDER)
    expect(await stallOf("ada")).toBeNull()

    await ada.hook("tool")
    expect(await ada.told("stop", { lastText: "I asked above." })).toBe("")
    expect(await stallOf("ada")).toMatchObject({ cause: "stopped", until: null, command: "earshot peek ada" })
    await advance("2s")
    expect(await mailFor("lena")).toEqual([
      expect.stringMatching(
        /^ada has stopped with t1 unfinished\. .*\n> Which database shall I use\?\n> \n> I asked above\.\n/,
      ),
    ])
    expect(await listed()).toEqual([])
  })
})

test("long last words are cut at their start, so that the question at their end is seen", async () => {
  const { atWork, stallOf, mailFor, advance } = await startStallTeam("sqlite")
  await (await atWork("ada")).stop(`${"I did this and that. ".repeat(1000)}Shall I push?`)
  await advance("2s")
  for (const text of [(await stallOf("ada")).detail, ...(await mailFor("lena"))]) {
    expect(text).toMatch(/Its last words:.{1,3}….*Shall I push\?/s)
    expect(text.length).toBeLessThan(2200)
  }
})

test("an agent that heeds the reminder costs nobody else anything", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.hook("stop")
  await ada.as.call("finishTask", { id: "t1", result: "It works." })
  expect(await ada.told("stop")).toBe("")
  await team.advance("1h")
  expect(await eventsOf(team, "stall.began")).toEqual([])
})

test.for([
  ["has asked a teammate", (_, ada) => ada.as.request("human", "Which database?")],
  ["has handed out a part of its task", (_, ada) => ada.as.call("addTask", { title: "Part", owner: "human" })],
  ["is paused", (team) => team.human.call("pause", { name: "ada" })],
  ["has blocked its task", (team, ada) => ada.as.call("blockTask", { id: "t1", why: "No key" }).then(team.lead.wake)],
])("an agent that %s is neither reminded nor stalled", async ([, before]) => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await before(team, ada)
  expect(await ada.told("stop")).toBe("")
  await team.advance("9m")
  expect(await team.stallOf("ada")).toBeNull()
})

test("a task that a worker leaves for later, or that comes after its own, is nothing that it waits for", async () => {
  const ada = await (await startStallTeam("sqlite")).atWork("ada")
  await ada.as.call("addTask", { title: "Some day" })
  await ada.as.call("addTask", { title: "Review", owner: "bob", reviews: "t1" })
  expect(await ada.told("stop")).toMatch(REMINDER)
})

test("a background job is no stall, until it has run for timing.silent", async () => {
  const { atWork, stallOf, advance } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  expect(await ada.told("stop", { hasBackgroundJob: true })).toBe("")
  await advance("599s")
  expect(await stallOf("ada")).toBeNull()
  await advance("1s")
  expect(await stallOf("ada")).toMatchObject({ cause: "silent", detail: expect.stringContaining("background job") })
})

test.for([
  ["began", "stop"],
  ["interrupted", "halt"],
])("after a turn that a person %s, nothing happens until they have been silent for timing.nudge", async ([, event]) => {
  const { atWork, stallOf, mailFor, advance } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  for (const _word of [1, 2]) {
    await ada.hook("prompt")
    expect(await ada.told(event)).toBe("")
    await advance("119s")
    expect([await stallOf("ada"), await mailFor("lena"), await mailFor("ada")]).toEqual([null, [], []])
  }
  await advance("1s")
  expect(await mailFor("lena")).toEqual([expect.stringContaining("ada has stopped")])
})

test.for([
  ["opened again", (team, ada) => ada.hook("end", { wasQuit: true }).then(() => team.open("ada"))],
  ["cleared", (_, ada) => ada.hook("start", { nativeId: "next", followsClear: true })],
])("a window that a person has %s is left to them for timing.nudge", async ([, act]) => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await ada.stop()
  await team.advance("1s")
  await act(team, ada)
  await team.advance("119s")
  expect([await team.stallOf("ada"), await team.mailFor("lena")]).toEqual([null, []])
  await team.advance("1s")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "stopped" })
})

test("an agent that was started for a message is reminded, though its prompt is no wake", async () => {
  const { open, lead } = await startStallTeam("sqlite")
  const ada = await open("ada")
  const { id } = await lead.as.send("ada", "Take t1.")
  await ada.hook("prompt", { first: { id, isIncluded: true } })
  await ada.as.call("claimTask", { id: (await lead.as.call("addTask", { title: "Parse" })).id })
  expect(await ada.told("stop")).toMatch(REMINDER)
})

test("when a wait ends without waking the agent, it is reminded by mail, once", async () => {
  const { atWork, mailFor, advance } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  const { id } = await ada.as.request("human", "May I go on?")
  await ada.hook("stop")
  await ada.as.withdraw(id)
  await advance("1s")
  expect(await ada.wake()).toMatch(REMINDER)
  expect(await ada.told("stop")).toBe("")
  await advance("2s")
  expect([await mailFor("ada"), await mailFor("lena")]).toEqual([[], [expect.stringContaining("ada has stopped")]])
})

test("the asker of a request that is only answered in print is told once, and the humans if that is the end of it", async () => {
  const { open, lead, stallOf, mailFor, listed, advance } = await startStallTeam("sqlite")
  const ada = await open("ada")
  await lead.as.request("ada", "Is it merged?")
  await ada.wake()
  await ada.stop("Yes, it is.")
  await advance("2s")
  expect(await stallOf("ada")).toMatchObject({ cause: "stopped" })
  expect(await mailFor("lena")).toEqual([expect.stringContaining("without answering your request")])
  await lead.wake()
  await lead.stop()
  await advance("2m")
  expect(await listed()).toMatchObject([{ from: "ada" }])
})

test("work for a window that can't be woken is reported after timing.nudge", async () => {
  const { open, lead, mailFor, advance } = await startStallTeam("sqlite")
  await open("ada", { client: "gemini" })
  await lead.as.request("ada", "Is it merged?")
  await advance("119s")
  expect(await mailFor("lena")).toEqual([])
  await advance("1s")
  expect(await mailFor("lena")).toEqual([expect.stringContaining("can't be woken, since Gemini CLI")])
})

test("a program that waits for mail with an active task gets no reminder, and is reported after timing.nudge", async () => {
  const team = await startStallTeam("sqlite")
  const bob = team.as("bob")
  await bob.call("claimTask", { id: (await team.lead.as.call("addTask", { title: "Parse" })).id })
  const waiting = await team.begin(bob.read({ wait: "1h" }))
  await team.advance("2m")
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining("bob waits for mail with t1 unfinished")])
  expect(await waiting.isBlocked()).toBe(true)
})

test("a hosted agent that no hub will run is reported", async () => {
  const team = await hostedTeam("sqlite", { members: { bot: { wake: false, run: { command: "cat" } } } })
  await team.human.call("addTask", { title: "Parse", owner: "bot" })
  await team.clock.advance("2m")
  expect(await team.pending()).toMatchObject([{ kind: "stall", summary: expect.stringContaining("wake is off") }])
})

test("an agent with a background job is not silent while a late answer is waking it", async () => {
  const team = await startStallTeam("sqlite", "timing: { silent: 1m }")
  const ada = await team.atWork("ada")
  const { id } = await ada.as.request("human", "Which port?")
  await ada.hook("stop", { hasBackgroundJob: true })
  await team.advance("2m")
  await team.human.reply(id, "Take 8080.")
  await team.advance("3s")
  expect(await eventsOf(team, "stall.began")).toEqual([])
})

test("a clock that was set back delays no stall", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  await team.advance("1s")
  team.clock.setBack("3h")
  await ada.stop()
  await team.advance("2s")
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining("ada has stopped")])
})

test("a request that an interrupted turn has put back is reported once the person has left", async () => {
  const team = await startStallTeam("sqlite", "timing: { nudge: 2s }")
  // Gemini CLI forgets such a turn. It counts as wakeable in tmux, though no server has this socket.
  const env = { TMUX: `${temporaryFolder()}/socket,0,0`, TMUX_PANE: "%0" }
  const ada = await team.open("ada", { client: "gemini", env })
  await ada.hook("prompt")
  const { id } = await team.lead.as.request("ada", "Is it merged?")
  await ada.hook("tool")
  await ada.hook("halt")
  await team.advance("2s")
  expect(await team.mailFor("lena")).toEqual([expect.stringContaining(`ada has stopped with request ${id}`)])
})
