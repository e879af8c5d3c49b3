import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, THREE_AGENTS, texts } from "../../../test/support/team.js"

const MIB = 1024 * 1024
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels)

onEachDatabase((dialect) => {
  test("text and data may fill 1 MiB together, counted in bytes, until the settings raise it", async () => {
    const { ralph, tess, editSettings } = await startTeam(dialect)
    const full = "é".repeat(MIB / 2)
    await ralph.send("tess", full)
    expect(await refusal(ralph.send("tess", full, { data: 1 }))).toMatchObject({
      code: "too_large",
      message: expect.stringContaining("1,048,576 bytes"),
      hint: expect.stringContaining("limits.size"),
    })
    editSettings(`${THREE_AGENTS}limits: { size: ${2 * MIB} }`)
    await ralph.send("tess", full, { data: 1 })
    expect(texts(await tess.read()).map((text) => text === full)).toEqual([true, true])
  })

  test("data may nest 64 levels, and no depth breaks the hub", async () => {
    const { ralph } = await startTeam(dialect)
    await ralph.call("send", { to: "tess", dataJson: nested(64) })
    for (const levels of [65, 100_000]) {
      expect(await refusal(ralph.call("send", { to: "tess", dataJson: nested(levels), key: "k" }))).toMatchObject({
        code: "too_large",
        message: expect.stringContaining("64 levels"),
      })
    }
  })

  test("a message may name 1,000 recipients", async () => {
    const { ralph } = await startTeam(dialect)
    expect((await ralph.send(Array(1000).fill("tess"), "Hi")).deliveries).toHaveLength(1)
    expect((await refusal(ralph.send(Array(1001).fill("tess"), "Hi"))).message).toContain("limit of 1,000 recipients")
  })

  test("a group counts as one named recipient, whatever its size", async () => {
    const { ralph } = await startTeam(dialect, `${THREE_AGENTS}limits: { recipients: 1 }`)
    expect((await ralph.send("all", "Hi")).deliveries).toHaveLength(3)
    expect((await refusal(ralph.send("tess,ira", "Hi"))).code).toBe("too_large")
  })

  test("a page of large messages ends early, and says that there are more", async () => {
    const { ralph, tess } = await startTeam(dialect)
    for (let count = 0; count < 9; count++) await ralph.send("tess", "x".repeat(1_000_000))
    for (const operation of ["inbox", "history", "take"]) {
      const { messages, next } = await tess.call(operation, {})
      expect([operation, messages.length, next]).toEqual([operation, 8, expect.any(String)])
    }
  })
})
