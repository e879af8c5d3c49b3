import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, THREE_AGENTS, texts } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"

const LAST_WORDS = "This is the last text that it printed, which it did not send as an answer:"

onEachDatabase((dialect) => {
  /** Tess has reviewed Ralph's change, and her turn has ended. His reply wakes her. */
  async function repliedTo(text: string, rest = {}) {
    const team = await startTeam(dialect)
    const window = await openWindow(team, { name: "tess" })
    const review = await team.tess.send("ralph", "The loop is off by one.")
    await team.ralph.read()
    const { id } = await team.ralph.reply(review.id, text, { kind: "message", ...rest })
    return { team, window, id, wake: () => window.hook("prompt", { isWake: true }) }
  }

  test("the reader of a reply that asks for something is reminded once, and then its sender gets the last words", async () => {
    const { team, window, id, wake } = await repliedTo("Fixed, please look again")
    await wake()
    expect(await window.told("stop", { lastText: "It is right now." })).toContain(`not answered ${id} from ralph`)
    expect(await window.told("stop", { lastText: "As I said." })).toBe("")
    expect(texts(await team.ralph.read())).toEqual([
      `tess ended its turn without answering your reply ${id}. ${LAST_WORDS}\n> It is right now.\n> \n> As I said.`,
    ])

    await team.ira.send("tess", "The build is green.")
    await wake()
    expect(await window.told("stop")).toBe("")
    expect(await team.ralph.inbox()).toEqual([])
  })

  test.for([
    ["it was answered", ({ team, id }) => team.tess.reply(id, "It is right now.")],
    ["it was answered with no replyTo", ({ team }) => team.tess.send("ralph", "It is right now.")],
    ["it was withdrawn", ({ team, id }) => team.ralph.withdraw(id)],
    ["its sender has retired", ({ team }) => team.human.call("retire", { name: "ralph" })],
    ["its reader has asked someone else", ({ team }) => team.tess.request("ira", "Is CI up?")],
    ["its reader has handed it out", ({ team }) => team.tess.call("addTask", { title: "Look", owner: "ira" })],
    ["a person has spoken since", ({ window }) => window.hook("prompt")],
    [
      "its sender has said something else since",
      ({ team, id }) => team.ralph.reply(id, "Ira has looked.", { to: "tess" }),
    ],
    [
      "its reader has finished a task",
      async ({ team }) => {
        const { id } = await team.human.call("addTask", { title: "Review", owner: "tess" })
        await team.tess.call("finishTask", { id, result: "Good." })
      },
    ],
  ])("there is no reminder of such a reply when %s", async ([, happen]) => {
    const scene = await repliedTo("Fixed, please look again")
    await scene.wake()
    await happen(scene)
    await scene.window.hook("tool")
    expect([await scene.window.told("stop"), await scene.window.told("stop")]).toEqual(["", ""])
  })

  test("there is no reminder of a reply that asks for nothing, is quiet, or came with a person's prompt", async () => {
    for (const [text, rest, isWake] of [
      ["Fixed in a1b2c3.", {}, true],
      ["Fixed, please look again", { kind: "status_update" }, false],
      ["Fixed, please look again", {}, false],
    ] as const) {
      const { team, window } = await repliedTo(text, rest)
      expect(await window.told("prompt", { isWake })).toContain(text)
      expect(await window.told("stop")).toBe("")
      expect(await team.ralph.inbox()).toEqual([])
    }
  })

  test("an acknowledgement, or a word to someone else, is no answer", async () => {
    const { team, window, id, wake } = await repliedTo("Fixed, please look again")
    await wake()
    await team.tess.reply(id, "On it.")
    await team.tess.send("ira", "The loop is mended.")
    expect(await window.told("stop")).toContain(id)
  })

  test("such a reply isn't forgotten when other mail continues the turn, whose last words stay private", async () => {
    const { team, window, id, wake } = await repliedTo("Fixed, please look again")
    await wake()
    await team.ira.send("tess", "The password is in the vault.")
    expect(await window.told("stop")).toContain("vault")
    expect(await window.told("stop")).toContain(id)
    await window.hook("stop", { lastText: "The vault, then." })
    expect(texts(await team.ralph.read())).toEqual([`tess ended its turn without answering your reply ${id}.`])
  })

  /** Ralph has sent the correspondent Cora off, and she has read his message. */
  async function sentOff({ isWake = true } = {}) {
    const team = await startTeam(dialect, `${THREE_AGENTS}  cora: { role: correspondent }`)
    const window = await openWindow(team, { name: "cora" })
    await team.ira.send("all", "The schema has changed.", { kind: "heads_up" })
    await team.ralph.read()
    const { id } = await team.ralph.send("cora", "Look into the cache.")
    const wake = () => window.hook("prompt", { isWake })
    await wake()
    return { team, window, id, wake, cora: team.as("cora") }
  }

  test("a correspondent that prints its report is reminded once, and then its anchor gets the text", async () => {
    const { team, window, id, wake } = await sentOff()
    expect(await window.told("stop", { lastText: "The cache never expires." })).toContain("you have sent no report")
    expect(await window.told("stop")).toBe("")
    expect(texts(await team.ralph.read())).toEqual([
      `cora ended its turn without sending a report on ${id}. ${LAST_WORDS}\n> The cache never expires.`,
    ])

    await team.ralph.send("cora", "That will do.")
    await wake()
    expect(await window.told("stop")).toBe("")
  })

  test("a correspondent that has sent its report owes nothing, also after later mail", async () => {
    const { team, window, wake, cora } = await sentOff()
    await cora.send("ralph", "The cache never expires.", { kind: "ingest" })
    expect(await window.told("stop")).toBe("")
    await team.tess.send("cora", "I have used your numbers.")
    await wake()
    expect(await window.told("stop")).toBe("")
  })

  test("a correspondent owes no report while it waits for an answer, and owes it afterwards", async () => {
    const { team, window, wake, cora } = await sentOff()
    const question = await cora.request("ralph", "Which cache?")
    expect(await window.told("stop")).toBe("")
    await team.ralph.reply(question.id, "The page cache.")
    await wake()
    expect(await window.told("stop")).toContain("you have sent no report")
  })

  test("a correspondent isn't reminded in a turn that a person began", async () => {
    const { window } = await sentOff({ isWake: false })
    expect(await window.told("stop")).toBe("")
  })

  test("a lead that hands a request out costs nobody a turn, and is reminded once the tasks are done", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team, { name: "ralph" })
    const { id } = await team.human.request("ralph", "Build the shop.")
    await window.hook("prompt", { isWake: true })
    const task = await team.ralph.call("addTask", { title: "The cart", owner: "tess" })
    await team.tess.call("claimTask", { id: task.id })
    expect(await window.told("stop")).toBe("")
    await team.clock.advance("1m")
    expect([await team.human.inbox(), await team.ralph.inbox()]).toEqual([[], []])

    await team.tess.call("finishTask", { id: task.id, result: "Done." })
    expect((await window.hook("prompt", { isWake: true })).isStale).toBe(false)
    expect(await window.told("stop")).toContain(`you have not answered ${id}`)
  })

  test("a request isn't overdue while a background job will wake its reader", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team, { name: "tess" })
    const { id } = await team.ralph.request("tess", "Do the tests pass?")
    await window.hook("prompt", { isWake: true })
    expect(await window.told("stop", { hasBackgroundJob: true })).toBe("")
    await window.hook("prompt", { isAutomatic: true })
    expect(await window.told("stop")).toContain(id)
  })
})
