import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { startTeam } from "../../../../test/support/team.js"
import { createCaller } from "../../team/gateway.js"

async function withActivity(dialect) {
  const team = await startTeam(dialect)
  const callerWith = (token, purpose) => createCaller(team.hub.dispatcher, { token, purpose, via: "page", hubUrl: "" })
  const code = new URL((await team.human.call("signInLink", {})).url).searchParams.get("code")
  const { cookie } = await callerWith(code, "sign_in").call("signIn", { code })
  /** Reads two events at a time, so that pages end in every stretch of the log. */
  const activity = async (filter, cursor?: string) => {
    const { entries, next } = await callerWith(cookie, "page").call("activity", { ...filter, limit: 2, cursor })
    return next === null ? entries : [...entries, ...(await activity(filter, next))]
  }
  return Object.assign(team, { activity })
}

onEachDatabase((dialect) => {
  test("a member's history follows it through renames, and has nothing of another holder of its names", async () => {
    const { human, activity } = await withActivity(dialect)
    const sendTo = async (name: string) => (await human.send(name, "Hello")).id
    const sentTo = async (member: string) =>
      (await activity({ member, type: "message.sent" })).map(({ message }) => message).reverse()
    const first = [await sendTo("tess"), await sendTo("tess")]
    await human.call("rename", { name: "tess", to: "tina" })
    first.push(await sendTo("tina"))
    await human.call("join", { name: "tess" })
    const second = [await sendTo("tess")]
    await human.call("rename", { name: "tina", to: "toni" })
    first.push(await sendTo("toni"), await sendTo("toni"))

    expect([await sentTo("toni"), await sentTo("tina"), await sentTo("tess")]).toEqual([first, first, second])
  })

  test("each holder's reservations end in an event of their own, whose paths only the page has, until an erase", async () => {
    const team = await withActivity(dialect)
    const { human, tess, ira, clock, activity } = team
    const ends = async () =>
      (await activity({ type: "files.released" })).map(({ actor, data }) => [actor, data.holder, data.why, data.paths])
    await tess.call("reserve", { patterns: ["src/a.ts"] })
    await ira.call("reserve", { patterns: ["src/b.ts"] })
    await human.call("releaseFiles", { patterns: ["src"] })
    await tess.call("reserve", { patterns: ["late.ts"], for: "10m" })
    await ira.call("reserve", { patterns: ["renewed.ts"], for: "5m" })
    await ira.call("reserve", { patterns: ["renewed.ts"], for: "20m" })
    await team.restart()
    await clock.advance("15m")
    await human.call("retire", { name: "ira" })

    expect(await ends()).toEqual([
      ["ira", "ira", "retired", ["renewed.ts"]],
      [null, "tess", "expired", ["late.ts"]],
      ["human", "ira", "released", ["src/b.ts"]],
      ["human", "tess", "released", ["src/a.ts"]],
    ])
    expect(JSON.stringify(await human.call("audit", {}))).not.toContain(".ts")
    await human.call("erase", { member: "tess" })
    expect((await ends()).map((end) => end[3])).toEqual([["renewed.ts"], undefined, ["src/b.ts"], undefined])
  })
})
