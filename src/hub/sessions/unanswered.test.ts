import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, texts } from "../../../test/support/team.js"
import { advanceClock, eventsOf, openWindow } from "../../../test/support/windows.js"

onEachDatabase((dialect) => {
  /** Ralph has asked Tess, who is idle. */
  async function asked() {
    const team = await startTeam(dialect)
    const window = await openWindow(team, { name: "tess" })
    const { id } = await team.ralph.request("tess", "Do the tests pass?")
    const wake = () => window.hook("prompt", { isWake: true })
    async function stopTwice(first = "They pass.", second = "I said so.") {
      await window.hook("stop", { lastText: first })
      await window.hook("stop", { lastText: second })
      return texts(await team.ralph.read())
    }
    const bareNotice = `tess ended its turn without answering your request ${id}, which stays open.`
    return { team, window, id, wake, stopTwice, bareNotice }
  }

  test("an agent that stops without answering is reminded once, and then its asker is told once", async () => {
    const { team, window, id, wake, bareNotice } = await asked()
    await wake()
    expect(await window.told("stop")).toContain(`you have not answered ${id} from ralph`)
    expect(await team.ralph.inbox()).toEqual([])

    expect(await window.told("stop")).toBe("")
    expect(await team.ralph.read()).toMatchObject([{ from: "earshot", text: bareNotice }])
    expect(await team.ralph.requestState(id)).toBe("open")

    await team.restart()
    await window.hook("prompt")
    expect(await window.told("stop")).toBe("")
    expect(await team.ralph.inbox()).toEqual([])
    expect(await eventsOf(team, "request.overlooked")).toHaveLength(1)
  })

  test("an answer after the reminder is all that the asker gets", async () => {
    const { team, window, id, wake } = await asked()
    await wake()
    await window.hook("stop", { lastText: "They pass." })
    await team.tess.reply(id, "All green.")
    expect(await window.told("stop")).toBe("")
    expect(texts(await team.ralph.read())).toEqual(["All green."])
  })

  test("the asker gets the last text, marked as such, when its request alone started the turn", async () => {
    const { wake, stopTwice, bareNotice } = await asked()
    await wake()
    expect(await stopTwice("They pass.\nAll 12.")).toEqual([
      `${bareNotice} This is the last text that it printed, which it did not send as an answer:\n> They pass.\n> All 12.\n> \n> I said so.`,
    ])
  })

  test("a very long last text is cut", async () => {
    const { wake, stopTwice } = await asked()
    await wake()
    const [notice] = await stopTwice("x".repeat(50_000))
    expect(notice).toMatch(/> x{4000}…$/)
  })

  test.for([
    ["the human's prompt started the turn", ({ window }) => window.hook("prompt")],
    [
      "the human spoke during the turn",
      async ({ window, wake }) => {
        await wake()
        await window.hook("prompt")
      },
    ],
    [
      "someone else's mail came with the request",
      async ({ team, wake }) => {
        await team.ira.send("tess", "The password is in the vault.", { kind: "heads_up" })
        await wake()
      },
    ],
    [
      "someone else's mail came during the turn",
      async ({ team, window, wake }) => {
        await wake()
        await team.ira.send("tess", "And the deploy?")
        await window.hook("tool")
      },
    ],
    [
      "the wake landed in a turn that was running",
      async ({ window, wake }) => {
        await window.hook("dialog")
        await window.hook("dialogClosed")
        await wake()
      },
    ],
    [
      "the asker is a guest",
      async ({ team, wake }) => {
        await team.tokenFor("ralph")
        await wake()
      },
    ],
  ])("the last text is withheld when %s", async ([, begin]) => {
    const scene = await asked()
    await begin(scene)
    expect(await scene.stopTwice()).toEqual([scene.bareNotice])
  })

  test("two requests share one reminder, and neither asker gets the last text", async () => {
    const { team, window, id, wake, bareNotice } = await asked()
    const other = await team.ira.request("tess", "May I deploy?")
    await wake()
    expect(await window.told("stop", { lastText: "Yes." })).toContain(`${id} from ralph and ${other.id} from ira`)
    await window.hook("stop", { lastText: "Yes." })
    expect(texts(await team.ralph.read())).toEqual([bareNotice])
    expect(texts(await team.ira.read())).toEqual([bareNotice.replace(id, other.id)])
  })

  test.for([
    ["it was withdrawn", ({ team, id }) => team.ralph.withdraw(id)],
    ["its deadline has passed", ({ team }) => advanceClock(team, "31m")],
    ["the agent is paused", ({ team }) => team.human.call("pause", { name: "tess" })],
    ["the agent has asked someone else in turn", ({ team }) => team.tess.request("ira", "Is CI up?")],
  ])("there is no reminder of a request when %s", async ([, happen]) => {
    const scene = await asked()
    await scene.wake()
    await happen(scene)
    await scene.window.hook("tool")
    expect([await scene.window.told("stop"), await scene.window.told("stop")]).toEqual(["", ""])
    expect(await eventsOf(scene.team, "request.overlooked")).toEqual([])
  })

  test("the reminder is due again once the agent's own question has been answered", async () => {
    const { team, window, id, wake } = await asked()
    await wake()
    const own = await team.tess.request("ira", "Is CI up?")
    await window.hook("stop")
    await team.ira.reply(own.id, "It is.")
    await wake()
    expect(await window.told("stop")).toContain(id)
  })

  test("nobody is reminded of a request to several members once one has answered", async () => {
    const team = await startTeam(dialect)
    const window = await openWindow(team, { name: "tess" })
    const { id } = await team.ralph.request(["tess", "ira"], "Who has the lock?")
    await window.hook("prompt")
    await team.ira.reply(id, "I do.")
    expect(await window.told("stop")).toBe("")
  })

  test("an interrupted turn is not continued, and its asker is not told", async () => {
    const { team, window, wake } = await asked()
    await wake()
    expect(await window.told("halt")).toBe("")
    expect(await team.ralph.inbox()).toEqual([])
  })

  test("when the client would ignore a reminder, the asker is told at once", async () => {
    const { team, window, wake, bareNotice } = await asked()
    await wake()
    for (let round = 0; round < 7; round++) {
      await team.ira.send("tess", "More.")
      await window.hook("stop")
    }
    expect(await window.told("stop", { lastText: "Enough." })).toBe("")
    expect(texts(await team.ralph.read())).toEqual([bareNotice])
  })

  test("an asker that is blocked waiting for the answer learns at once that none is coming", async () => {
    const { team, window, id, wake } = await asked()
    const waiting = await team.begin(team.ralph.call("answer", { id, wait: true }))
    await wake()
    await window.hook("stop")
    await window.hook("stop")
    expect(await waiting.isBlocked()).toBe(false)
    expect(await team.ralph.requestState(id)).toBe("open")
  })
})
