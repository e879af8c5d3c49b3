import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"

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

  test("an agent may pause, but only a human may resume", async () => {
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

const DEVS = "members: { dev: { groups: [devs] }, kim: { groups: [devs] }, ops: {} }"

/** Runs steps such as "pause dev" or "join sam devs", and gives who is paused afterwards. */
async function pausedAfter(team, steps: string) {
  for (const step of steps.split("; ")) {
    const [operation, name, group] = step.split(" ")
    if (operation === "restart") await team.restart()
    else await team.human.call(operation, { name, ...(group && { groups: [group] }) })
  }
  const { members } = await team.human.call("status", {})
  return members.flatMap(({ name, paused }) => (paused ? [name] : [])).sort()
}

onEachDatabase((dialect) => {
  test("the end of the team's pause leaves a member paused that was paused by name, and says so", async () => {
    const team = await startTeam(dialect, DEVS)
    await pausedAfter(team, "pause dev; pause; restart")
    expect(await team.human.call("resume", {})).toEqual({ paused: false, members: ["dev"] })
  })
})

test.for([
  ["pause; pause dev; resume", ["dev"]],
  ["pause dev; pause all; resume all", ["dev"]],
  ["pause dev; pause; resume; resume", []],
  ["pause dev; pause; resume dev", ["kim", "ops"]],
  ["pause devs; pause; resume", ["dev", "kim"]],
  ["pause dev; pause devs; resume devs", ["dev"]],
  ["pause devs; pause; resume devs", ["dev", "kim", "ops"]],
  ["pause; resume devs", ["ops"]],
  ["pause; join sam; pause sam; join lee; resume", ["sam"]],
  ["pause devs; join sam devs; join ops devs", ["dev", "kim", "ops", "sam"]],
  ["pause devs; join sam devs; resume devs; join lee devs", []],
  ["pause devs; resume dev; join dev leads", ["kim"]],
  ["pause human; pause; resume", ["human"]],
])("after %s, these are paused: %j", async ([steps, paused]) => {
  expect(await pausedAfter(await startTeam("sqlite", DEVS), steps)).toEqual(paused)
})

test("a member that format 10 stored as paused stays so through a pause of the team", async () => {
  const team = await startTeam("sqlite", DEVS)
  await team.sql("update members set paused = 1 where name = 'dev'")
  expect(await pausedAfter(team, "restart; pause; resume")).toEqual(["dev"])
})
