import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a member's unread mail is all that it hasn't confirmed", async () => {
    const { ralph, tess, member } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "One")
    await ralph.send("tess", "Two", { kind: "ingest" })
    await tess.take()
    expect((await member("tess")).unread).toBe(2)
    await tess.call("ack", { ids: id })
    expect((await member("tess")).unread).toBe(1)
  })

  test("the human's list has escalations first, then the more urgent, then the older", async () => {
    const { ralph, tess, pending } = await startTeam(dialect)
    await ralph.request("human", "older")
    await tess.request("human", "newer")
    await ralph.request("human", "urgent", { priority: "urgent" })
    await tess.send("human", "escalation", { kind: "escalation" })
    await ralph.send("human", "needs no answer")
    await ralph.request("tess", "not for a human")
    expect((await pending()).map(({ summary }) => summary)).toEqual(["escalation", "urgent", "older", "newer"])
  })

  test("a summary is one harmless line, also of a message with no text", async () => {
    const { ralph, pending } = await startTeam(dialect)
    await ralph.request("human", `Two\nlines \x1b[2J${"x".repeat(500)}`)
    await ralph.request("human", undefined, { data: { go: true } })
    const [long, bare] = await pending()
    expect(long.summary).toMatch(/^Two lines \\u001b\[2Jx{100,199}…$/)
    expect(bare.summary).toBe('Data: {"go":true}')
  })
})
