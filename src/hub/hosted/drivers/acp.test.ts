import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { CHECKOUT } from "../../../../test/support/cli.js"
import { hostedTeam } from "../../../../test/support/hosted.js"
import { refusal, texts } from "../../../../test/support/team.js"
import { isRunning } from "../../../core/processes.js"

async function withCoder({ flags = [], ...more } = {}) {
  const acp = [process.execPath, join(CHECKOUT, "test/support/acp-agent.mjs"), ...flags]
  const team = await hostedTeam("sqlite", {
    members: { coder: { role: "developer", run: { acp, ...more } }, tess: {} },
  })
  const log = join(team.root, "calls.jsonl")
  return Object.assign(team, {
    calls: (method) =>
      (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [])
        .map((line) => JSON.parse(line))
        .filter((call) => call.method === method),
    ask: async (text) => (await team.answerTo((await team.human.request("coder", text)).id)).text,
    /** Makes the agent ask for a permission. */
    async dialog() {
      const { id } = await team.tess.request("coder", "execute")
      await team.untilState("coder", "waiting")
      await team.quiet()
      const [pending] = await team.pending()
      return { pending, outcome: async () => (await team.answerTo(id, team.tess)).text }
    },
  })
}

test("an agent keeps one session, through its turns, an idle spell and a new hub", async () => {
  const team = await withCoder()
  expect([await team.ask("Hi"), await team.ask("Hi")]).toEqual(["Hello.", "Hello."])
  expect(await team.member("coder")).toMatchObject({ context: 0.3, hosted: { tokens: { today: 84, budget: null } } })
  const [first, second] = team.calls("prompt")
  expect(first.text).toContain("You are coder (developer)")
  expect(second).toMatchObject({ pid: first.pid, text: expect.not.stringContaining("You are coder") })

  await team.clock.advance("10m")
  expect(isRunning(first.pid)).toBe(false)
  expect(await team.ask("Hi")).toBe("Hello.")
  await team.restart()
  expect(team.calls("prompt").filter(({ pid }) => isRunning(pid))).toEqual([])
  expect(await team.ask("Hi")).toBe("Hello.")
  expect(team.calls("prompt").map(({ sessionId }) => sessionId)).toEqual(Array(4).fill(first.sessionId))
  expect(team.calls("mode").map(({ modeId }) => modeId)).toEqual(Array(3).fill("default"))
})

test("an agent that can't load a session stays up, and after a restart is told what went before", async () => {
  const team = await withCoder({ flags: ["--forgets"] })
  await team.ask("Remember the blue door")
  await team.clock.advance("1h")
  expect(isRunning(team.calls("new")[0].pid)).toBe(true)
  await team.restart()
  await team.ask("Which door?")
  expect(team.calls("prompt")[1].text).toMatch(/Earlier:.*blue door/s)
})

test.for([
  ["1", {}, "once"],
  ["yes", {}, "once"],
  ["2", {}, "always"],
  ["Deny", {}, "no"],
  ["yes, but not the cache", {}, "no"],
  ["Allow once", { kind: "rejection" }, "no"],
])("the reply %j %j to a permission request selects the option %s", async ([text, options, expected]) => {
  const team = await withCoder()
  const { pending, outcome } = await team.dialog()
  expect(pending).toMatchObject({ from: "coder", summary: "May I execute: Clean up" })
  expect(await team.human.show(pending.id)).toMatchObject({
    text: expect.stringContaining("rm -r build"),
    options: ["Allow once", "Allow from now on: Always", "Deny"],
  })
  await team.human.reply(pending.id, text, options)
  expect(await outcome()).toBe(expected)
  expect(await team.turnsEnded(1)).toEqual(["done"])
  expect([await team.pending(), (await team.member("coder")).unread]).toEqual([[], 0])
})

test("a permission is denied by silence, can't be granted by an agent, and its wait doesn't count towards the timeout", async () => {
  const team = await withCoder({ timeout: "1m" })
  const { pending, outcome } = await team.dialog()
  expect((await refusal(team.tess.reply(pending.id, "Allow once"))).code).toBe("not_found")
  await team.clock.advance("10m")
  expect(await outcome()).toBe("no")
  expect(await team.pending()).toEqual([])
})

test("only the kinds of tool under allow are granted unasked", async () => {
  const team = await withCoder({ allow: "read, search" })
  expect(await team.ask("read")).toBe("once")
  expect((await team.dialog()).pending).toMatchObject({ from: "coder" })
})

test("a hub that stops takes its permission request back", async () => {
  const team = await withCoder()
  const { pending } = await team.dialog()
  await team.restart()
  expect(await team.human.requestState(pending.id)).toBe("withdrawn")
  await team.untilState("coder", "waiting")
})

test("after a crash an agent goes on in its session, and what it sent is not sent again", async () => {
  const team = await withCoder()
  const { id } = await team.human.request("coder", "crash")
  await team.turnsEnded(1)
  expect((await team.member("coder")).hosted.hindrance.why).toContain("its agent exited with status 7")
  await team.clock.advance("2s")
  expect((await team.answerTo(id)).text).toBe("Recovered.")
  expect(texts(await team.tess.read())).toEqual(["Halfway there"])
})

test("the timeout ends an agent with all that it started", async () => {
  const team = await withCoder()
  await team.human.request("coder", "hang")
  await expect.poll(() => team.calls("child")).toHaveLength(1)
  await team.clock.advance("30m")
  await team.turnsEnded(1)
  const [{ pid, child }] = team.calls("child")
  expect([pid, child].filter(isRunning)).toEqual([])
})

test.for([
  [{ flags: ["--signed-out"] }, "isn't signed in"],
  [{ mode: "yolo" }, 'has no mode "yolo"'],
  [{ acp: "echo hello" }, "before it had opened an ACP session"],
])("a wrong set-up, %j, is reported at once", async ([run, cause]) => {
  const team = await withCoder(run)
  await team.human.request("coder", "Hi")
  await team.turnsEnded(1)
  expect(await team.pending()).toMatchObject([{ summary: expect.stringContaining(cause) }])
})
