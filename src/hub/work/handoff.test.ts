import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

/** dev has started t1, and handed it to ira. */
async function handedOff(dialect) {
  const team = await startWorkTeam(dialect)
  await claim(team.dev, (await team.add("Parse", { text: "Parse the config" })).id)
  await team.dev.call("progressTask", { id: "t1", text: "Lexer done" })
  await team.dev.call("handOffTask", { id: "t1", to: "ira", text: "Your turn", evidence: "12 tests pass" })
  const [handoff] = await team.wake(team.ira)
  return { ...team, handoff }
}

onEachDatabase((dialect) => {
  test("a handoff carries the task, and claiming answers it without a wake", async () => {
    const { handoff, dev, ira, wake } = await handedOff(dialect)
    expect(handoff).toMatchObject({
      kind: "handoff",
      from: "dev",
      text: expect.stringMatching(/^Your turn\n/),
      ref: { type: "task", value: "t1" },
      data: { evidence: "12 tests pass", task: { text: "Parse the config", progress: [{ text: "Lexer done" }] } },
    })
    expect(await claim(ira, "t1")).toMatchObject({ state: "active", owner: "ira" })
    expect(await dev.requestState(handoff.id)).toBe("answered")
    expect(await wake(dev)).toEqual([])
    expect(await dev.read()).toMatchObject([{ kind: "response", via: "hub", replyTo: handoff.id }])
  })

  test.for([
    ["a rejection", ({ ira, handoff }) => ira.reply(handoff.id, "Not my field", { kind: "rejection" })],
    ["withdrawing the handoff", ({ dev, handoff }) => dev.withdraw(handoff.id)],
    [
      "a rejection after another reply",
      async ({ ira, handoff }) => {
        await ira.reply(handoff.id, "Which config is it?")
        await ira.reply(handoff.id, "Not my field", { kind: "rejection" })
      },
    ],
  ])("%s gives the task back", async ([, refuse]) => {
    const team = await handedOff(dialect)
    await refuse(team)
    expect(await team.task("t1")).toMatchObject({ state: "active", owner: "dev" })
    expect(await refusal(claim(team.ira, "t1"))).toMatchObject({ code: "conflict" })
  })

  test.for([
    ["dev", 't1 "Parse" is back with dev.', [expect.stringContaining("Task t1 is yours: Parse\n")]],
    [null, 't1 "Parse" has no owner again.', []],
  ])(
    "a task of %s's that the lead hands off goes back as it was when that is rejected",
    async ([owner, notice, mail]) => {
      const { add, ralph, ira, dev, task } = await startWorkTeam(dialect)
      await add("Parse", { owner: owner ?? undefined })
      await ralph.call("handOffTask", { id: "t1", to: "ira", text: "Yours" })
      const [handoff] = await ira.read()
      await dev.read()
      await ira.reply(handoff.id, "No time", { kind: "rejection" })
      expect(await task("t1")).toMatchObject({ state: "open", owner })
      expect(texts(await ralph.read())).toContain(notice)
      expect(texts(await dev.read())).toEqual(mail)
    },
  )

  test("a rejection gives nothing back if it is another's, or comes after the claim", async () => {
    const { handoff, ira, human, task } = await handedOff(dialect)
    await ira.reply(handoff.id, "Which config is it?")
    await human.reply(handoff.id, "Bad idea", { kind: "rejection" })
    await claim(ira, "t1")
    await ira.reply(handoff.id, "Too hard", { kind: "rejection" })
    expect(await task("t1")).toMatchObject({ state: "active", owner: "ira" })
  })

  test.for([
    ["finished", "answered", ({ ira }) => finish(ira, "t1")],
    ["cancelled", "withdrawn", ({ ralph }) => ralph.call("cancelTask", { id: "t1" })],
    ["closed by the human", "withdrawn", ({ human }) => finish(human, "t1")],
  ])("the handoff of a task that is blocked and then %s is %s", async ([, state, end]) => {
    const team = await handedOff(dialect)
    await team.ira.call("blockTask", { id: "t1", why: "No access" })
    await end(team)
    expect(await team.dev.requestState(team.handoff.id)).toBe(state)
  })

  test("a task that is given back stays blocked, and whoever gets it back is told why", async () => {
    const { dev, ira, handoff, task } = await handedOff(dialect)
    await ira.call("blockTask", { id: "t1", why: "No access" })
    await ira.reply(handoff.id, "Not mine", { kind: "rejection" })
    expect(texts(await dev.read())).toContain('t1 "Parse" is yours again. It is blocked: No access.')
    expect(await task("t1")).toMatchObject({ owner: "dev", state: "blocked", blocker: "No access" })
    expect(await dev.call("unblockTask", { id: "t1" })).toMatchObject({ state: "active" })
  })

  test.for([
    ["keeps", "ira"],
    ["rejects", "dev"],
  ])("when its receiver %s a task that can't start yet, %s is woken once it can", async ([choice, owner]) => {
    const team = await startWorkTeam(dialect)
    await team.add("First")
    await team.add("Second", { owner: "dev", after: ["t1"] })
    await team.dev.call("handOffTask", { id: "t2", to: "ira", text: "Yours" })
    const [handoff] = await team.ira.read()
    if (choice === "rejects") await team.ira.reply(handoff.id, "No time", { kind: "rejection" })
    await team.dev.read()
    await finish(team.tess, "t1")
    expect(await team.wake(team.as(owner))).toMatchObject([{ ref: { value: "t2" } }])
  })
})

test("a handoff to one human goes back when another declines it", async () => {
  const team = await startWorkTeam("sqlite")
  await team.human.call("join", { name: "pat", human: true })
  await team.add("Sign the contract", { owner: "dev" })
  await team.dev.call("handOffTask", { id: "t1", to: "pat", text: "Yours" })
  await team.human.reply((await team.pending())[0].id, "Not ours", { kind: "rejection" })
  expect([(await team.task("t1")).owner, await team.pending()]).toEqual(["dev", []])
})
