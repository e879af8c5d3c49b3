import { describe, expect, test } from "vitest"
import { startCharacterTeam } from "../../../test/support/character.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, texts } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"

const FULL = { energy: 1, focus: 1, morale: 1, social: 1, knowledge: 1, patience: 1 }

test.for([
  ["low", 0.98],
  ["medium", 0.95],
  ["high", 0.9],
  ["critical", 0.85],
])("a %s task leaves %d energy", async ([complexity, energy]) => {
  const { ira, work, needs } = await startCharacterTeam("sqlite")
  expect(await needs("ira")).toEqual(FULL)
  await work(ira, { complexity })
  expect(await needs("ira")).toEqual({ ...FULL, energy, focus: 0.99, social: 0.97, knowledge: 0.99 })
})

test("failure, success, a hard success and thanks change morale", async () => {
  const { ira, tess, work, needs } = await startCharacterTeam("sqlite")
  const after = async (step) => step.then(async () => (await needs("ira")).morale)
  expect(await after(work(ira, { failed: true, times: 3 }))).toBe(0.7)
  expect(await after(work(ira))).toBe(0.73)
  expect(await after(work(ira, { complexity: "high" }))).toBe(0.81)
  expect(await after(work(ira, { complexity: "critical" }))).toBe(0.89)
  expect(await after(tess.send("ira", "That saved my day", { kind: "gratitude" }))).toBe(0.92)
})

test("a new intent costs knowledge, more if it fails, and a switch costs focus", async () => {
  const { ira, work, needs } = await startCharacterTeam("sqlite")
  const after = async (task) => work(ira, task).then(() => needs("ira"))
  expect(await after({ intent: "build" })).toMatchObject({ knowledge: 0.95, focus: 0.99 })
  expect(await after({ intent: "Build", failed: true })).toMatchObject({ knowledge: 0.94, focus: 0.98 })
  expect(await after({ intent: "docs", failed: true })).toMatchObject({ knowledge: 0.79, focus: 0.89 })
  expect(await after({})).toMatchObject({ knowledge: 0.78, focus: 0.88 })
  expect(await after({ intent: "build" })).toMatchObject({ knowledge: 0.77, focus: 0.79 })
})

test("a task with others, and check-ins, restore the social need", async () => {
  const { ira, tess, work, needs } = await startCharacterTeam("sqlite")
  await work(ira, { times: 5 })
  const { id } = await ira.call("addTask", { title: "Together" })
  await tess.call("progressTask", { id, text: "My half is in" })
  await ira.call("finishTask", { id, result: "Done" })
  expect((await needs("ira")).social).toBe(0.9)
  await ira.send("tess", "How is it going", { kind: "check_in" })
  expect((await needs("ira")).social).toBe(0.93)
  await tess.send("ira", "How is it going", { kind: "check_in" })
  expect((await needs("ira")).social).toBe(0.95)
})

test("being blocked, rejected or left unanswered lowers patience, and being unblocked restores half", async () => {
  const { ira, tess, clock, needs } = await startCharacterTeam("sqlite", "character: { patience: { recovery: 0 } }")
  const after = async (step) => step.then(async () => (await needs("ira")).patience)
  const { id } = await ira.call("addTask", { title: "Deploy", owner: "ira" })
  expect(await after(ira.call("blockTask", { id, why: "No key" }))).toBe(0.92)
  expect(await after(tess.call("unblockTask", { id }))).toBe(0.96)
  expect(await after(tess.reply((await ira.request("tess", "May I")).id, "No", { kind: "rejection" }))).toBe(0.88)
  await ira.request("tess", "Well", { deadline: "1m" })
  expect(await after(clock.advance("1m"))).toBe(0.8)
})

test("wake mail in the middle of a task is one interruption, but an answer, quiet mail or the assignment isn't", async () => {
  const { ira, tess, ralph, needs } = await startCharacterTeam("sqlite")
  const { id } = await ralph.call("addTask", { title: "Deploy", owner: "ira" })
  await ira.call("claimTask", { id })
  await tess.send("ira", "The schema moved", { kind: "heads_up" })
  await tess.reply((await ira.request("tess", "Which port")).id, "8080")
  expect(await ira.read()).toHaveLength(3)
  expect((await needs("ira")).focus).toBe(1)
  for (const text of ["Look at this", "And at that"]) await tess.send("ira", text)
  await ira.read()
  expect((await needs("ira")).focus).toBe(0.95)
})

test("a task that a human closes costs its owner nothing, and humans have no needs", async () => {
  const { human, member } = await startCharacterTeam("sqlite")
  await human.call("finishTask", {
    id: (await human.call("addTask", { title: "Deploy", owner: "ira" })).id,
    result: "Did it",
  })
  expect(await member("ira")).toMatchObject({ needs: FULL })
  expect(await member("human")).toMatchObject({ needs: null, mood: null })
})

onEachDatabase((dialect) => {
  test("recovery is linear in idle time, however often it is read, and across a restart", async () => {
    const team = await startCharacterTeam(dialect)
    const { ira, clock, work, needs } = team
    await work(ira, { times: 4, complexity: "critical", failed: true, intent: "build" })
    await work(ira, { intent: "docs", complexity: "low", failed: true })
    await team.tess.send("ira", "No", { kind: "rejection" })
    await team.tess.send("ira", "No again", { kind: "rejection" })
    const before = await needs("ira")
    for (let reads = 0; reads < 10; reads++) await clock.advance("30s").then(() => needs("ira"))
    await team.restart({ downFor: "5m" })
    const gains = Object.entries(await needs("ira")).map(([need, value]) => [
      need,
      Number((value - before[need]).toFixed(6)),
    ])
    expect(Object.fromEntries(gains)).toEqual({
      energy: 0.08,
      focus: 0.12,
      morale: 0.04,
      social: 0.02,
      knowledge: 0.01,
      patience: 0.1,
    })
    await clock.advance("1d")
    expect(await needs("ira")).toEqual(FULL)
  })

  test("past needs cover the time asked for, with a step at each change and a bend where recovery ends", async () => {
    const { ira, human, clock, work } = await startCharacterTeam(dialect)
    const energyByMinutesAgo = async (name, last) =>
      (await human.call("pastNeeds", { name, last })).points.map(({ at, needs }) => [
        Math.round((clock.now() - Date.parse(at)) / 600) / 100,
        Math.round(needs.energy * 100),
      ])
    await work(ira, { complexity: "critical" })
    await clock.advance("10m")
    expect((await energyByMinutesAgo("ira", "1h")).join(" ")).toBe("60,100 10,100 10,85 9.17,86 0,93")
    expect((await energyByMinutesAgo("ira", "5m")).join(" ")).toBe("5,89 0,93")
    await clock.advance("50m")
    expect(await energyByMinutesAgo("ira", "2h")).toContainEqual([60 - 0.15 / 0.008, 100])
    expect((await energyByMinutesAgo("tess", "1h")).join(" ")).toBe("60,100 0,100")
  })
})

test("an agent recovers while it waits for mail, but not while it works on a task", async () => {
  const { ira, clock, begin, work, needs } = await startCharacterTeam("sqlite")
  await work(ira, { times: 2, complexity: "critical" })
  await ira.call("claimTask", { id: (await ira.call("addTask", { title: "A long one" })).id })
  await clock.advance("10m")
  expect((await needs("ira")).energy).toBe(0.7)
  await begin(ira.read({ wait: "10m" }))
  await clock.advance("10m")
  expect((await needs("ira")).energy).toBe(0.78)
})

test("a coding client recovers between its turns, and not in them", async () => {
  const team = await startCharacterTeam("sqlite")
  const window = await openWindow(team, { name: "ira" })
  await window.hook("prompt")
  await team.work(team.ira, { times: 2, complexity: "critical" })
  await team.clock.advance("10m")
  await window.hook("stop")
  await team.clock.advance("5m")
  expect((await team.needs("ira")).energy).toBe(0.74)
})

describe("reported limits", () => {
  test.for([
    [{ context: 0.4 }, 0.6],
    [{ context: 0.99 }, 0.2],
    [{ headroom: 0.5, context: 0.1 }, 0.5],
    [{ headroom: 0.05 }, 0.2],
    [{ headroom: 0.04 }, 0.04],
  ])("%o caps energy at %d", async ([report, energy]) => {
    const { ira } = await startCharacterTeam("sqlite")
    expect((await ira.call("report", report)).needs.energy).toBe(energy)
  })

  test("a cap lapses when the limit resets, and when the session ends", async () => {
    const team = await startCharacterTeam("sqlite")
    const { ira, clock, needs } = team
    await ira.call("report", { headroom: 0.3, resetsAt: new Date(clock.now() + 60_000).toISOString() })
    await clock.advance("59s")
    expect((await needs("ira")).energy).toBe(0.3)
    await clock.advance("1s")
    expect((await needs("ira")).energy).toBe(1)

    const window = await openWindow(team, { name: "ira" })
    await ira.call("report", { context: 0.5 })
    expect((await needs("ira")).energy).toBe(0.5)
    await window.hook("end")
    expect((await needs("ira")).energy).toBe(1)
  })
})

test("every mood is reached through work alone, at its threshold", async () => {
  const { ira, tess, member, work } = await startCharacterTeam("sqlite")
  const seen = new Set()
  for (let round = 0; round < 12; round++) {
    const { mood, needs } = await member("ira")
    const mean = (needs.energy + needs.focus + needs.morale + needs.patience) / 4
    expect(mood).toBe(
      ["burned_out", "strained", "tired", "focused", "inspired"][Math.max(0, Math.ceil(mean * 5 - 1e-9) - 1)],
    )
    seen.add(mood)
    await work(ira, { complexity: "high", failed: true, intent: `intent${round}` })
    await tess.send("ira", "Not good enough", { kind: "rejection" })
  }
  expect([...seen]).toEqual(["inspired", "focused", "tired", "strained", "burned_out"])
})

test("a mean of exactly 0.8 is no longer inspired", async () => {
  const { ira } = await startCharacterTeam("sqlite")
  expect((await ira.call("report", { context: 0.79 })).mood).toBe("inspired")
  expect((await ira.call("report", { context: 0.8 })).mood).toBe("focused")
})

test("the settings can change a cost, and character: false turns off needs, moods, voices and relationships", async () => {
  const customized = await startCharacterTeam("sqlite", "character: { energy: { Medium: -0.5 } }")
  await customized.work(customized.ira)
  expect((await customized.needs("ira")).energy).toBe(0.5)

  const { tess, ira, human, work, lines, member } = await startCharacterTeam("sqlite", "character: false")
  await work(tess, { times: 7, complexity: "critical" })
  await tess.send("ira", "Much obliged for the key", { kind: "gratitude" })
  expect(await member("tess")).toMatchObject({ mood: null, needs: null, rest: null, state: "working" })
  expect([await lines(), (await human.call("status", {})).relationships]).toEqual([[], []])
  expect((await tess.call("me", {})).voicePrompt).toBeNull()
  expect((await refusal(human.call("rest", { name: "tess" }))).message).toContain("character: false")
  await tess.call("handOffTask", { id: (await tess.call("addTask", { title: "Pass" })).id, to: "ira", text: "Yours" })
  expect(texts(await ira.read()).at(-1)).toBe("Yours")
  const { markdown } = await human.call("standup", {})
  expect(markdown).toContain("## tess (tester)\n\n- Done (7): ")
  expect(markdown).not.toMatch(/energy|✅|Working together/)
})

test("an error in an optional reaction is logged and rolled back, and the operation still commits", async () => {
  const { tess, ira, sql, loggedErrors, work, human } = await startCharacterTeam("sqlite")
  await sql("drop table past_needs")
  await tess.send("ira", "That saved my day", { kind: "gratitude" })
  await work(ira)
  expect(texts(await ira.read())).toEqual(["That saved my day"])
  expect((await human.call("task", { id: "t1" })).state).toBe("done")
  expect((await human.call("status", {})).relationships).toEqual([])
  expect(loggedErrors.splice(0)).toContainEqual(expect.objectContaining({ event: "message.sent" }))
})
