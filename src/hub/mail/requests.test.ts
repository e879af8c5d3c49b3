import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, refusal, startTeam, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a reply from the one who was asked answers a request, and nothing times out afterwards", async () => {
    const { ralph, tess, clock, pending } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await tess.reply(id, "Yes")
    await clock.advance("1h")
    expect(await ralph.requestState(id)).toBe("answered")
    expect(await ralph.read()).toMatchObject([{ kind: "response", replyTo: id, thread: id }])
    expect(await pending()).toEqual([])
  })

  test("an answer of a quiet kind wakes the asker, and nobody else", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    expect(modes(await tess.reply(id, "Yes", { kind: "heads_up", to: "ralph,ira" }))).toEqual({
      ralph: "wake",
      ira: "quiet",
    })
  })

  test.for([
    ["status_update", "quiet"],
    ["ingest", "passive"],
  ])("a reply of the kind %s leaves a request open, and stays %s", async ([kind, mode]) => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    const receipt = await tess.reply(id, "Working on it", { kind })
    expect(modes(receipt)).toEqual({ ralph: mode })
    expect(receipt.notes).toContainEqual(expect.stringContaining("stays open"))
    expect(await ralph.requestState(id)).toBe("open")
  })

  test("a reply from a bystander, from the asker, or to somebody other than the asker is no answer", async () => {
    const { ralph, tess, human } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await human.reply(id, "I hope so")
    await ralph.reply(id, "Well?")
    await tess.reply(id, "Do you know?", { to: "ira" })
    expect(await ralph.requestState(id)).toBe("open")
  })

  test("the first answer closes a request to several, which then wakes the others no more", async () => {
    const { ralph, tess, ira, begin } = await startTeam(dialect)
    const { id } = await ralph.request("tess,ira", "Who can?")
    await tess.reply(id, "I can")
    expect(await ralph.requestState(id)).toBe("answered")
    expect(await (await begin(ira.take({ wait: true }))).isBlocked()).toBe(true)
    expect((await ira.reply(id, "So can I")).notes).toContain(`${id} had been answered already, by tess.`)
    expect(texts(await ralph.read())).toEqual(["I can", "So can I"])
  })

  test("a request to several stays open until every one of them has rejected it", async () => {
    const { ralph, tess, ira } = await startTeam(dialect)
    const { id } = await ralph.request("tess,ira", "Who can?")
    for (const text of ["Not me", "Really not"]) await tess.reply(id, text, { kind: "rejection" })
    expect(await ralph.requestState(id)).toBe("open")
    expect(await ralph.states(id)).toEqual({ tess: "answered", ira: "queued" })
    await ira.reply(id, "Nor me", { kind: "rejection" })
    expect(await ralph.requestState(id)).toBe("answered")
  })

  test("a timeout notice says who didn't answer, and whether they had read the request", async () => {
    const { ralph, tess, ira, clock } = await startTeam(dialect)
    const { id } = await ralph.request("tess,ira,human", "Who can?")
    await tess.reply(id, "Not me", { kind: "rejection" })
    await ira.read()
    await clock.advance("30m")
    const { text } = (await ralph.read()).find(({ from }) => from === "earshot")
    expect(text).toContain("human hasn't been handed it yet and ira read it but hasn't answered")
    expect(text).not.toContain("tess")
  })

  test("a late answer arrives, and clears the escalation", async () => {
    const { ralph, tess, human, clock, pending } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await clock.advance("30m")
    expect(await pending()).toHaveLength(1)
    await ralph.read()
    expect(modes(await tess.reply(id, "Sorry, yes"))).toEqual({ ralph: "wake" })
    expect(texts(await ralph.read())).toEqual(["Sorry, yes"])
    expect([await ralph.requestState(id), await pending(), await human.inbox()]).toEqual(["answered", [], []])
  })

  test("the human's reply to the hub's escalation goes to the asker, and clears the list", async () => {
    const { ralph, human, clock, pending } = await startTeam(dialect)
    await ralph.request("tess", "Ready?")
    await clock.advance("30m")
    expect(modes(await human.reply((await pending())[0].id, "Go on without her"))).toEqual({ ralph: "wake" })
    expect(await pending()).toEqual([])
  })

  test("the human's choice, by number or by name, comes back as the answer", async () => {
    const { ralph, human } = await startTeam(dialect)
    const offer = { kind: "escalation", options: ["Ship", "Wait"], recommend: "2" }
    for (const written of ["2", " wait "]) {
      const { id } = await ralph.send("human", "Release?", offer)
      expect(await human.read()).toMatchObject([{ options: ["Ship", "Wait"], recommend: "Wait" }])
      await human.reply(id, written)
      expect(await ralph.call("answer", { id })).toMatchObject({ from: "human", text: "Wait", choice: "Wait" })
    }
  })

  test("an option that wasn't offered can be neither recommended nor chosen, but a free answer is accepted", async () => {
    const { ralph, human } = await startTeam(dialect)
    const offer = { kind: "escalation", options: ["Ship", "Wait"] }
    expect((await refusal(ralph.send("human", "?", { ...offer, recommend: "Panic" }))).message).toContain(
      "not one of the options",
    )
    const { id } = await ralph.send("human", "Release?", offer)
    expect((await refusal(human.reply(id, "3"))).message).toContain("no option 3")
    await human.reply(id, "Ship on Monday")
    expect(await ralph.call("answer", { id })).not.toHaveProperty("choice")
  })

  test("a request times out at once when the last one who could answer retires", async () => {
    const { ralph, human, pending } = await startTeam(dialect)
    const { id } = await ralph.request("tess,ira", "Who can?")
    await human.call("retire", { name: "tess" })
    expect(await ralph.requestState(id)).toBe("open")
    await human.call("retire", { name: "ira" })
    expect(await ralph.requestState(id)).toBe("timed_out")
    expect(await pending()).toHaveLength(1)
  })

  test("a request is withdrawn when its asker retires", async () => {
    const { ralph, tess, human } = await startTeam(dialect)
    const { id } = await ralph.request("tess", "Ready?")
    await human.call("retire", { name: "ralph" })
    expect([await human.requestState(id), await tess.inbox()]).toEqual(["withdrawn", []])
  })
})
