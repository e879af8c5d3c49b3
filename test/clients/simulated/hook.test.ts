import { existsSync, renameSync } from "node:fs"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { expect, onTestFinished, test } from "vitest"
import { ADAPTERS } from "../../../src/shared/clients/registry.js"
import { newMachine } from "./machine.js"

const SILENT = { status: 0, stdout: "", stderr: "" }
const USERS_LOG = "~/.local/state/earshot/hooks.log"
const TEAMS_LOG = ".git/earshot/hooks.log"

const OWN = { CLAUDE_CODE_SESSION_ID: "one" }

const eventOf = (name: string, rest = {}) => JSON.stringify({ hook_event_name: name, session_id: "one", ...rest })

/** A Claude Code window in the middle of a turn. */
async function inSession() {
  const machine = await newMachine()
  const env = { CLAUDE_PID: String(machine.newProcess().pid) }
  await machine.earshot("connect", "claude")
  const hook = (name: string, rest = {}) => machine.attempt(["hook", "claude"], { env, input: eventOf(name, rest) })
  expect((await hook("UserPromptSubmit")).stdout).toContain("You are claude")
  const stateOf = async (id: string) => (await machine.earshot("show", id)).deliveries[0].state
  return { machine, env, hook, stateOf }
}

test.for([
  ["garbage", ["claude"], "private {{{", "not a JSON object"],
  ["bytes that are no text", ["codex"], Buffer.from([0xff, 0xfe, 0]), "not a JSON object"],
  ["empty input", ["gemini"], "", "not a JSON object"],
  ["a list", ["opencode"], "[]", "not a JSON object"],
  ["an event that it doesn't know", ["claude"], eventOf("Teleport"), "Teleport"],
  ["an unknown client", ["cursor"], eventOf("Stop"), 'no adapter for "cursor"'],
  ["no client", [], eventOf("Stop"), "no adapter"],
  ["input that never ends", ["claude"], undefined, "gave up"],
])("with %s a hook is silent, starts no hub, and logs why", async ([, args, input, cause]) => {
  const machine = await newMachine()
  expect(await machine.attempt(["hook", ...args], { env: OWN, input })).toMatchObject(SILENT)
  expect(existsSync(machine.stateFolder)).toBe(false)
  expect(machine.read(USERS_LOG).split("\n")).toEqual([expect.stringContaining(cause), ""])
  expect(machine.read(USERS_LOG)).not.toContain("private")
})

test("outside a team a hook is silent, and logs why", async () => {
  const machine = await newMachine()
  const cwd = machine.sandbox.home
  expect(await machine.attempt(["hook", "claude"], { cwd, env: OWN, input: eventOf("Stop", { cwd }) })).toMatchObject(
    SILENT,
  )
  expect(machine.read(USERS_LOG)).toContain("there is no team here")
})

test("with a hub that won't start a hook is silent, and logs why", async () => {
  const machine = await newMachine()
  machine.write("earshot.yaml", "wake: [")
  expect(await machine.attempt(["hook", "claude"], { env: OWN, input: eventOf("SessionStart") })).toMatchObject(SILENT)
  expect(machine.read(TEAMS_LOG)).toMatch(/not valid YAML|gave up/)
})

test("Claude Code's hooks do nothing when another program runs them, even from Claude Code's shell", async () => {
  const { machine, env, stateOf } = await inSession()
  const { id } = await machine.earshot("send", "claude", "Hello.")
  const { hooks } = machine.readJson(".claude/settings.local.json")
  const commands = (name: string) => hooks[name][0].hooks.map(({ command }) => [name, command])
  const copilot = { COPILOT_CLI: "1", CLAUDE_PROJECT_DIR: machine.repo }
  for (const variables of [copilot, { ...env, ...OWN, ...copilot }])
    for (const [name, command] of ["UserPromptSubmit", "PostToolUse"].flatMap(commands)) {
      const input = eventOf(name, { session_id: "copilots" })
      expect(await machine.start(["/bin/sh", "-c", command], { env: variables, input }).ended).toMatchObject(SILENT)
    }
  expect(await stateOf(id)).toBe("queued")
  expect((await machine.earshot("status")).members.map(({ name }) => name).sort()).toEqual(["claude", "human"])
  expect(existsSync(machine.pathOf(TEAMS_LOG))).toBe(false)
})

test("a program that starts Claude Code's MCP server joins under its own name, and gets none of the mail", async () => {
  const { machine, env, stateOf } = await inSession()
  const { id } = await machine.earshot("send", "claude", "Hello.")
  const { command, args } = machine.readJson("~/.claude.json").projects[machine.repo].mcpServers.earshot
  const other = new Client({ name: "Other Editor", version: "1" })
  onTestFinished(() => other.close())
  const inherited = { ...machine.sandbox.env, ...env, ...OWN, EARSHOT_AS: "claude" }
  await other.connect(new StdioClientTransport({ command, args, cwd: machine.repo, env: inherited }))
  expect((await other.callTool({ name: "msg_read", arguments: {} })).content[0].text).toBe("No new mail.")
  expect(await stateOf(id)).toBe("queued")
  const { members } = await machine.earshot("status")
  expect(members.map(({ name }) => name).sort()).toEqual(["claude", "human", "other-editor"])
})

test("in an agent's shell, read takes only what its client passes on", async () => {
  const { machine, env, stateOf } = await inSession()
  await machine.earshot("send", "claude", "a".repeat(40_000))
  const { id } = await machine.earshot("send", "claude", "Second.")
  const { stdout } = await machine.attempt(["read"], { env })
  expect(stdout.length).toBeLessThan(6000)
  expect(stdout).toMatch(/more characters: msg_history .*\n\n1 more message: run earshot read again/)
  expect(await stateOf(id)).toBe("queued")
})

test("in an agent's shell, read --json takes the whole messages that fit, unless it is given a limit", async () => {
  const { machine, env, stateOf } = await inSession()
  const texts = ["a", "b", "c", "d"].map((letter) => letter.repeat(2800))
  const receipts = []
  for (const text of texts) receipts.push(await machine.earshot("send", "claude", text))
  const read = async (...args: string[]) => (await machine.attempt(["read", "--json", ...args], { env })).json
  expect(await read()).toMatchObject({ messages: [{ text: texts[0] }], more: 3 })
  expect(await stateOf(receipts[1].id)).toBe("queued")
  expect((await read("--limit", "50")).messages.map(({ text }) => text)).toEqual(texts.slice(1))
})

test("after a move, disconnect leaves nothing of what connect wrote in the former place", async () => {
  const machine = await newMachine({ installed: ["claude", "codex"] })
  machine.write(".claude/settings.local.json", "{ }")
  machine.write("~/.claude.json", { theme: "dark" })
  const before = machine.files()
  const cwd = `${machine.repo}-before`
  renameSync(machine.repo, cwd)
  for (const command of ["connect", "stop"]) expect((await machine.attempt([command], { cwd })).status).toBe(0)
  renameSync(cwd, machine.repo)
  await machine.earshot("disconnect")
  expect(machine.files()).toEqual(before)
})

test("with a hub that hangs a hook gives up silently, and no mail is lost", async () => {
  const { machine, hook, stateOf } = await inSession()
  const { id } = await machine.earshot("send", "claude", "Hello.")
  const { pid } = machine.readJson(".git/earshot/hub.json")
  process.kill(pid, "SIGSTOP")
  expect(await hook("PostToolUse")).toMatchObject(SILENT)
  process.kill(pid, "SIGCONT")
  expect(machine.read(TEAMS_LOG)).toContain("gave up")
  expect(await stateOf(id)).not.toBe("read")
})

test("with nothing new a hook prints zero bytes, and logs nothing", async () => {
  const { machine, hook } = await inSession()
  for (const name of ["PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "UserPromptSubmit", "SessionEnd"])
    expect(await hook(name), name).toMatchObject(SILENT)
  expect(existsSync(machine.pathOf(TEAMS_LOG))).toBe(false)
})

test("the after-tool hook that connect writes needs no hub while nothing is new, and brings mail", async () => {
  const machine = await newMachine()
  machine.installIn("it's a copy")
  await machine.earshot("connect", "claude")
  const { hooks } = machine.readJson(".claude/settings.local.json")
  const env = { CLAUDE_PID: String(machine.newProcess().pid) }
  const hook = (name: string) =>
    machine.start(["/bin/sh", "-c", hooks[name][0].hooks[0].command], { env, input: eventOf(name) }).ended
  await hook("UserPromptSubmit")

  const { pid } = machine.readJson(".git/earshot/hub.json")
  process.kill(pid, "SIGSTOP")
  expect(await hook("PostToolUse")).toMatchObject(SILENT)
  process.kill(pid, "SIGCONT")
  expect(existsSync(machine.pathOf(TEAMS_LOG)), "it waited for the hub in vain").toBe(false)

  await machine.earshot("send", "claude", "Hello.")
  expect((await hook("PostToolUse")).stdout).toContain("| Hello.")
})

test.for([
  ["codex", "UserPromptSubmit", "PostToolUse", "Stop"],
  ["gemini", "BeforeAgent", "AfterTool", "AfterAgent"],
  ["opencode", "prompt", "tool", "stop"],
])("a hook of %s brings mail once, and otherwise prints zero bytes", async ([client, prompt, tool, stop]) => {
  const machine = await newMachine()
  const hook = (event: string) =>
    machine.attempt(["hook", client], { env: { EARSHOT_AS: "rita" }, input: eventOf(event, { event }) })
  await machine.earshot("join", "rita")
  await machine.earshot("send", "rita", "Hello.")
  expect(JSON.stringify((await hook(prompt)).json)).toContain("| Hello.")
  expect([await hook(tool), await hook(stop)]).toMatchObject([SILENT, SILENT])
})

test("a hook finds a compaction in the transcript, and the agent is greeted again, once", async () => {
  const machine = await newMachine()
  const transcript_path = machine.pathOf("~/transcript.jsonl")
  const told = async (name: string) => {
    const where = { env: { EARSHOT_AS: "rita" }, input: eventOf(name, { transcript_path }) }
    return (await machine.attempt(["hook", "gemini"], where)).stdout
  }
  expect([await told("BeforeAgent"), await told("AfterTool")]).toEqual([expect.stringContaining("You are rita"), ""])
  machine.write("~/transcript.jsonl", `{${ADAPTERS.gemini.compactionMarker}}\n`)
  expect([await told("AfterTool"), await told("AfterTool")]).toEqual([expect.stringContaining("You are rita"), ""])
})

test("mail is confirmed once it is written, as context after a tool and as a reason to go on at the end", async () => {
  const { machine, hook, stateOf } = await inSession()
  const { id } = await machine.earshot("send", "claude", "First.")
  expect((await hook("PostToolUse")).json).toEqual({
    hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: expect.stringContaining("| First.") },
  })
  expect(await stateOf(id)).toBe("read")
  await machine.earshot("send", "claude", "Second.")
  expect((await hook("Stop")).json).toEqual({ decision: "block", reason: expect.stringContaining("| Second.") })
})

test("mail that could not be written is not confirmed", async () => {
  const { machine, env, stateOf } = await inSession()
  const { id } = await machine.earshot("send", "claude", "Hello.")
  const running = machine.start(["earshot", "hook", "claude"], { env })
  running.child.stdout.destroy()
  running.child.stdin.end(eventOf("PostToolUse"))
  expect(await running.ended).toMatchObject(SILENT)
  expect(machine.read(TEAMS_LOG)).toContain("EPIPE")
  expect(await stateOf(id)).not.toBe("read")
})

test("a subagent's hooks bring none of its parent's mail, and its attempts to take it are denied", async () => {
  const { machine, hook, stateOf } = await inSession()
  const { id } = await machine.earshot("send", "claude", "For the parent.")
  expect(await hook("PostToolUse", { agent_id: "a" })).toMatchObject(SILENT)
  for (const tool of [{ tool_name: "mcp__earshot__msg_read" }, { tool_input: { command: "earshot read" } }])
    expect((await hook("PreToolUse", { agent_id: "a", ...tool })).json.hookSpecificOutput.permissionDecision).toBe(
      "deny",
    )
  expect(await stateOf(id)).toBe("queued")
})

test("the fallback hook wakes an idle session with a wake text, and takes no mail", async () => {
  const { machine, env, hook, stateOf } = await inSession()
  await hook("Stop")
  const listener = machine.attempt(["hook", "claude", "--listen"], { env, input: eventOf("Stop") })
  const { id } = await machine.earshot("send", "claude", "Hello.")
  expect(await listener).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^earshot: you have mail/),
  })
  expect(await stateOf(id)).toBe("queued")
})

test("a command inside a session speaks as its agent, and not as the human", async () => {
  const { machine, env } = await inSession()
  const inside = async (...args: string[]) => (await machine.attempt([...args, "--json"], { env })).json
  expect((await machine.earshot("show", (await inside("send", "human", "Hello.")).id)).from).toBe("claude")
  for (const args of [["send", "claude", "Do it.", "--as", "human"], ["token", "create", "claude"], ["resume"]])
    expect((await inside(...args)).error.code, args.join(" ")).toBe("forbidden")
})

test("a status line that passes its input on reports context use and the tightest rate limit", async () => {
  const { machine } = await inSession()
  const resets_at = Math.round(Date.now() / 1000) + 3600
  const rate_limits = { five_hour: { used_percentage: 30, resets_at }, seven_day: { used_percentage: 85, resets_at } }
  const input = JSON.stringify({ session_id: "one", context_window: { used_percentage: 40 }, rate_limits })
  expect(await machine.attempt(["hook", "claude"], { input })).toMatchObject(SILENT)
  const { members } = await machine.earshot("status")
  expect(members.find(({ name }) => name === "claude")).toMatchObject({
    state: "working",
    context: 0.4,
    headroom: 0.15,
  })
})
