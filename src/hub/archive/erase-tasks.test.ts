import { describe, expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, texts } from "../../../test/support/team.js"
import { placesOf } from "../../../test/support/traces.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

const history = async ({ human }) => texts((await human.call("history", { limit: 1000 })).messages)

/** Removes the records that format 10 didn't have. */
async function asFormat10(team) {
  await team.sql("update tasks set details = json_remove(details, '$.authors')")
  await team.sql("update messages set content = json_remove(content, '$.quotes')")
  await team.sql("update events set data = json_remove(data, '$.fields')")
  await team.sql("update conditions set details = json_remove(details, '$.lastLine.quotes', '$.lastInitiative.quotes')")
  await team.restart()
}

/** Each way in which tess's words get onto a task, or are quoted from one. */
const WRITINGS = {
  "an edit": async ({ add, tess }) => {
    await add("Call", { owner: "tess" })
    await tess.call("editTask", { id: "t1", text: "Ask for quixotherm", intent: "quixotherm", key: "e" })
  },
  "an edit that another has replaced": async ({ tess, ralph, dev }) => {
    await tess.call("addTask", { title: "Call", owner: "dev" })
    await dev.read()
    await tess.call("editTask", { id: "t1", text: "Ask for\nquixotherm" })
    await dev.call("claimTask", { id: "t1", key: "c" })
    await ralph.call("editTask", { id: "t1", text: "Ask nothing" })
  },
  "a block of another's task": async ({ add, tess }) => {
    await tess.call("blockTask", { id: (await add("Migrate")).id, why: "quixotherm" })
  },
  "a block that was lifted": async ({ add, tess }) => {
    await tess.call("blockTask", { id: (await add("Migrate", { owner: "tess" })).id, why: "quixotherm", key: "b" })
    await tess.call("unblockTask", { id: "t1" })
  },
  "a block that was reassigned": async ({ add, tess, ralph }) => {
    await tess.call("blockTask", { id: (await add("Migrate", { owner: "tess" })).id, why: "quixotherm" })
    await ralph.call("editTask", { id: "t1", owner: "ira", key: "e" })
  },
  "a verdict, and the revision that repeats it": async ({ add, tess, dev }) => {
    await finish(dev, (await add("Parse")).id)
    await add("Review", { reviews: "t1", complexity: "high" })
    await finish(tess, "t2", { verdict: "needs_iteration", result: "quixotherm", data: { a: "quixotherm" } })
    await dev.call("claimTask", { id: "t3", key: "c" })
  },
  "a title that a review, a revision, a line in character and the standup repeat": async (team) => {
    const { tess, dev, ira, add, clock } = team
    await tess.call("addTask", { title: "Parse quixotherm_*", complexity: "high", priority: "high" })
    await finish(dev, "t1")
    await finish(ira, (await add("Review", { reviews: "t1" })).id, { verdict: "needs_iteration" })
    await dev.call("report", { activity: "Revising", key: "r" })
    await clock.advance("23h")
  },
  "a note and a result that another's handoff passes on": async ({ add, tess, dev }) => {
    await finish(tess, (await add("First")).id, { result: "quixotherm" })
    await claim(dev, (await add("Second", { after: ["t1"] })).id)
    await tess.call("progressTask", { id: "t2", text: "Mind quixotherm" })
    await dev.call("handOffTask", { id: "t2", to: "ira", text: "Over to you", key: "h" })
  },
}

describe.each([
  ["with recorded authors", async () => {}],
  ["as format 10 stored it", asFormat10],
])("%s", (_, convert) => {
  test.for(Object.entries(WRITINGS))("erasing a member removes its words from %s", async ([, write]) => {
    const team = await startWorkTeam("sqlite")
    await write(team)
    await convert(team)
    const board = async () => (await team.human.call("tasks", {})).tasks.map(({ state, owner }) => [state, owner])
    const before = await board()
    await team.human.call("search", { words: "quixotherm" })
    expect(await placesOf(team, "quixotherm")).not.toEqual([])

    await team.human.call("erase", { member: "tess" })
    expect(await placesOf(team, "quixotherm")).toEqual([])
    expect((await team.human.call("search", { words: "quixotherm" })).messages).toEqual([])
    expect(await board()).toEqual(before)
    expect(await team.human.call("erase", { member: "tess" })).toEqual({ messages: 0, tasks: 0 })
  })

  test("a colleague's words stay: a message that looks like a task's id, a title, and a handoff's note", async () => {
    const team = await startWorkTeam("sqlite")
    const { add, tess, ira, dev, human } = team
    await add("Call", { owner: "tess", key: "a" })
    await tess.call("editTask", { id: "t1", text: "Ask for quixotherm" })
    await tess.call("addTask", { title: "Tests", owner: "dev" })
    await dev.call("handOffTask", { id: "t2", to: "ira", text: "Over to you" })
    const lookalike = await ira.send("ralph", 'It runs on a t2.micro, not on t2 "Tests".', { kind: "handoff" })
    const referring = await ira.send("ralph", "See this", { kind: "handoff", ref: "task:t2" })
    await convert(team)

    await human.call("erase", { member: "tess" })
    expect((await human.show(lookalike.id)).text).toBe('It runs on a t2.micro, not on t2 "Tests".')
    expect((await human.show(referring.id)).text).toBe("See this")
    expect(await team.task("t1")).toMatchObject({ title: "Call", text: "(erased)" })
    expect(await ira.read()).toContainEqual(
      expect.objectContaining({
        text: expect.stringMatching(/^Over to you\n/),
        request: expect.objectContaining({ state: "open" }),
      }),
    )
  })
})

onEachDatabase((dialect) => {
  test("a notice loses one member's words at a time, stays unread and searchable, and the log verifies", async () => {
    const team = await startWorkTeam(dialect)
    const { tess, dev, ralph, human } = team
    await tess.call("addTask", { title: "Check quixotherm", owner: "dev" })
    await finish(dev, "t1", { failed: true, result: "No zanzibarite left" })
    await human.call("search", { words: "left" })

    await human.call("erase", { member: "tess" })
    expect(texts(await ralph.inbox())).toEqual(['t1 "(erased)" failed, says dev: No zanzibarite left.'])
    expect((await human.call("search", { words: "zanzibarite" })).messages).toHaveLength(1)
    expect(await team.task("t1")).toMatchObject({ title: "(erased)", result: "No zanzibarite left" })
    await human.call("erase", { member: "dev" })
    expect(texts(await ralph.inbox())).toEqual(['t1 "(erased)" failed, says dev: (erased)'])
    expect(await human.call("verify", {})).toMatchObject({ ok: true })
  })

  test("erasing a task removes all words on it and every copy of them, and no others", async () => {
    const team = await startWorkTeam(dialect)
    const { add, tess, dev, ira, human } = team
    await add("Use quixotherm", { text: "Use\nquixotherm", intent: "quixotherm", owner: "dev", key: "a" })
    await dev.call("progressTask", { id: "t1", text: "quixotherm found" })
    await dev.call("handOffTask", { id: "t1", to: "ira", text: "quixotherm is yours" })
    await finish(ira, "t1", { result: "quixotherm used", data: ["quixotherm"] })
    await add("Review", { reviews: "t1" })
    await finish(tess, "t2", { verdict: "needs_iteration", result: "Tabs break it." })
    await tess.send("ira", "About this one", { ref: "task:t1" })

    expect(await human.call("erase", { id: "t1" })).toMatchObject({ tasks: 2 })
    expect(await placesOf(team, "quixotherm")).toEqual([])
    expect(await team.task("t1")).toMatchObject({ state: "done", title: "(erased)", result: "(erased)", data: null })
    expect(await team.task("t3")).toMatchObject({ title: "(erased)", text: "Tabs break it." })
    expect(await history(team)).toEqual(
      expect.arrayContaining(["About this one", 't1 "(erased)" needs iteration: Tabs break it.']),
    )
    expect(await human.call("verify", {})).toMatchObject({ ok: true })
    expect(await refusal(human.call("erase", { task: "t9" }))).toMatchObject({ code: "not_found" })
    expect(await refusal(human.call("erase", { task: "t1", member: "dev" }))).toMatchObject({ code: "invalid_input" })
  })

  test("a repeated call gives its first result, without the erased words", async () => {
    const { add, tess, dev, human } = await startWorkTeam(dialect)
    await add("Parse")
    await tess.call("addTask", { title: "quixotherm" })
    const claiming = (id) => dev.call("claimTask", { id, key: id })
    const [other, hers] = [await claiming("t1"), await claiming("t2")]
    await human.call("erase", { member: "tess" })
    expect(await claiming("t1")).toEqual(other)
    expect(await claiming("t2")).toEqual({ ...hers, title: "(erased)", text: "(erased)" })
  })
})

test("the owner of a task that has lost its text is woken, and so is the lead", async () => {
  const { add, dev, ralph, human, wakeTexts } = await startWorkTeam("sqlite")
  await claim(dev, (await add("Parse")).id)
  await human.call("erase", { task: "t1" })
  for (const member of [dev, ralph])
    expect(await wakeTexts(member)).toEqual([expect.stringContaining("human has erased words in t1")])
})

test.for([
  ["an assignment", ({ tess }) => tess.call("editTask", { id: "t1", owner: "ira" })],
  ["a handoff", ({ tess }) => tess.call("handOffTask", { id: "t1", to: "ira", text: "Yours" })],
])("an owner still hears of its task when %s that it hadn't read is erased", async ([, give]) => {
  const team = await startWorkTeam("sqlite")
  await team.add("Parse", { owner: "tess" })
  await give(team)
  await team.human.call("erase", { member: "tess" })
  expect(await team.task("t1")).toMatchObject({ owner: "ira", title: "Parse" })
  expect(await team.wakeTexts(team.ira)).toEqual([expect.stringMatching(/t1 .*see the task/)])
})

test("the hub's answer on how the team is loses only what that member reported", async () => {
  const team = await startWorkTeam("sqlite")
  await team.tess.call("report", { activity: "quixotherm" })
  await team.dev.call("report", { activity: "Parsing" })
  const { answer } = await team.human.send("general", "How is the team doing?")
  await team.human.call("erase", { member: "tess" })
  expect((await team.human.show(answer)).text).toMatch(/tess: .*\(erased\)[\s\S]*dev: .*Parsing/)
})
