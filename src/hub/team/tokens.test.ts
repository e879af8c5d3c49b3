import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, THREE_AGENTS } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a token speaks as its own member and as no other, also after a restart", async () => {
    const { ralph, withToken, tokenFor, restart } = await startTeam(dialect)
    const token = await tokenFor("tess")
    await restart()
    await withToken(token, "@Tess").send("ralph", "Hello")
    expect((await refusal(withToken(token, "human").send("ralph", "Approved"))).code).toBe("forbidden")
    expect(await ralph.inbox()).toMatchObject([{ from: "tess" }])
  })

  test("an unknown token is refused, and can't fill the audit log", async () => {
    const { human, withToken, tokenFor } = await startTeam(dialect)
    const token = await tokenFor("tess")
    const before = await human.call("verify", {})
    for (const wrong of ["", `${token}x`, "\0"])
      expect((await refusal(withToken(wrong).send("ralph", "Hi"))).code).toBe("unauthorized")
    expect(await human.call("verify", {})).toEqual(before)
  })

  test("revoking ends every token of a member, and its open calls, and nobody else's", async () => {
    const { human, withToken, tokenFor, begin } = await startTeam(dialect)
    const [one, two, other] = [await tokenFor("tess"), await tokenFor("tess"), await tokenFor("ira")]
    const wait = await begin(withToken(one).take({ wait: true }))
    expect(await human.call("revokeToken", { name: "tess" })).toEqual({ revoked: 2 })
    expect((await refusal(wait.result)).code).toBe("unauthorized")
    expect((await refusal(withToken(two).inbox())).code).toBe("unauthorized")
    expect(await withToken(other).inbox()).toEqual([])
  })

  test("a retired member's token stays dead when the member comes back", async () => {
    const { human, withToken, tokenFor } = await startTeam(dialect)
    const holder = withToken(await tokenFor("tess"))
    await human.call("retire", { name: "tess" })
    expect((await refusal(holder.inbox())).code).toBe("unauthorized")
    await human.call("join", { name: "tess" })
    expect((await refusal(holder.inbox())).code).toBe("unauthorized")
  })

  test("a repeated call gives the same token, though the database doesn't hold it", async () => {
    const { human, sql } = await startTeam(dialect)
    const create = () => human.call("createToken", { name: "tess", key: "k" })
    const { token } = await create()
    expect((await create()).token).toBe(token)
    for (const table of ["tokens", "call_keys", "events"])
      expect(JSON.stringify(await sql(`select * from ${table}`))).not.toContain(token.slice(-20))
  })

  test("an agent's token manages neither others nor its own place in the team", async () => {
    const { withToken, tokenFor } = await startTeam(dialect)
    const tess = withToken(await tokenFor("tess"))
    for (const [operation, input] of [
      ["createToken", { name: "tess" }],
      ["revokeToken", { name: "ira" }],
      ["join", { name: "sam" }],
      ["join", { name: "tess", groups: "ops" }],
      ["join", { name: "tess", role: "lead" }],
      ["join", { name: "tess", human: true }],
      ["rename", { name: "ira", to: "x" }],
      ["retire", { name: "ira" }],
      ["pause", {}],
      ["resume", { name: "tess" }],
      ["verify", {}],
    ])
      expect((await refusal(tess.call(operation, input))).code, operation).toBe("forbidden")
    expect((await tess.call("join", { name: "tess", profile: "Tests." })).profile).toBe("Tests.")
  })

  test("a token past its burst is refused until time has passed, and the local user never is", async () => {
    const { tess, withToken, tokenFor, clock } = await startTeam(
      dialect,
      `${THREE_AGENTS}limits: { rate: 2, burst: 3 }`,
    )
    const [limited, other] = [withToken(await tokenFor("tess")), withToken(await tokenFor("ira"))]
    const countServed = async (speaker) =>
      (await Promise.allSettled(Array.from({ length: 6 }, () => speaker.inbox()))).filter(({ value }) => value).length
    expect([await countServed(limited), await countServed(other), await countServed(tess)]).toEqual([3, 3, 6])
    expect(await refusal(limited.inbox())).toMatchObject({
      code: "rate_limited",
      message: expect.stringContaining("2 calls a second"),
    })
    await clock.advance("1s")
    expect(await countServed(limited)).toBe(2)
    await clock.advance("1h")
    expect(await countServed(limited)).toBe(3)
  })
})
