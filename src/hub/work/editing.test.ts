import { expect, test } from "vitest"
import { refusal, texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

const ORIGINAL = { text: "Drop the orders table", owner: "dev" }
const EDIT = { id: "t1", text: "Keep the orders table" }
const CHANGED = "Task t1 has changed, and now reads: Clean up. Keep the orders table"
const NO_PRODUCTION = "rules: [{ when: { contains: production }, then: { deny: No } }]"

async function withCleanUpTask(settings = "") {
  const team = await startWorkTeam("sqlite", settings)
  await team.add("Clean up", ORIGINAL)
  return Object.assign(team, { edit: (input) => team.ralph.call("editTask", { id: "t1", ...input }) })
}

test.for([
  ["has claimed the task", ({ dev }) => dev.read().then(() => claim(dev, "t1"))],
  ["has read the assignment", ({ dev }) => dev.read()],
  ["has claimed it without reading", ({ dev }) => claim(dev, "t1")],
])("an owner that %s is woken with the new request, and only the latest", async ([, start]) => {
  const team = await withCleanUpTask()
  await start(team)
  await team.edit({ text: "Rename the orders table" })
  expect((await team.edit(EDIT)).notes[0]).toBe("dev has been sent the change. It needs no message.")
  expect(await team.wakeTexts(team.dev)).toEqual([CHANGED])
})

test("an assignment that nobody has read is replaced", async () => {
  const { edit, dev, wake } = await withCleanUpTask()
  await edit({ ...EDIT, priority: "high" })
  expect(await wake(dev)).toMatchObject([
    { text: expect.stringContaining("Task t1 is yours: Clean up. Keep the orders table\n"), priority: "high" },
  ])
})

test("whoever was handed a task hears of an edit, and so does the one who would get it back", async () => {
  const { edit, dev, ira, wakeTexts } = await withCleanUpTask()
  await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours" })
  await edit(EDIT)
  expect((await wakeTexts(ira)).at(-1)).toBe(CHANGED)
  expect(texts(await dev.read())).toEqual([CHANGED])
})

test("a new priority costs no turn, and neither an owner's own edit nor one that changes nothing sends mail", async () => {
  const { edit, dev, wake } = await withCleanUpTask()
  await dev.read()
  await edit(ORIGINAL)
  await dev.call("editTask", EDIT)
  await edit({ priority: "low" })
  expect(await wake(dev)).toEqual([])
  expect(texts(await dev.read())).toEqual(["Task t1 has changed. Its priority is low."])
})

test("owner and editor are both told when a task is finished before an edit was read", async () => {
  const { edit, dev, ralph, wakeTexts } = await withCleanUpTask()
  await claim(dev, "t1")
  await edit(EDIT)
  expect((await finish(dev, "t1")).notes[0]).toContain("ralph changed t1 in a message that you haven't read")
  expect(await wakeTexts(ralph)).toContainEqual(expect.stringContaining("before reading of your change"))
})

test("a claimed task that is put after another stops, and starts again after it", async () => {
  const { add, edit, dev, ira, wakeTexts } = await withCleanUpTask()
  await claim(dev, "t1")
  await add("Back up")
  expect(await edit({ after: ["t2"] })).toMatchObject({ state: "open", waitingFor: ["t2"] })
  expect(await wakeTexts(dev)).toEqual([expect.stringContaining('Stop work on t1 "Clean up"')])
  expect((await refusal(finish(dev, "t1"))).message).toContain("can't start yet")
  await finish(ira, "t2")
  expect(await wakeTexts(dev)).toEqual(["Task t1 is yours: Clean up. Drop the orders table"])
})

test("the lead is told when an owner removes a dependency of its own task", async () => {
  const { add, ira, ralph, wakeTexts } = await withCleanUpTask()
  await add("Deploy", { owner: "ira", after: ["t1"] })
  expect((await ira.call("editTask", { id: "t2", after: [] })).notes).toEqual(["t2 no longer waits for t1."])
  expect(await wakeTexts(ralph)).toEqual([`t2 "Deploy" no longer waits for t1, by ira's edit.`])
})

test("an owner hears that its task has changed even if a rule refuses the new words", async () => {
  const { edit, dev, wakeTexts } = await withCleanUpTask(NO_PRODUCTION)
  await claim(dev, "t1")
  expect((await edit({ text: "Do it in production" })).notes[0]).toContain("refuses this message: No.")
  expect(await wakeTexts(dev)).toEqual(["ralph has changed t1. See the task before you go on."])
})

test.for([
  ["the task is reworded", ({ ralph }) => ralph.call("editTask", { id: "t2", title: "Deploy" })],
  ["the rule is removed", ({ editSettings }) => editSettings("members: { ralph: {}, tess: {}, ira: {}, dev: {} }")],
])("an assignment that a rule denies is predicted, reported, and sent once %s", async ([, fix]) => {
  const team = await withCleanUpTask(NO_PRODUCTION)
  const { notes } = await team.add("Deploy to production", { owner: "ira", after: ["t1"] })
  expect(notes).toEqual([expect.stringContaining("ira won't be sent the task when it can start, since rule 1")])
  expect((await finish(team.dev, "t1")).notes[1]).toContain("ira was not sent t2")
  expect(await team.wakeTexts(team.ralph)).toEqual([expect.stringMatching(/^ira was not sent t2 .* rule 1 .*: No\./)])
  expect(await team.ira.read()).toEqual([])
  await fix(team)
  expect(await team.wakeTexts(team.ira)).toEqual([expect.stringMatching(/^Task t2 is yours: Deploy/)])
})

test("the lead hears when a rule denies the assignment of a revision", async () => {
  const { add, dev, tess, ralph, wakeTexts } = await withCleanUpTask(NO_PRODUCTION)
  await add("Review", { reviews: "t1" })
  await finish(dev, "t1")
  await finish(tess, "t2", { verdict: "needs_iteration", result: "It breaks production" })
  expect(await wakeTexts(ralph)).toEqual([expect.stringContaining("t3, for dev. It was not sent, since rule 1")])
})

test("the lead hears when a rule denies the call to verify, an alert, or a verdict that was for itself", async () => {
  const { add, dev, tess, ralph, wakeTexts } = await startWorkTeam("sqlite", NO_PRODUCTION)
  await add("Ship", { intent: "deploy" })
  await add("Next")
  await finish(dev, "t1", { result: "In production" })
  await dev.call("blockTask", { id: "t2", why: "production is down", affects: ["ira"] })
  await finish(ralph, (await add("Plan")).id)
  await finish(tess, (await add("Review", { reviews: "t3" })).id, { verdict: "approved", result: "Fit for production" })
  expect(await wakeTexts(ralph)).toEqual([
    expect.stringContaining("the call to verify it didn't reach tess"),
    expect.stringContaining("The alert to ira was not sent"),
    expect.stringContaining("tess's verdict"),
  ])
})

test.for([
  ["reassigned", "ira", ({ edit }) => edit({ owner: "ira" })],
  ["handed off", "ira", ({ dev }) => dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours" })],
  ["left by an owner that retires", "ralph", ({ human }) => human.call("retire", { name: "dev" })],
])("a blocked task that is %s stays blocked, and %s is told why", async ([, recipient, changeOwner]) => {
  const team = await withCleanUpTask()
  await claim(team.dev, "t1")
  await team.dev.call("blockTask", { id: "t1", why: "The backup is corrupt" })
  await changeOwner(team)
  expect(await team.task("t1")).toMatchObject({ state: "blocked", blocker: "The backup is corrupt" })
  expect((await team.wakeTexts(team[recipient])).at(-1)).toContain("It is blocked: The backup is corrupt.")
  expect(await team.ralph.call("unblockTask", { id: "t1" })).toMatchObject({ state: "open" })
  expect(await claim(team.ira, "t1")).toMatchObject({ state: "active", owner: "ira" })
})

test("claiming accepts the handoff of a blocked task, which stays blocked", async () => {
  const { dev, ira } = await withCleanUpTask()
  await dev.call("blockTask", { id: "t1", why: "No key" })
  await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours" })
  const [handoff] = await ira.read()
  expect(await claim(ira, "t1")).toMatchObject({ state: "blocked", blocker: "No key" })
  expect(await dev.requestState(handoff.id)).toBe("answered")
})

test.for([
  ["cancels", "cancelTask", {}, 'dev has cancelled t1 "Clean up".'],
  ["drops", "editTask", { owner: "" }, 't1 "Clean up" has no owner now, since dev has dropped it.'],
] as const)("whoever asked for a task hears when its owner %s it", async ([, operation, input, notice]) => {
  const { add, dev, ralph, wakeTexts } = await withCleanUpTask()
  await add("Something else", { owner: "ira" })
  await dev.call(operation, { id: "t1", ...input })
  expect(await wakeTexts(ralph)).toEqual([notice])
})
