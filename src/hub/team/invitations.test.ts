import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam } from "../../../test/support/team.js"
import { parseInvitation } from "../../core/invitation.js"

onEachDatabase((dialect) => {
  async function start() {
    const team = await startTeam(dialect)
    const invite = async (input = {}) =>
      team.withToken(parseInvitation((await team.human.call("invite", { name: "lex", ...input })).invitation).secret)
    return { ...team, invite }
  }

  test("an invitation sets up the member, its profile, its rooms and its limits", async () => {
    const { human, invite, withToken } = await start()
    await human.call("createRoom", { name: "legal" })
    const invited = await invite({ role: "counsel", profile: "Licences.", groups: "qa", rooms: "#Legal", to: "legal" })
    const { token, member } = await invited.call("accept", {})

    expect(member).toMatchObject({ name: "lex", role: "counsel", profile: "Licences.", groups: ["qa"] })
    expect((await withToken(token).send("legal", "Hello")).room).toBe("legal")
    expect((await refusal(withToken(token).send("ralph", "Hello"))).code).toBe("forbidden")
  })

  test("a refused invitation adds no member, and inviting a human needs --human", async () => {
    const { human, invite, member } = await start()
    expect((await refusal(invite({ rooms: "generl" }))).message).toContain("Did you mean general?")
    expect((await refusal(invite({ to: "tses" }))).message).toContain("Did you mean tess?")
    expect((await refusal(invite({ url: "hub:80" }))).message).toContain("http://")
    expect((await refusal(invite({ human: true, to: "tess" }))).message).toContain("can't be limited")
    expect(await member("lex")).toBeUndefined()
    expect((await refusal(human.call("invite", { name: "Human" }))).hint).toContain("--human")
  })

  test("of those who race to accept one wins, and only the winner can ask again, until its token is revoked", async () => {
    const { human, invite, restart } = await start()
    const invited = await invite()
    const race = await Promise.allSettled(["a", "b", "c"].map((key) => invited.call("accept", { key })))
    expect(race.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected"])

    await restart({ downFor: "2d" })
    expect((await invited.call("accept", { key: "a" })).token).toBe(race[0].value.token)
    const { tokens } = await human.call("tokens", {})
    expect(tokens).toMatchObject([{ member: "lex", type: "token", expiresAt: null }])
    await human.call("revokeToken", { name: "lex", id: tokens[0].id })
    expect((await refusal(invited.call("accept", { key: "a" }))).message).toContain("used already")
  })

  test("an invitation expires, can be revoked, and is good for nothing but accepting", async () => {
    const { human, invite, clock, withToken, tokenFor } = await start()
    const [short, long] = [await invite({ expires: "1h" }), await invite()]
    expect((await refusal(long.inbox())).message).toContain("an invitation, not a token")
    expect((await refusal(withToken(await tokenFor("tess")).call("accept", {}))).code).toBe("unauthorized")
    await clock.advance("90m")
    expect((await refusal(short.call("accept", {}))).message).toBe("this invitation expired 30 min ago.")
    expect(await human.call("revokeToken", { name: "lex" })).toEqual({ revoked: 1 })
    expect((await refusal(long.call("accept", {}))).code).toBe("unauthorized")
  })

  test("a repeated call gives the same invitation, though the database holds neither it nor its token", async () => {
    const { human, withToken, sql } = await start()
    const invite = () => human.call("invite", { name: "lex", url: "http://a.test,http://b.test", key: "k" })
    const { invitation } = await invite()
    expect((await invite()).invitation).toBe(invitation)
    const { url, secret } = parseInvitation(invitation)
    expect(url).toBe("http://a.test,http://b.test")

    const { token } = await withToken(secret).call("accept", { key: "mine" })
    for (const table of ["tokens", "call_keys", "events"])
      for (const secretText of [secret, token])
        expect(JSON.stringify(await sql(`select * from ${table}`))).not.toContain(secretText.slice(-20))
  })

  test("rotating keeps the limits, and ends the old token at once or after its grace", async () => {
    const { human, withToken, clock, begin } = await start()
    const first = withToken((await human.call("createToken", { name: "tess", to: "ira" })).token)
    const wait = await begin(first.take({ wait: true }))
    const second = withToken((await human.call("rotateToken", { name: "tess" })).token)
    expect((await refusal(wait.result)).code).toBe("unauthorized")

    const third = withToken((await human.call("rotateToken", { name: "tess", grace: "10m" })).token)
    expect((await refusal(human.call("rotateToken", { name: "tess" }))).hint).toContain("--id")
    await second.send("ira", "Still here")
    await clock.advance("10m")
    expect((await refusal(second.inbox())).message).toContain("expired")
    expect((await refusal(third.send("ralph", "Hello"))).code).toBe("forbidden")
    expect((await human.call("tokens", { name: "tess" })).tokens).toMatchObject([{ to: ["ira"], kinds: null }])
  })

  test("revoking one token ends its waits for mail and events, and not those of the member's other token", async () => {
    const { human, withToken, begin } = await start()
    const [one, other] = await Promise.all([1, 2].map(() => human.call("createToken", { name: "tess" })))
    const { cursor } = await human.call("audit", {})
    const mail = await begin(withToken(one.token).take({ wait: true }))
    const events = await begin(withToken(one.token).call("audit", { after: cursor, wait: true }))
    const otherWait = await begin(withToken(other.token).take({ wait: true }))

    expect(await human.call("revokeToken", { name: "tess", id: one.id })).toEqual({ revoked: 1 })
    for (const { result } of [mail, events]) expect((await refusal(result)).code).toBe("unauthorized")
    expect(await otherWait.isBlocked()).toBe(true)
  })
})
