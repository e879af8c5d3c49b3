import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam } from "../../../test/support/team.js"
import { sha256 } from "../../core/digest.js"

const file = (snapshot) => ({ ref: "file:a.md", snapshot })

onEachDatabase((dialect) => {
  test("a file is kept once, and opens only for those who may see a message that brought it", async () => {
    const { ralph, tess, ira, human, sql } = await startTeam(dialect)
    const text = "é\0"
    const { id } = await ralph.send("tess", "See", file({ text }))
    await ralph.send("human", "See", file({ base64: Buffer.from(text).toString("base64") }))
    expect(await sql("select hash from snapshots")).toEqual([{ hash: sha256(text) }])
    for (const reader of [tess, human])
      expect(await reader.call("snapshot", { id })).toEqual({
        path: "a.md",
        sha256: sha256(text),
        size: 3,
        encoding: "base64",
        content: "w6kA",
      })

    const byHashAlone = await ira.send("ira", "Mine", file({ sha256: sha256(text), size: 3 }))
    for (const hidden of [id, byHashAlone.id])
      expect((await refusal(ira.call("snapshot", { id: hidden }))).code).toBe("not_found")
    await tess.send("ira", "Yours", { ref: `message:${id}` })
    expect((await ira.call("snapshot", { id })).size).toBe(3)

    await sql("update snapshots set base64 = 'AAAA'")
    expect((await refusal(tess.call("snapshot", { id }))).code).toBe("audit_damaged")
  })

  test("an invalid snapshot is refused, and a refused message stores none", async () => {
    const { ralph, sql } = await startTeam(dialect)
    const cases = [
      ["tess", { snapshot: { text: "a" } }, /needs a ref/],
      ["tess", file({}), /either text or base64/],
      ["tess", file({ base64: "not base64!" }), /not valid base64/],
      ["tess", file({ text: "a", sha256: sha256("b") }), /doesn't match/],
      ["nobody", file({ text: "a" }), /nobody/],
    ]
    for (const [to, rest, why] of cases) expect((await refusal(ralph.send(to, "See", rest))).message).toMatch(why)
    expect(await sql("select hash from snapshots")).toEqual([])
  })
})
