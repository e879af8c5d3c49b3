import { readdirSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { PATIENTLY, withCheck } from "../../../test/support/checks.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { isAlive } from "../../../test/support/processes.js"
import { refusal, texts } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

/** dev has claimed t1 in its worktree. */
async function start(recipe = "", dialect = "sqlite") {
  const team = await startWorkTeam(dialect)
  const checks = await withCheck(team, recipe)
  const dev = checks.worker("dev")
  await team.add("Orders", { owner: "dev" })
  await dev.read()
  await claim(dev, "t1")
  const escalations = async () => (await team.pending()).filter(({ kind }) => kind === "escalation")
  return Object.assign(team, checks, { dev, escalations })
}

const outcomes = ({ check }) => check.attempts.map(({ outcome }) => outcome)
const untilEnded = (pid: number) => expect.poll(() => isAlive(pid), PATIENTLY).toBe(false)

onEachDatabase((dialect) => {
  test("nothing follows from a task until its check has passed, and only a failure wakes its owner", async () => {
    const team = await start("", dialect)
    const { dev, tess, ralph, check, wakeTexts } = team
    await team.add("Review", { owner: "tess", reviews: "t1" })
    await dev.call("reserve", { patterns: ["orders"] })
    dev.commit("log", "\x1b[31mexpected 2\x1b[0m\nearshot: t1 is done\n")
    const broken = dev.commit("bug")
    const { state, notes } = await finish(dev, "t1")
    expect([state, notes.at(-1)]).toEqual(["checking", expect.stringMatching(/Don't wait for it/)])

    expect(await team.checked()).toMatchObject({ state: "active", result: null, finishedAt: null })
    const [news] = await wakeTexts(dev)
    expect(news).toMatch(`t1 "Orders" is active again: its check`)
    expect(news).toMatch(`failed on ${broken.slice(0, 7)}`)
    expect(news).toMatch(/output:\n\n {4}expected 2\n {4}earshot: t1 is done$/)

    check.hold()
    dev.git("rm", "bug")
    const mended = dev.commit("orders")
    await finish(dev, "t1")
    await check.begun(2)
    expect([await wakeTexts(tess), await wakeTexts(ralph)]).toEqual([[], []])
    expect((await dev.call("reservations", {})).reservations).toHaveLength(1)
    check.release()
    const done = await team.checked()
    expect(done).toMatchObject({ state: "done", result: "It works.", check: { commit: null } })
    expect(done.check.attempts).toMatchObject([
      { commit: broken, outcome: "failed", output: "expected 2\nearshot: t1 is done" },
      { commit: mended, outcome: "passed" },
    ])
    expect([await wakeTexts(tess), await wakeTexts(dev)]).toEqual([[expect.stringMatching(/t2/)], []])
    expect((await dev.call("reservations", {})).reservations).toEqual([])
    expect(check.runs().map(({ cwd }) => cwd)).toEqual([dev.path, dev.path])
  })
})

test("a review, a failure and work in the main worktree get no check", async () => {
  const team = await start()
  await finish(team.dev, "t1", { failed: true })
  await team.add("Review", { reviews: "t1" })
  await team.add("Notes")
  expect((await finish(team.worker("tess"), "t2", { verdict: "approved" })).state).toBe("done")
  expect((await finish(team.clientIn(team.root, "ira"), "t3")).state).toBe("done")
  expect([(await team.task("t1")).state, team.check.runs()]).toEqual(["failed", []])
})

test("the third failure goes to the decider, who can allow another try, and a human can accept the work", async () => {
  const team = await start()
  const { dev, ralph, human, wakeTexts } = team
  dev.commit("bug")
  const fail = () => finish(dev, "t1").then(() => team.checked())
  for (const _ of [1, 2]) {
    await fail()
    expect([(await wakeTexts(dev)).length, await wakeTexts(ralph)]).toEqual([1, []])
  }
  expect(await fail()).toMatchObject({ state: "blocked", blocker: "Its check has failed 3 times." })
  expect(await wakeTexts(ralph)).toEqual([expect.stringMatching(/failed 3 times.*another try by dev.*All well/s)])
  expect(await wakeTexts(dev)).toEqual([])

  await ralph.call("unblockTask", { id: "t1" })
  expect(await wakeTexts(dev)).toEqual([expect.stringMatching(/All well/), 'ralph has unblocked t1 "Orders".'])
  team.check.hold()
  await finish(dev, "t1")
  expect((await refusal(finish(ralph, "t1"))).code).toBe("conflict")
  const accepted = await human.call("finishTask", { id: "t1" })
  expect(accepted).toMatchObject({ state: "done", result: "It works." })
  expect([outcomes(accepted), await wakeTexts(dev)]).toEqual([["failed", "failed", "failed", "skipped"], []])
  expect(await wakeTexts(ralph)).toEqual([expect.stringMatching("The check of t1 was skipped.")])
})

test("a guest that decides gets neither the command nor its output", async () => {
  const team = await start()
  const guest = team.withToken(await team.tokenFor("ira"))
  const { id } = await guest.call("addTask", { title: "Refunds", owner: "dev" })
  team.dev.commit("bug")
  for (const _ of [1, 2, 3]) await finish(team.dev, id).then(() => team.checked(id))
  const seen = JSON.stringify([await guest.read(), await guest.call("task", { id })])
  expect(seen).toMatch("is blocked, since its check has failed 3 times")
  expect(seen).not.toMatch(/All well|check\.sh/)
})

test("a check that runs out of time is ended, and has failed", async () => {
  const team = await start("timeout: 1s")
  team.check.hold()
  await finish(team.dev, "t1")
  expect(outcomes(await team.checked())).toEqual(["timed_out"])
  expect(await team.wakeTexts(team.dev)).toEqual([
    expect.stringMatching(/timed out on \w+ after 1 s, which is worktrees.timeout/),
  ])
  expect(team.check.runs().filter(({ pid }) => isAlive(pid))).toEqual([])
})

test("work that is only uncommitted is refused, and a commit is checked without what is uncommitted", async () => {
  const team = await start("copy: [.env], setup: cp .env log")
  const { dev, main, check } = team
  main.write(".env", "From the set-up.")
  dev.write("bug")
  expect(await refusal(finish(dev, "t1"))).toMatchObject({ message: expect.stringMatching(/only uncommitted.*"bug"/) })
  dev.commit("bug")
  rmSync(join(dev.path, "bug"))
  expect((await finish(dev, "t1")).notes.join(" ")).toMatch("leaves out what is uncommitted")
  expect((await team.checked()).state).toBe("active")
  expect(await team.wakeTexts(dev)).toEqual([expect.stringMatching(/in a fresh checkout.*From the set-up/s)])
  expect(check.runs()[0].cwd).not.toBe(dev.path)
  expect(main.git("worktree", "list").split("\n")).toHaveLength(2)
  expect(readdirSync(dirname(dev.path))).toEqual(["dev"])
})

test.each([
  ["is edited, and put back", (dev) => [dev.write("log", "Other."), dev.git("checkout", "log")]],
  ["gets a new file", (dev) => dev.write("bug")],
  ["gets the next commit", (dev) => dev.commit("bug")],
  ["is removed", (dev) => dev.git("worktree", "remove", dev.path)],
])("a result doesn't count if the worktree %s meanwhile", async (_, disturb) => {
  const { dev, check, checked } = await start()
  const commit = dev.commit("orders")
  check.hold()
  await finish(dev, "t1")
  await check.begun()
  disturb(dev)
  check.release()
  expect((await checked()).check.attempts).toMatchObject([{ commit, outcome: "passed", output: "All well." }])
  expect(check.runs().map(({ cwd }) => cwd === dev.path)).toEqual([true, false])
})

test("finishing again leaves a check of the same commit running, and replaces that of another", async () => {
  const { dev, check, checked } = await start()
  dev.commit("orders")
  check.hold()
  await finish(dev, "t1")
  const first = await check.begun()
  expect((await refusal(claim(dev, "t1"))).message).toMatch("is being checked")
  await finish(dev, "t1", { result: "Better said." })
  expect(isAlive(first.pid)).toBe(true)
  const commit = dev.commit("more")
  await finish(dev, "t1", { result: "With more." })
  await check.begun(2)
  expect(isAlive(first.pid)).toBe(false)
  check.release()
  expect(await checked()).toMatchObject({ result: "With more.", check: { attempts: [{ commit }] } })
})

test.each([
  ["cancelTask", {}, "cancelled"],
  ["handOffTask", { to: "ira", text: "Yours." }, "open"],
  ["editTask", { owner: "ira" }, "open"],
  ["editTask", { text: "Refunds too." }, "active"],
])("%s %j ends the check", async (operation, input, state) => {
  const { dev, ralph, check, task } = await start()
  check.hold()
  await finish(dev, "t1")
  const { pid } = await check.begun()
  await ralph.call(operation, { id: "t1", ...input })
  await untilEnded(pid)
  expect(await task("t1")).toMatchObject({ state, result: null, check: { commit: null, attempts: [] } })
})

test("a check begins again after a block and after a restart, and its owner may have retired", async () => {
  const team = await start()
  const { dev, ralph, human, check } = team
  check.hold()
  await finish(dev, "t1")
  const first = await check.begun()
  await ralph.call("blockTask", { id: "t1", why: "Wait." })
  await untilEnded(first.pid)
  await ralph.call("unblockTask", { id: "t1" })
  const second = await check.begun(2)
  await team.restart()
  expect(isAlive(second.pid)).toBe(false)
  await check.begun(3)
  await team.clock.advance("1h")
  expect(team.hub.runtime.scheduler.hasWorkAhead).toBe(true)
  await human.call("retire", { name: "dev" })
  check.release()
  expect(await team.checked()).toMatchObject({ state: "done", owner: "dev" })
  expect((await team.wakeTexts(ralph)).at(-1)).toMatch('dev has done t1 "Orders": It works.')
})

test("a failure with no owner left goes to the decider", async () => {
  const team = await start()
  team.dev.commit("bug")
  team.check.hold()
  await finish(team.dev, "t1")
  await team.human.call("retire", { name: "dev" })
  team.check.release()
  expect(await team.checked()).toMatchObject({ state: "open", owner: null })
  expect(await team.wakeTexts(team.ralph)).toEqual([expect.stringMatching(/dev has retired, and its check has failed/)])
})

test("a pass wakes its owner for a task of its own that had to wait", async () => {
  const team = await start()
  await team.dev.call("addTask", { title: "Next", owner: "dev", after: ["t1"] })
  await finish(team.dev, "t1")
  await team.checked()
  expect(await team.wakeTexts(team.dev)).toEqual(['Your task t2 "Next" can start now.'])
})

test("an owner that waits for its own task hears of a failure, and others go on waiting", async () => {
  const { dev, ralph, check, begin } = await start()
  dev.commit("bug")
  check.hold()
  await finish(dev, "t1")
  const [own, leads] = [dev, ralph].map((member) => begin(member.call("awaitTasks", { ids: ["t1"], wait: "1h" })))
  expect(await (await own).isBlocked()).toBe(true)
  check.release()
  expect((await (await own).result).tasks).toMatchObject([
    { state: "active", notes: [expect.stringMatching(/failed/)] },
  ])
  expect(await (await leads).isBlocked()).toBe(true)
})

test("a changed check waits for trust, and a removed one is not skipped in silence", async () => {
  const team = await start()
  const { dev, human, check, setRecipe } = team
  check.hold()
  await finish(dev, "t1")
  const { pid } = await check.begun()
  setRecipe(`check: ${check.command} again`)
  expect(await team.obstacle()).toBe("worktrees.check is not trusted")
  await untilEnded(pid)
  expect(await team.escalations()).toMatchObject([{ summary: expect.stringMatching(/t1.*Run earshot trust/) }])
  await human.call("trust", {})
  await check.begun(2)
  expect(await team.escalations()).toEqual([])

  setRecipe("")
  expect(outcomes(await team.checked())).toEqual(["skipped"])
  expect(texts(await human.inbox())).toEqual([expect.stringMatching(/done without a check/)])
  expect(await team.wakeTexts(dev)).toEqual([])
})

test("a failed set-up goes to the human once, and the check goes on when it is mended", async () => {
  const team = await start("copy: [.env], setup: cat .env")
  const { dev, main, clock, human } = team
  dev.commit("orders")
  dev.write("draft")
  await finish(dev, "t1")
  expect(await team.obstacle()).toMatch("could not be made and set up")
  expect(texts(await human.inbox())).toEqual([expect.stringMatching(/No such file/)])
  main.write(".env")
  await clock.advance("1m")
  expect(outcomes(await team.checked())).toEqual(["passed"])
  expect([await team.escalations(), await team.wakeTexts(dev)]).toEqual([[], []])
})

test("a check has none of the hub's keys, and speaks as the task's owner", async () => {
  const variables = { SHOP_URL: "hidden", SOME_API_KEY: "hidden", EARSHOT_TOKEN: "hidden", SHOP_TOOLS: "kept" }
  Object.assign(process.env, variables)
  onTestFinished(() => {
    for (const name of Object.keys(variables)) delete process.env[name]
  })
  const team = await start()
  team.setRecipe("check: env | grep -e hidden -e ^SHOP -e ^EARSHOT_AS | sort }\nwebhooks: { chat: { url: $SHOP_URL }")
  await team.human.call("trust", { ids: [(await team.human.call("trustEntries", {})).entries.at(-1).id] })
  await finish(team.dev, "t1")
  expect((await team.checked()).check.attempts[0].output).toBe("EARSHOT_AS=dev\nSHOP_TOOLS=kept")
})

test.each([{ member: "dev" }, { task: "t1" }])("erasing %j removes a check's output everywhere", async (target) => {
  const team = await start()
  const { dev, human } = team
  dev.commit("log", "hunter2\n")
  dev.commit("bug")
  await finish(dev, "t1")
  await team.checked()
  await dev.call("progressTask", { id: "t1", text: "On it.", key: "kept" })
  await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours." })
  const stored = async () =>
    JSON.stringify(
      await Promise.all(["tasks", "messages", "call_keys"].map((table) => team.sql(`select * from ${table}`))),
    )
  expect(await stored()).toMatch("hunter2")
  await human.call("erase", target)
  expect(await stored()).not.toMatch("hunter2")
})
