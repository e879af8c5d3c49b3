import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, test } from "vitest"
import { withCheck } from "../../../test/support/checks.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { hostedTeam, script, scriptedModel } from "../../../test/support/hosted.js"
import { startTeam } from "../../../test/support/team.js"
import { jsonLines } from "../../../test/support/transcripts.js"
import { openWindow } from "../../../test/support/windows.js"
import { frameUsage } from "../../contract/wording/usage.js"
import { spendingOfAcp } from "./hosted-tokens.js"

const UNKNOWN = { input: null, cached: null, output: null }

async function start(dialect = "sqlite") {
  const team = await startTeam(dialect, "members: { ada: {}, bob: {}, bot: {} }")
  const tick = () => team.clock.advance("1s")
  const pathOf = (conversation: string) => join(team.root, `${conversation}.jsonl`)
  let responses = 0

  /** A line of Claude Code's transcript. */
  const response = (input: number, usage = {}, id = `msg_${++responses}`) => ({
    type: "assistant",
    timestamp: new Date(team.clock.now()).toISOString(),
    message: { id, model: "scripted", usage: { input_tokens: input, ...usage } },
  })

  async function open(name: string, conversation = name, cwd = team.root) {
    const window = await openWindow(team, { name, conversation, cwd })
    const write = (...records) => appendFileSync(pathOf(window.conversation), jsonLines(...records))
    async function spend(input: number) {
      await tick()
      write(response(input))
      await tick()
    }
    const prompt = () => window.hook("prompt", { transcript: pathOf(window.conversation) })
    const stop = async () => (await window.told("stop")) && window.hook("stop")
    const task = (operation: string, id: string, rest = {}) => team.as(name).call(operation, { id, ...rest })
    async function turn(input: number) {
      await prompt()
      await spend(input)
      await stop()
    }
    return Object.assign(window, { write, spend, prompt, stop, task, turn })
  }

  const report = (since?: string) => team.human.call("usage", { since })
  return Object.assign(team, {
    tick,
    pathOf,
    response,
    open,
    report,
    of: async (name: string) => (await report()).members.find((one) => one.name === name),
    /** Input tokens and turns, by name. */
    async spent(since?: string) {
      const { members, tasks } = await report(since)
      return Object.fromEntries([...members, ...tasks].map(({ name, input, turns }) => [name, [input, turns]]))
    },
    async addTasks(count: number) {
      for (let added = 0; added < count; added++) await team.human.call("addTask", { title: "Work" })
    },
  })
}

onEachDatabase((dialect) => {
  test("a request counts once, however often it is written and read, and outlives its file", async () => {
    const team = await start(dialect)
    const ada = await team.open("ada")
    await ada.prompt()
    const cache = { cache_creation_input_tokens: 20, cache_read_input_tokens: 300 }
    ada.write(team.response(100, { ...cache, output_tokens: 1 }, "same"))
    expect(await team.of("ada")).toEqual({ name: "ada", turns: 1, input: 120, cached: 300, output: 1 })

    const [last, next] = [team.response(100, { ...cache, output_tokens: 40 }, "same"), jsonLines(team.response(5))]
    appendFileSync(team.pathOf("ada"), `${jsonLines(last, last)}not JSON\n${next.slice(0, -9)}`)
    await Promise.all([team.report(), team.report(), team.report()])
    expect(await team.of("ada")).toMatchObject({ input: 120, cached: 300, output: 40 })
    await team.restart()
    appendFileSync(team.pathOf("ada"), next.slice(-9))
    await ada.stop()
    expect(await team.of("ada")).toMatchObject({ input: 125 })

    // The file is written anew without its first line, once the hub has forgotten the ids.
    await team.clock.advance("1h")
    await ada.turn(1000)
    await team.report()
    writeFileSync(team.pathOf("ada"), readFileSync(team.pathOf("ada"), "utf8").replace(/.*\n/, ""))
    await ada.turn(2000)
    await team.report()
    rmSync(team.pathOf("ada"))
    expect(await team.of("ada")).toEqual({ name: "ada", turns: 3, input: 3125, cached: 300, output: 40 })
  })

  test("tasks get what was spent while they were in hand, and the rest of those turns", async () => {
    const team = await start(dialect)
    const [ada, bob] = [await team.open("ada"), await team.open("bob")]
    await team.addTasks(4)
    await ada.turn(7)
    await ada.prompt()
    await ada.spend(1)
    // What has been counted already moves to the task too.
    await team.report()
    await ada.task("claimTask", "t1")
    await ada.spend(10)
    await ada.task("finishTask", "t1", { result: "Done" })
    await ada.spend(100)
    await team.report()
    await ada.task("claimTask", "t2")
    await ada.spend(1000)
    await ada.stop()

    await ada.prompt()
    await ada.task("claimTask", "t3")
    await ada.spend(20_001)
    await ada.task("finishTask", "t2", { result: "Done" })
    await ada.spend(30)
    await ada.task("handOffTask", "t3", { to: "bob", text: "Yours" })
    await ada.spend(4)
    await ada.stop()
    await ada.turn(9)

    await bob.prompt()
    await bob.spend(500)
    await bob.task("claimTask", "t3")
    await bob.task("finishTask", "t3", { result: "Done" })
    await bob.spend(60)
    await bob.task("finishTask", "t4", { result: "Never claimed" })
    await bob.spend(2)
    await bob.stop()
    expect(await team.spent()).toEqual({
      ada: [21_162, 4],
      bob: [562, 1],
      t1: [11, 1],
      t2: [11_100, 2],
      t3: [10_535, 2],
      t4: [62, 1],
    })
  })

  test("`since` goes by the time of a request, and old rows are folded into hours", async () => {
    const team = await start(dialect)
    const ada = await team.open("ada")
    await team.addTasks(1)
    await ada.prompt()
    await ada.task("claimTask", "t1")
    for (let request = 0; request < 5; request++) {
      await team.clock.sleep("5m")
      await ada.spend(10)
    }
    expect(await team.spent("8m")).toEqual({ ada: [20, 0], t1: [20, 0] })
    await ada.task("finishTask", "t1", { result: "Done" })
    await ada.hook("end")
    await team.clock.sleep("3d")
    await team.report()
    await (await team.open("ada", "later")).turn(3)
    expect(await team.spent()).toEqual({ ada: [53, 2], t1: [50, 1] })
    expect(await team.spent("1d")).toEqual({ ada: [3, 1] })
    expect(await team.sql("select * from usage")).toHaveLength(3)
    expect((await team.human.call("standup", {})).markdown).toContain(
      "Spent in that time: 3 tokens (3 input, 0 cached, 0 output) in 1 turn.\n",
    )
  })
})

test("a member gets only what a conversation spent while it had it, through resume, fork and clear", async () => {
  const team = await start()
  writeFileSync(team.pathOf("old"), jsonLines(team.response(9000)))
  await team.tick()
  const ada = await team.open("ada", "old")
  await ada.turn(1)
  const subagent = join(team.root, "old", "subagents", "agent-1.jsonl")
  mkdirSync(dirname(subagent), { recursive: true })
  writeFileSync(subagent, jsonLines(team.response(10)))
  await team.tick()

  ada.conversation = "fork"
  writeFileSync(team.pathOf("fork"), readFileSync(team.pathOf("old")))
  await ada.turn(100)
  await ada.hook("end")
  await ada.spend(8000)
  await team.report()
  await ada.spend(7000)

  const bob = await team.open("bob", "fork")
  await bob.turn(2)
  const both = await team.open("ada", "fork")
  await both.turn(1000)
  await bob.turn(20)
  expect(await team.spent()).toEqual({ ada: [1111, 3], bob: [22, 2] })
})

test("a task gets the rework after a failed check, and nothing while it is being checked", async () => {
  const team = await start()
  const { worker, check, checked } = await withCheck(team)
  const inWorktree = worker("ada")
  const ada = await team.open("ada", "ada", inWorktree.path)
  await team.addTasks(1)
  await ada.prompt()
  await inWorktree.call("claimTask", { id: "t1" })
  await ada.spend(1)
  inWorktree.commit("bug")
  check.hold()
  await inWorktree.call("finishTask", { id: "t1", result: "Done" })
  await ada.stop()
  await ada.turn(10)
  check.release()
  expect(await checked()).toMatchObject({ state: "active" })
  await ada.turn(100)
  expect(await team.spent()).toEqual({ ada: [111, 3], t1: [101, 2] })
})

test("a check that fails while its agent is down leaves nothing unknown", async () => {
  const team = await start()
  const { worker, check, checked } = await withCheck(team)
  const inWorktree = worker("ada")
  const ada = await team.open("ada", "ada", inWorktree.path)
  await team.addTasks(1)
  await ada.prompt()
  await inWorktree.call("claimTask", { id: "t1" })
  await ada.spend(5)
  inWorktree.commit("bug")
  check.hold()
  await inWorktree.call("finishTask", { id: "t1", result: "Done" })
  await ada.stop()
  await ada.hook("end")
  check.release()
  expect(await checked()).toMatchObject({ state: "active" })
  const spent = { turns: 1, input: 5, cached: 0, output: 0 }
  expect(await team.report()).toEqual({ members: [{ name: "ada", ...spent }], tasks: [{ name: "t1", ...spent }] })
})

test("a transcript in which no request can be found gives unknown, not zero", async () => {
  const team = await start()
  const ada = await team.open("ada")
  await ada.prompt()
  const { message, ...record } = team.response(1)
  ada.write({ ...record, message: { id: message.id, spent: message.usage } })
  await ada.stop()
  expect(await team.of("ada")).toEqual({ name: "ada", turns: 1, ...UNKNOWN })
})

test("counts are stored without being asked for, and go on when the clock is set back", async () => {
  const team = await start()
  const ada = await team.open("ada")
  await ada.turn(5)
  await team.clock.advance("10s")
  await expect.poll(() => team.sql("select input from usage")).toEqual([{ input: 5 }])
  team.clock.setBack("1h")
  await ada.turn(10)
  ada.conversation = "fork"
  writeFileSync(team.pathOf("fork"), readFileSync(team.pathOf("ada")))
  await ada.turn(100)
  expect(await team.spent()).toEqual({ ada: [115, 3] })
})

test("what is not reported is unknown, and a sum that lacks it says so", async () => {
  const team = await start()
  const [ada, bob] = [await team.open("ada"), await team.open("bob")]
  await team.addTasks(1)
  await team.as("bot").call("claimTask", { id: "t1" })
  await bob.prompt()
  await bob.stop()
  await ada.turn(1500)
  await ada.turn(0)
  const report = await team.report()
  expect(report).toEqual({
    members: [
      { name: "ada", turns: 2, input: 1500, cached: 0, output: 0, isPartial: true },
      { name: "bob", turns: 1, ...UNKNOWN },
      { name: "bot", turns: null, ...UNKNOWN },
    ],
    tasks: [{ name: "t1", turns: null, ...UNKNOWN }],
  })
  expect(frameUsage(report)).toContain("\nbob: an unknown number of tokens in 1 turn\n")
  expect((await team.human.call("standup", {})).markdown).toContain(
    "at least 1.5k tokens (1.5k input, 0 cached, 0 output) in 3 turns. No tokens were reported for some turns of ada, bob or bot.",
  )
  expect(await team.withToken(await team.tokenFor("bob")).call("usage", {})).toEqual({
    members: [report.members[1]],
    tasks: [],
  })

  // A file that turns up is read after all, and one that vanishes in the middle of a turn leaves a gap.
  await bob.prompt()
  await bob.spend(8)
  expect(await team.of("bob")).toEqual({ name: "bob", turns: 2, input: 8, cached: 0, output: 0 })
  rmSync(team.pathOf("bob"))
  expect(await team.of("bob")).toMatchObject({ input: 8, isPartial: true })
})

describe("hosted agents", () => {
  test("a model's tokens go to its task, and a command's are unknown", async () => {
    const claim = { tool: "task", args: { action: "claim", id: "t1" } }
    const model = await scriptedModel(
      "openai",
      claim,
      { tool: "task", args: { action: "done", id: "t1", text: "Ok" } },
      "Ok",
    )
    const members = { mo: { run: model.run }, cmd: { run: { command: script("console.log('Ok')") } } }
    const team = await hostedTeam("sqlite", { members })
    await team.human.call("addTask", { title: "Work", owner: "mo" })
    await team.human.send("cmd", "Go")
    await team.turnsEnded(2)
    const spent = { turns: 1, input: 270, cached: 0, output: 30 }
    expect(await team.human.call("usage", {})).toEqual({
      members: [
        { name: "mo", ...spent },
        { name: "cmd", turns: 1, ...UNKNOWN },
      ],
      tasks: [{ name: "t1", ...spent }],
    })
  })

  test.each([
    ["apart", { inputTokens: 300, cachedWriteTokens: 100, outputTokens: 30, totalTokens: 1050 }],
    ["with the cache in the input", { inputTokens: 1000, outputTokens: 30, totalTokens: 1030 }],
    ["with the thoughts in the output", { inputTokens: 400, outputTokens: 50, totalTokens: 1050 }],
  ])("ACP's kinds of tokens are told %s", (_, usage) => {
    const { tokens } = spendingOfAcp({ ...usage, cachedReadTokens: 600, thoughtTokens: 20 })
    expect(tokens).toEqual({ input: 400, cached: 600, output: 50 })
  })
})

test("a damaged line leaves the sums beside it partial, and no others", async () => {
  const team = await start()
  const ada = await team.open("ada")
  await team.addTasks(3)
  const work = async (id: string) => {
    await ada.prompt()
    await ada.task("claimTask", id)
    await ada.spend(10)
    await ada.task("finishTask", id, { result: "Done." })
    await ada.stop()
    await team.tick()
  }
  await work("t1")
  await work("t2")
  expect(await team.of("ada")).not.toHaveProperty("isPartial")
  appendFileSync(team.pathOf("ada"), `${JSON.stringify(team.response(500)).slice(0, -3)}\n`)
  await work("t3")

  const { members, tasks } = await team.report()
  expect(members[0]).toMatchObject({ name: "ada", input: 30, isPartial: true })
  expect(tasks.flatMap(({ name, isPartial }) => (isPartial ? name : []))).toEqual(["t2", "t3"])
})
