import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { hostedTeam, script } from "../../../test/support/hosted.js"
import { startTeam } from "../../../test/support/team.js"

// What needs tmux is in test/briefing/restarts.test.ts.

const TEAM = "members: { lena: { role: lead }, ada: {}, bob: {} }"

onEachDatabase((dialect) => {
  test("restart says who may ask, and why it can't start a member", async () => {
    const team = await startTeam(dialect, TEAM)
    const refusal = (caller, name: string) =>
      caller.call("restart", { name }).catch(({ code, message, hint }) => `${code}: ${message} ${hint}`)
    const lena = team.as("lena")
    expect(await refusal(team.as("bob"), "ada")).toMatch(/^forbidden: only a human or a lead/)
    for (const name of ["lena", "human"])
      expect(await refusal(team.withToken(await team.tokenFor(name)), "ada")).toMatch(/^forbidden: a token may not/)
    expect(await refusal(lena, "lena")).toMatch(/^forbidden: lena can't restart itself/)
    expect(await refusal(lena, "human")).toMatch(/^conflict: human is a person/)
    expect(await refusal(lena, "adda")).toMatch(/^unknown_name: .*ada/)
    expect(await refusal(lena, "ada")).toMatch(/^conflict: ada has had no coding client.*earshot run CLIENT --as ada/)

    const windows = [{ id: "1@1", isHeadless: false, isNamed: true, whyNoWake: null }]
    const guest = team.withToken(await team.tokenFor("ada"))
    for (const event of ["start", "end"]) {
      await guest.call("remoteHook", { signal: { event, client: "codex", windows }, reader: "one" })
      expect(await refusal(lena, "ada")).toMatch(/^conflict: ada works in Codex on another machine.*Start codex there/)
    }

    await team.human.call("retire", { name: "bob" })
    expect(await refusal(lena, "bob")).toMatch(/^retired: .*earshot join bob/)
    await team.human.call("pause", { name: "lena" })
    expect(await refusal(lena, "ada")).toMatch(/^forbidden: lena is paused/)
  })

  test("a hosted agent's turn is ended, and begins again with the same mail", async () => {
    const hangsOnce = script(`
      if (fs.existsSync("ran")) console.log("second try")
      else { fs.writeFileSync("ran", ""); setInterval(() => {}, 1000) }`)
    const team = await hostedTeam(dialect, { members: { bot: { run: { command: hangsOnce } } } })
    const { id } = await team.human.request("bot", "Are you there?")
    await expect.poll(() => existsSync(join(team.root, "ran"))).toBe(true)
    expect(await team.human.call("restart", { name: "bot" })).toMatchObject({ name: "bot", tmuxSession: null })
    expect(JSON.stringify(await team.answerTo(id))).toContain("second try")
  })
})
