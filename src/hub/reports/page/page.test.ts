import { execFileSync } from "node:child_process"
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { hostedTeam, scriptedModel } from "../../../../test/support/hosted.js"
import { refusal, startTeam, texts } from "../../../../test/support/team.js"
import { createCaller } from "../../team/gateway.js"

const callerWith = (team, token, purpose) => ({
  call: (...args) => createCaller(team.hub.dispatcher, { token, purpose, via: "page", hubUrl: "" }).call(...args),
})
const newCode = async (team, input = {}) =>
  new URL((await team.human.call("signInLink", input)).url).searchParams.get("code")
const redeem = (team, code) => callerWith(team, code, "sign_in").call("signIn", { code })
const signIn = async (team) => callerWith(team, (await redeem(team, await newCode(team))).cookie, "page")

onEachDatabase((dialect) => {
  test("of two browsers that race for a code, one gets it; a repeated key gives the same code, which isn't stored", async () => {
    const team = await startTeam(dialect)
    const code = await newCode(team, { key: "once" })
    expect(await newCode(team, { key: "once" })).toBe(code)
    expect(
      JSON.stringify([await team.sql("select * from tokens"), await team.sql("select * from call_keys")]),
    ).not.toContain(code)
    const outcomes = await Promise.allSettled([redeem(team, code), redeem(team, code)])
    expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"])
  })

  test("a code lasts 30 minutes, and a cookie 30 days, across restarts", async () => {
    const team = await startTeam(dialect)
    const [early, late] = [await newCode(team), await newCode(team)]
    await team.restart({ downFor: "29m" })
    const page = callerWith(team, (await redeem(team, early)).cookie, "page")
    await team.restart({ downFor: "1m" })
    expect((await refusal(redeem(team, late))).code).toBe("unauthorized")
    await team.restart({ downFor: "29d" })
    expect((await page.call("overview", {})).me).toBe("human")
    await team.restart({ downFor: "1d" })
    expect((await refusal(page.call("overview", {}))).code).toBe("unauthorized")
  })

  test("a code, a cookie and a token are each good for their own purpose only", async () => {
    const team = await startTeam(dialect)
    const { cookie } = await redeem(team, await newCode(team))
    const secrets = { sign_in: await newCode(team), page: cookie, api: await team.tokenFor("human") }
    for (const [own, secret] of Object.entries(secrets)) {
      for (const purpose of Object.keys(secrets).filter((other) => other !== own))
        expect
          .soft((await refusal(callerWith(team, secret, purpose).call("me", {}))).code, `${own} as ${purpose}`)
          .toBe("unauthorized")
    }
    for (const caller of [team.human, team.withToken(secrets.api)])
      expect((await refusal(caller.call("signIn", { code: "x" }))).code).toBe("forbidden")
  })

  test("a cookie stops working when its person is made an agent", async () => {
    const team = await startTeam(dialect, "members: { alice: { human: true } }")
    const code = new URL((await team.as("alice").call("signInLink", {})).url).searchParams.get("code")
    const page = callerWith(team, (await redeem(team, code)).cookie, "page")
    expect((await page.call("overview", {})).me).toBe("alice")
    team.editSettings("members: { alice: { human: false } }")
    expect((await refusal(page.call("conversation", { passive: true }))).code).toBe("forbidden")
  })

  test("news waits for any event, and gives each of the person's messages once", async () => {
    const team = await startTeam(dialect)
    const page = await signIn(team)
    await team.tess.send("human", "before")
    const start = await page.call("news", {})
    const waiting = await team.begin(page.call("news", { after: start.cursor, wait: true }))
    expect([start.arrivals, await waiting.isBlocked()]).toEqual([[], true])
    await team.tess.send("ira", "not for the person")
    const first = await waiting.result
    await team.tess.send("human", "after")
    const second = await page.call("news", { after: first.cursor, wait: true })
    expect([first.arrivals, texts(second.arrivals)]).toEqual([[], ["after"]])
    // A cursor ahead of the log, as after restoring a backup.
    expect(await page.call("news", { after: 9999, wait: true })).toMatchObject({ cursor: second.cursor, arrivals: [] })
  })

  test("conversations count what is unread, reports are paged, and the overview has the latest lines", async () => {
    const team = await startTeam(dialect)
    const page = await signIn(team)
    for (const text of ["one", "two", "three"]) await team.tess.send("ralph,ira", text, { kind: "ingest" })
    await team.tess.send("human", "half way", { kind: "status_update" })
    expect((await page.call("conversations", {})).partners).toMatchObject([
      { name: "ralph", unread: 0, lastAt: null },
      { name: "tess", unread: 1, lastAt: expect.any(String) },
      { name: "ira", unread: 0 },
    ])
    const newest = await page.call("conversation", { passive: true, limit: 2 })
    const rest = await page.call("conversation", { passive: true, limit: 2, cursor: newest.next })
    expect([texts(newest.entries), texts(rest.entries), rest.next]).toEqual([["three", "two"], ["one"], null])
    expect(texts((await page.call("overview", {})).lines)).toEqual(["half way"])
  })

  test("the log is filtered by type, member, id and tag, and paged", async () => {
    const team = await startTeam(dialect)
    const page = await signIn(team)
    const tagged = await team.ralph.send("tess", "one", { tags: ["100%"] })
    const plain = await team.ralph.send("ira", "two")
    await team.tess.read()
    const found = async (filter) =>
      (await page.call("activity", filter)).entries.map(({ type, message }) => `${type} ${message}`)
    expect(await found({ type: "message.", member: "IRA" })).toEqual([`message.sent ${plain.id}`])
    expect(await found({ about: "100%" })).toEqual([`message.sent ${tagged.id}`])
    expect(await found({ about: tagged.id })).toHaveLength(3)
    expect(await found({ type: "%" })).toEqual([])
    const { next } = await page.call("activity", { type: "message.sent", limit: 1 })
    expect(await found({ type: "message.sent", cursor: next })).toEqual([`message.sent ${tagged.id}`])
  })
})

test("a spent budget shows no message, though its member's name is the id of one", async () => {
  const team = await hostedTeam("sqlite", { members: ["tess", "ira"] })
  const { id: name } = await team.tess.send("ira", "Between us")
  const { run } = await scriptedModel("openai", "Here.")
  team.editSettings(JSON.stringify({ members: { [name]: { run: { ...run, budget: 50 } } } }))
  await team.human.call("trust", {})
  await team.human.request(name, "Are you there?")
  await team.turnsEnded(1)
  expect((await (await signIn(team)).call("overview", {})).pending).toMatchObject([{ kind: "budget", message: null }])
})

test("a missing commit and a failing git give different errors", async () => {
  const team = await startTeam("sqlite")
  const page = await signIn(team)
  execFileSync("git", ["init", "--quiet"], { cwd: team.root, env: { PATH: process.env.PATH } })
  expect((await refusal(page.call("commit", { hash: "abcdef12" }))).code).toBe("not_found")
  appendFileSync(join(team.root, ".git/config"), "[broken")
  expect(await refusal(page.call("commit", { hash: "abcdef12" }))).toMatchObject({
    code: "program_failed",
    message: expect.stringContaining(".git/config"),
  })
})
