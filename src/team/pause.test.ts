import { expect, test } from "vitest"
import { onEachDatabase } from "../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../test/support/team.js"

onEachDatabase((dialect) => {
  test.for(["tess", "qa", "all", undefined])(
    "a pause of %s keeps mail and wakes nobody, across a restart, until resume",
    async (name) => {
      const { human, ralph, tess, begin, restart } = await startTeam(dialect)
      await human.call("pause", { name })
      await restart()
      const wait = await begin(tess.read({ wait: true }))
      const { notes } = await ralph.send("tess", "Fire", { priority: "urgent" })
      expect(notes).toContainEqual(expect.stringContaining("tess is paused"))
      expect(await wait.isBlocked()).toBe(true)
      await human.call("resume", { name })
      expect(texts(await wait.result)).toEqual(["Fire"])
    },
  )

  test("a pause of one member leaves the others alone", async () => {
    const { human, ralph, ira } = await startTeam(dialect)
    expect(await human.call("pause", { name: "tess" })).toEqual({ paused: true, members: ["tess"] })
    await ralph.send("ira", "Hello")
    expect(texts(await ira.read({ wait: true }))).toEqual(["Hello"])
  })

  test("a pause of everyone spares the human, and holds an agent that joins during it", async () => {
    const { human, ralph, member } = await startTeam(dialect)
    await human.call("pause", {})
    await ralph.send("human", "Help", { kind: "escalation" })
    expect(texts(await human.read({ wait: true }))).toEqual(["Help"])
    expect((await human.call("join", { name: "sam" })).paused).toBe(true)
    await human.call("resume", {})
    expect([(await member("sam")).paused, (await human.call("join", { name: "kim" })).paused]).toEqual([false, false])
  })

  test("an agent may pull the brake, but only a human releases it", async () => {
    const { ralph, member } = await startTeam(dialect)
    await ralph.call("pause", {})
    expect((await refusal(ralph.call("resume", {}))).code).toBe("forbidden")
    expect((await member("tess")).paused).toBe(true)
  })

  test("a mistyped name pauses nobody", async () => {
    const { human, member } = await startTeam(dialect)
    expect((await refusal(human.call("pause", { name: "tses" }))).message).toContain("Did you mean tess?")
    expect((await member("tess")).paused).toBe(false)
  })
})
