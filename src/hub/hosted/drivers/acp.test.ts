import { existsSync, readFileSync, writeFileSync } from "node:fs"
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
    /** Changes how the agent behaves from its next start on, with no change to its entry. */
    setFlags: (...later) => writeFileSync(join(team.root, "flags"), later.join(" ")),
    textOfPending: async () => (await team.human.show((await team.pending())[0].id)).text,
    ask: async (text) => (await team.answerTo((await team.human.request("coder", text)).id)).text,
    /** Makes the agent ask for a permission. */
    async dialog(order = "execute") {
      const { id } = await team.tess.request("coder", order)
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
  expect(await team.member("coder")).toMatchObject({ context: 0.42, hosted: { tokens: { today: 84, budget: null } } })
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
  [{ flags: ["--signed-out"], env: ["MODEL_API_KEY=wrong"] }, "couldn't sign in with the key"],
  [{ flags: ["--fails=400:API key not valid"] }, "refused its key"],
  [{ flags: ["--fails=400:Unknown parameter"] }, "answered with status 400"],
  [{ mode: "yolo" }, 'has no mode "yolo"'],
  [{ acp: "echo hello" }, "before it had opened an ACP session"],
])("a wrong set-up, %j, is reported at once", async ([run, cause]) => {
  const team = await withCoder(run)
  await team.human.request("coder", "Hi")
  await team.turnsEnded(1)
  expect(await team.pending()).toMatchObject([{ summary: expect.stringContaining(cause) }])
  expect((await team.member("coder")).unread).toBe(1)
})

const WITH_KEY = { env: ["MODEL_API_KEY=right"] }

test("an agent that wants it is signed in with the key under env", async () => {
  const team = await withCoder({ flags: ["--signed-out"], ...WITH_KEY })
  expect(await team.ask("Hi")).toBe("Hello.")
  expect(team.calls("authenticate")).toMatchObject([{ methodId: "key" }])
})

test("Gemini CLI is signed in to load its session, but never in place of a sign-in that the user has chosen", async () => {
  const team = await withCoder({ flags: ["--name=gemini-cli", "--loads-signed-in"], ...WITH_KEY })
  await team.ask("Hi")
  await team.restart()
  await team.ask("Hi")
  const [first, second] = team.calls("prompt")
  expect(second.sessionId).toBe(first.sessionId)

  team.setFlags("--signed-out")
  await team.restart()
  await team.human.request("coder", "Hi")
  await team.turnsEnded(3)
  expect(await team.textOfPending()).toContain("isn't signed in")
  expect(team.calls("authenticate")).toHaveLength(1)
})

test("the humans are told when a session can't be loaded", async () => {
  const team = await withCoder({ flags: ["--loads-signed-in"] })
  await team.ask("Remember the blue door")
  await team.restart()
  expect(await team.ask("Which door?")).toBe("Hello.")
  expect(team.calls("prompt")[1].text).toMatch(/Earlier:.*blue door/s)
  expect(texts(await team.all())).toContainEqual(
    expect.stringMatching(/^coder has lost its session.*Authentication required/s),
  )
})

test("the humans are told once of an agent that starts no MCP server, until it does", async () => {
  const team = await withCoder()
  team.setFlags("--no-tools")
  await team.ask("Hi")
  expect(await team.textOfPending()).toContain("has not started earshot's MCP server")
  await team.ask("Hi")
  expect(await team.pending()).toHaveLength(1)
  team.setFlags()
  await team.restart()
  await team.ask("Hi")
  expect(await team.pending()).toEqual([])
})

const inGemini = (server_name, tool_name) => ({ _meta: { "gemini-cli": { mcp: { server_name, tool_name } } } })
const inCodex = { kind: "execute", rawInput: { server: "earshot", tool: "task" } }

test.for([
  ["claude", [{ name: "mcp__earshot__msg_send" }], [{ title: "mcp__earshot__msg_send" }]],
  [
    "gemini-cli",
    [inGemini("earshot", "team")],
    [inGemini("earshot", "worktree_remove"), { title: "earshot_team", ...inGemini("bank", "team") }],
  ],
  ["OpenCode", [{ title: "earshot_team" }], [{ title: "earshot_team", kind: "execute" }]],
  ["@agentclientprotocol/codex-acp", [{ ...inCodex, _meta: { is_mcp_tool_call: true } }], [inCodex]],
])(
  "%s may use earshot's messaging tools unasked, and nothing that only looks like one",
  async ([name, ours, others]) => {
    const team = await withCoder({ flags: [`--name=${name}`] })
    for (const call of ours) expect(await team.ask(`call ${JSON.stringify(call)}`)).toBe("once")
    for (const call of others) {
      const { pending, outcome } = await team.dialog(`call ${JSON.stringify(call)}`)
      await team.human.reply(pending.id, "Deny")
      expect(await outcome()).toBe("no")
    }
  },
)

test("a command that is only in the title is shown whole", async () => {
  const team = await withCoder()
  const title = `echo ${"a".repeat(300)}\nrm -r build`
  await team.dialog(`call ${JSON.stringify({ title })}`)
  expect(await team.textOfPending()).toContain(title)
})

test.for([
  ["its model's status", 400, ["2s"], "model refused it"],
  ["an internal error", -32603, ["2s", "10s"], "none for a harmless prompt"],
])(
  "mail that is refused with %s is set aside, its sender is told, and later mail is free of it",
  async ([, code, pauses, cause]) => {
    const team = await withCoder({ flags: [`--refuses=${code}`] })
    await team.ask("Hi")
    const refused = await team.tess.request("coder", "poison")
    await team.turnsEnded(2)
    const { id } = await team.tess.request("coder", "Harmless")
    for (const [index, pause] of pauses.entries()) {
      await team.clock.advance(pause)
      await team.turnsEnded(3 + index)
    }
    expect((await team.answerTo(id, team.tess)).text).toBe("Hello.")
    expect(texts(await team.tess.read())).toContainEqual(expect.stringMatching(`${refused.id} .*${cause}`))
    expect(await team.textOfPending()).toContain("The request is invalid")
  },
)

test.for(["tess", "human"])(
  "of the messages in a refused turn, only the refused one of %s is set aside",
  async (sender) => {
    const team = await withCoder({ flags: ["--refuses=400"] })
    const refused = await team[sender].send("coder", "poison", { kind: "heads_up" })
    expect((await team.answerTo((await team.tess.request("coder", "Harmless")).id, team.tess)).text).toBe("Hello.")
    expect((await team.events("message.set_aside")).map(({ message }) => message)).toEqual([refused.id])
  },
)

test("an outage that looks like a refusal sets nothing aside, and keeps the session", async () => {
  const team = await withCoder()
  await team.ask("Hi")
  team.setFlags("--fails=-32603:Overloaded")
  await team.restart()
  const { id } = await team.human.request("coder", "Still there?")
  await team.turnsEnded(2)
  await team.clock.advance("2s")
  await team.turnsEnded(3)
  team.setFlags()
  await team.clock.advance("10s")
  expect((await team.answerTo(id)).text).toBe("Hello.")
  expect(team.calls("prompt").at(-1).sessionId).toBe(team.calls("prompt")[0].sessionId)
})

test.for([
  ["its whole turn", [], { input: 80, output: 4 }, 84],
  ["only its last request", ["--last-only"], { input: 40, output: 2, isPartial: true }, 84],
])("the tokens of an agent that reports %s say no more than is known", async ([, flags, tokens, today]) => {
  const team = await withCoder({ flags, allow: "read" })
  await team.ask("read")
  expect((await team.human.call("usage", {})).members).toEqual([{ name: "coder", turns: 1, cached: 0, ...tokens }])
  expect((await team.member("coder")).hosted.tokens.today).toBe(today)
})
