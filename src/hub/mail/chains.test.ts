import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

/** Each is woken in turn and writes to the next, until a message wakes nobody. Returns the count of wakes, and that receipt. */
async function passAround(team, names, { most = 30, ...rest } = {}) {
  for (let wakes = 0; wakes < most; wakes++) {
    const [from, to] = [names[wakes % names.length], names[(wakes + 1) % names.length]]
    const receipt = await team.as(from).send(to, `Point ${wakes}`, rest)
    if (modes(receipt)[to] !== "wake") return { wakes, receipt }
    await team.as(to).read({ wait: "1s" })
  }
  return { wakes: most }
}

const PAIR = ["dev", "ira"]
const SHORT = "limits: { chain: 4 }"

onEachDatabase((dialect) => {
  test.for([[PAIR], [["dev", "ira", "tess"]]])(
    "%j are stopped after 20 wakes, and the human is told once",
    async ([names]) => {
      const team = await startWorkTeam(dialect)
      const { wakes, receipt } = await passAround(team, names)
      expect(wakes).toBe(20)
      expect(receipt.notes[0]).toMatch(/^Chain limit: after 20 wakes/)
      const last = team.as(names[20 % names.length])
      expect(modes(await last.send("ralph", "Help", { priority: "urgent" }))).toEqual({ ralph: "quiet" })
      const notices = await team.human.read()
      expect(notices).toMatchObject([{ kind: "escalation" }])
      for (const part of [...names, receipt.id, "earshot resume", "limits.exempt"])
        expect(notices[0].text).toContain(part)
      const { members } = await team.human.call("status", {})
      expect(members.reduce((sum, member) => sum + member.wakes, 0)).toBe(20)
      expect(texts(await team.as(receipt.deliveries[0].to).read())).toEqual(["Point 20"])
    },
  )

  test("the stop outlasts a restart, and resume lets the chain go on for as long again", async () => {
    const team = await startWorkTeam(dialect, SHORT)
    await passAround(team, PAIR)
    await team.restart()
    expect(modes(await team.dev.send("ira", "Hello"))).toEqual({ ira: "quiet" })
    expect(await team.wake(team.ira)).toEqual([])
    expect(await team.pending()).toHaveLength(1)
    await team.human.call("resume", {})
    expect(await team.pending()).toEqual([])
    expect(await team.wakeTexts(team.ira)).toEqual(["Point 4", "Hello"])
    expect(await passAround(team, ["ira", "dev"])).toMatchObject({ wakes: 4 })
    expect(await team.pending()).toHaveLength(1)
  })

  test("any reply to the notice lets the chain go on, and the notice and the receipt both say so", async () => {
    const team = await startWorkTeam(dialect, SHORT)
    await passAround(team, PAIR)
    const [notice] = await team.human.read()
    expect(notice.text).toContain("and so does earshot reply")
    expect((await team.human.reply(notice.id, "Stop")).notes.join()).toContain("that was stopped goes on")
    expect(await team.wakeTexts(team.ira)).toEqual(["Point 4"])
  })

  test.for(["rejected", "dismissed"])(
    "a notice that is %s leaves the list, and its chain stays stopped",
    async (how) => {
      const team = await startWorkTeam(dialect, SHORT)
      await passAround(team, PAIR)
      const [{ id, repliesGoTo }] = await team.pending()
      expect(repliesGoTo).toEqual(["dev"])
      if (how === "dismissed") await team.human.withdraw(id)
      else expect(modes(await team.human.reply(id, "Stop", { kind: "rejection" }))).toEqual({ dev: "quiet" })
      expect(modes(await team.dev.send("ira", "Hello"))).toEqual({ ira: "quiet" })
      expect([await team.pending(), await team.wake(team.ira)]).toEqual([[], []])
      await team.human.call("resume", {})
      expect(await team.wakeTexts(team.ira)).toEqual(["Point 4", "Hello"])
    },
  )

  test("the deadline of a held request waits until the chain goes on", async () => {
    const team = await startWorkTeam(dialect, SHORT)
    await passAround(team, PAIR, { most: 4 })
    const { id } = await team.dev.request("ira", "Well?")
    await team.clock.advance("5h")
    await team.human.call("resume", {})
    await team.clock.advance("29m")
    expect(await team.dev.requestState(id)).toBe("open")
    await team.clock.advance("1m")
    expect(await team.dev.requestState(id)).toBe("timed_out")
  })

  test.for([
    ["a human's word", (team) => team.human.send("dev", "Carry on")],
    ["a finished task", async (team) => finish(team.dev, (await team.add("Parse")).id)],
  ])("%s starts the count again", async ([, restart]) => {
    const team = await startWorkTeam(dialect, SHORT)
    await passAround(team, PAIR, { most: 4 })
    await restart(team)
    expect(await passAround(team, PAIR)).toMatchObject({ wakes: 4 })
  })

  test("an agent that a human has just written to is not held for mail that came along", async () => {
    const team = await startWorkTeam(dialect, SHORT)
    await passAround(team, PAIR)
    await team.dev.send("tess", "What do you think")
    await team.human.send("tess", "Ask ralph for the plan")
    expect(await team.wake(team.tess)).toHaveLength(2)
    expect(modes(await team.tess.send("ralph", "The plan, please"))).toEqual({ ralph: "wake" })
  })

  test("an agent that has waited since starts a new chain", async () => {
    const team = await startWorkTeam(dialect, SHORT)
    await passAround(team, PAIR, { most: 4 })
    await team.wake(team.dev)
    expect(await passAround(team, PAIR)).toMatchObject({ wakes: 4 })
  })

  test("blocking and unblocking a task in turn is stopped like any other loop", async () => {
    const team = await startWorkTeam(dialect, SHORT)
    await claim(team.dev, (await team.add("Parse")).id)
    let rounds = 0
    for (; rounds < 10; rounds++) {
      await team.dev.call("blockTask", { id: "t1", why: "No access" })
      if ((await team.wake(team.ralph)).length === 0) break
      await team.ralph.call("unblockTask", { id: "t1" })
      if ((await team.wake(team.dev)).length === 0) break
    }
    expect(rounds).toBe(2)
    expect(texts(await team.human.read())).toEqual([
      expect.stringMatching(/^dev and ralph woke one another.*a notice to ralph/s),
    ])
  })

  test("an agent that asks again after every answer is stopped too", async () => {
    const { dev, ira } = await startWorkTeam(dialect, SHORT)
    const seen = []
    for (let round = 0; round < 3; round++) {
      const asked = await dev.request("ira", "And now?")
      await ira.read()
      const answered = await ira.reply(asked.id, "Not yet")
      await dev.call("answer", { id: asked.id })
      seen.push(modes(asked).ira, modes(answered).dev)
    }
    expect(seen).toEqual(["wake", "wake", "wake", "wake", "quiet", "quiet"])
  })

  test("a discussion of ten messages is untouched", async () => {
    const team = await startWorkTeam(dialect)
    expect(await passAround(team, PAIR, { most: 10 })).toEqual({ wakes: 10 })
    expect(await team.human.read()).toEqual([])
  })

  test("a human is never held, as sender or as recipient", async () => {
    const team = await startWorkTeam(dialect, SHORT)
    await passAround(team, PAIR)
    expect(modes(await team.dev.send(["human", "ira"], "We are stuck"))).toEqual({ human: "wake", ira: "quiet" })
    expect(await passAround(team, ["human", "dev"], { most: 12 })).toEqual({ wakes: 12 })
  })

  test.for([
    ["{ chain: 0 }", 24],
    ["{ chain: 4, exempt: [dev, qa] }", 24],
    ["{ chain: 4, exempt: [dev] }", 8],
  ])("with the limits %s, dev and tess make %i of 24 wakes", async ([limits, wakes]) => {
    const team = await startWorkTeam(dialect, `limits: ${limits}`)
    expect(await passAround(team, ["dev", "tess"], { most: 24 })).toMatchObject({ wakes })
  })
})
