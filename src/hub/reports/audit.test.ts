import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("every send, refusal, delivery and answer is an event, with who did it", async () => {
    const { ralph, tess, human } = await startTeam(dialect)
    const { cursor } = await human.call("audit", {})
    await refusal(ralph.request("tses", "Ready?"))
    const { id, event } = await ralph.request("tess", "Ready?")
    await tess.read()
    const answer = await tess.reply(id, "Yes")
    expect((await human.call("audit", { after: cursor })).events).toMatchObject([
      { type: "message.refused", actor: "ralph", message: null, data: { to: ["tses"] } },
      { type: "message.sent", actor: "ralph", message: id, seq: event },
      { type: "message.delivered", actor: "tess", message: id },
      { type: "message.read", actor: "tess", message: id },
      { type: "message.sent", actor: "tess", message: answer.id },
      { type: "request.answered", actor: "tess", message: id, data: { answer: answer.id, late: false } },
    ])
  })

  test("a tag picks out the events of its messages, in any letter case", async () => {
    const { ralph, tess, human } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "Tagged", { tags: "GDPR" })
    await ralph.send("tess", "Not tagged")
    await tess.read()
    expect((await human.call("audit", { tag: "Gdpr" })).events.map(({ message }) => message)).toEqual([id, id, id])
  })

  test("following the cursor gives every event once, while more are written", async () => {
    const { ralph, human } = await startTeam(dialect)
    const sending = (async () => {
      for (let count = 0; count < 20; count++) await ralph.send("tess", "Hello")
    })()
    const seen = []
    for (let after = 0; seen.length < 24; ) {
      const { events, cursor } = await human.call("audit", { after, limit: 3, wait: true })
      seen.push(...events.map(({ seq }) => seq))
      after = cursor
    }
    await sending
    expect(seen).toEqual(Array.from({ length: 24 }, (_, index) => index + 1))
  })

  test("reading the log doesn't bring a member online", async () => {
    const { tess, member } = await startTeam(dialect)
    await tess.call("audit", {})
    expect((await member("tess")).state).toBe("offline")
  })

  test("text that was given in place of the recipient doesn't end up in the log", async () => {
    const { ralph, human } = await startTeam(dialect)
    await refusal(ralph.send("the password is hunter2", "tess"))
    const { events } = await human.call("audit", { limit: 1 })
    expect(events).toMatchObject([{ type: "message.refused" }])
    expect(JSON.stringify(events)).not.toContain("hunter2")
  })
})
