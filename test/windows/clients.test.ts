import assert from "node:assert/strict"
import { once } from "node:events"
import { copyFileSync, existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { type TestContext, test } from "node:test"
import { pathToFileURL } from "node:url"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { isRunning, processesOf, workingFolderOf } from "../../src/core/processes.js"
import { findOnPath } from "../../src/core/user-paths.js"
import { lineageOf } from "../../src/hub/launches/processes.js"
import { isRunner } from "../../src/shared/clients/foreground.js"
import { codex } from "../clients/harness/drivers/codex.js"
import { copilot } from "../clients/harness/drivers/copilot.js"
import { gemini } from "../clients/harness/drivers/gemini.js"
import { pi } from "../clients/harness/drivers/pi.js"
import { ModelServer } from "../clients/harness/model/model-server.js"
import { inOrder } from "../clients/harness/model/script.js"
import { BUNDLES, IS_WINE, type Machine, newMachine, REAL_CLIENTS, until } from "./machine.js"

const GIT_BASH = join(process.env.ProgramFiles, "Git", "bin", "bash.exe")
const WINDOWS_POWERSHELL = join(process.env.SystemRoot, "System32", "WindowsPowerShell", "v1.0", "powershell.exe")

/** Each runs a hook's line as some client does. */
const SHELLS: Record<string, (machine: Machine, line: string, options: object) => ReturnType<Machine["run"]>> = {
  PowerShell: (machine, line, options) => machine.powerShell(line, options),
  "cmd.exe": (machine, line, options) =>
    machine.run(process.env.ComSpec, ["/C", `"${line}"`], { ...options, windowsVerbatimArguments: true }),
  ...(!IS_WINE && {
    "Git Bash": (machine, line, options) => machine.run(GIT_BASH, ["-c", line], options),
    "Windows PowerShell": (machine, line, options) =>
      machine.run(WINDOWS_POWERSHELL, ["-NoProfile", "-Command", line], options),
  }),
}

/** Claude Code doesn't start under Wine. So a process stands for its window, and the test runs what `connect` wrote. */
async function withClaude(t: TestContext) {
  const machine = newMachine(t)
  machine.addCommand("claude", "")
  await machine.earshot("connect", "claude")
  const window = machine.start(process.execPath, ["-e", "process.stdin.resume()"]).child
  const env = { CLAUDE_PID: String(window.pid), CLAUDE_CODE_SESSION_ID: "one" }
  const { hooks } = machine.readJson(".claude/settings.local.json")
  const hook = (shell: string, name: string, index = 0) => {
    const input = JSON.stringify({ hook_event_name: name, session_id: "one", cwd: machine.repo })
    return SHELLS[shell](machine, hooks[name][0].hooks[index].command, { env, input })
  }
  const member = async () => (await machine.earshot("status")).members.find(({ name }) => name === "claude")
  return { machine, window, env, hook, member }
}

for (const shell of Object.keys(SHELLS))
  test(`hooks that ${shell} runs deliver mail, and a closed window is noticed`, async (t) => {
    const { machine, window, hook, member } = await withClaude(t)
    assert.match((await hook(shell, "UserPromptSubmit")).stdout, /You are claude/)
    await machine.earshot("send", "claude", "Grüße, 美咲")
    assert.match((await hook(shell, "PostToolUse")).stdout, /Grüße, 美咲/)
    assert.equal((await member()).state, "working")
    window.kill()
    await until(async () => assert.equal((await member()).state, "offline"))
  })

test("a hub that a hook starts outlives the hook, and doesn't hold its output open", async (t) => {
  const { machine, hook } = await withClaude(t)
  await machine.earshot("stop")
  await hook("PowerShell", "SessionStart")
  await until(() => assert.ok(isRunning(machine.readJson(".git/earshot/hub.json").pid)))
})

test("the hook that wakes Claude Code keeps its exit status through PowerShell", async (t) => {
  const { machine, hook } = await withClaude(t)
  await hook("PowerShell", "SessionStart")
  const listening = hook("PowerShell", "SessionStart", 1)
  await machine.earshot("send", "claude", "Are you there?", "--kind", "request")
  const { status, stderr } = await listening
  assert.equal(status, 2)
  assert.match(stderr, /earshot/)
})

test("the MCP server that connect wrote for Claude Code serves the tools, and disconnect removes it all", async (t) => {
  const { machine, env } = await withClaude(t)
  const { command, args } =
    machine.readJson("~/.claude.json").projects[machine.repo.replaceAll("\\", "/")].mcpServers.earshot
  const tools = new Client({ name: "test", version: "1" })
  const variables = { ...machine.env, ...env, CLAUDE_PID: String(process.pid) }
  await tools.connect(new StdioClientTransport({ command, args, cwd: machine.repo, env: variables }))
  await tools.callTool({ name: "msg_send", arguments: { to: "human", text: "Over MCP" } })
  await tools.close()
  const { messages } = await machine.earshot("read")
  assert.deepEqual(
    messages.map(({ from, text }) => [from, text]),
    [["claude", "Over MCP"]],
  )

  assert.deepEqual((await machine.earshot("connect", "claude")).changed, [])
  await machine.earshot("disconnect", "claude")
  assert.deepEqual([".claude", "~/.claude.json"].map(machine.pathOf).filter(existsSync), [])
})

test("doctor reads a shim's version, and finds a trusted folder however its path is spelled", async (t) => {
  const machine = newMachine(t)
  machine.addCommand("claude", 'console.log("1.0.0 (Claude Code)")')
  const findings = async () =>
    JSON.parse((await machine.run("earshot", ["doctor", "claude", "--json"])).stdout).findings
  const faults = async () => (await findings()).filter(({ result }) => result === "fault").map(({ check }) => check)
  await machine.earshot("connect", "claude")
  assert.deepEqual(await faults(), ["client", "trust"])
  machine.addCommand("claude", 'console.log("99.0.0 (Claude Code)")')
  assert.deepEqual(await faults(), ["trust"])

  const state = machine.readJson("~/.claude.json")
  state.projects[
    machine.repo.replaceAll("\\", "/").replace(/^./, (drive) => drive.toLowerCase())
  ].hasTrustDialogAccepted = true
  machine.write("~/.claude.json", JSON.stringify(state))
  assert.deepEqual(await faults(), [])
})

test("run starts a client's shim under a name, and gives back its status", async (t) => {
  const machine = newMachine(t)
  machine.addCommand(
    "claude",
    "console.log(process.env.EARSHOT_AS, JSON.stringify(process.argv.slice(2))); process.exit(5)",
  )
  const { status, stdout } = await machine.run("earshot", ["run", "claude", "--as", "tess", "--", "fix it & go"])
  assert.deepEqual([status, stdout.trim()], [5, 'tess ["fix it & go"]'])
})

test("Codex behind npm's launcher is one window, whose hooks know it, and a prompt is no subcommand", async (t) => {
  const machine = newMachine(t)
  // A copy of Node stands for the native program. Node takes the prompt for the name of its script.
  const native = join(machine.root, "codex.exe")
  copyFileSync(process.execPath, native)
  const passesOn = `require("child_process").spawnSync(${JSON.stringify(native)}, process.argv.slice(2), { stdio: "inherit" })`
  machine.addCommand("codex", passesOn)
  machine.write(
    "review my change.js",
    `const { command } = require("./.codex/hooks.json").hooks.UserPromptSubmit[0].hooks[0]
    const input = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "one", cwd: process.cwd() })
    const hook = require("child_process").spawnSync("pwsh", ["-NoProfile", "-Command", command], { input })
    console.log(JSON.stringify({ pid: process.pid, printed: String(hook.stdout) }))
    process.stdin.resume()`,
  )
  await machine.earshot("connect", "codex")
  const { child } = machine.start("earshot", ["run", "codex", "--", "review my change"])
  const { pid, printed } = JSON.parse(String(await once(child.stdout, "data")))
  assert.match(printed, /You are codex/)
  const here = processesOf("codex").filter((one) => workingFolderOf(one.pid) === machine.repo)
  assert.deepEqual(
    here.map((one) => [one.pid, one.argv.slice(1)]),
    [[pid, ["review my change"]]],
  )
  assert.ok([...lineageOf(here[0], 4)].some(isRunner))
  const state = async () => (await machine.earshot("status")).members.find(({ name }) => name === "codex").state
  assert.equal(await state(), "working")
  process.kill(pid)
  await until(async () => assert.equal(await state(), "offline"))
})

const REAL = {
  gemini: [gemini],
  pi: [pi],
  // These two fail as they start under Wine. Headless, Codex has no question by which a person could trust its hooks.
  ...(!IS_WINE && { copilot: [copilot], codex: [codex, "--dangerously-bypass-hook-trust"] }),
}

for (const [name, [driver, ...flags]] of Object.entries(REAL))
  test(`the real ${name} gets mail by its hooks, and answers by MCP`, async (t) => {
    const machine = newMachine(t)
    const model = await ModelServer.start(
      inOrder({ mcp: "msg_send", args: { to: "human", text: "Grüße zurück" } }),
      driver.dialect,
    )
    t.after(() => model.close())
    const setting = { sandbox: machine, modelUrl: model.url, permissions: "approved" }
    machine.env.Path += delimiter + REAL_CLIENTS
    Object.assign(machine.env, driver.environment(setting))
    if (IS_WINE) machine.env.NODE_OPTIONS = `--import=${pathToFileURL(join(BUNDLES, "no-keep-alive.mjs"))}`
    driver.configure(setting)
    driver.selectModel?.(setting)
    driver.trustFolder?.(machine, machine.repo)
    assert.match(findOnPath(name, machine.env), /\.cmd$/)

    await machine.earshot("connect", name)
    await machine.earshot("join", "tess")
    await machine.earshot("send", "tess", "Grüße, 美咲")
    const args = ["run", name, "--as", "tess", "--", ...driver.headlessArgs("Look at your mail"), ...flags]
    const { status, stderr } = await machine.run("earshot", args)
    assert.equal(status, 0, stderr)
    assert.match(model.requests[0].text, /Grüße, 美咲/, stderr)
    const { messages } = await machine.earshot("read")
    assert.deepEqual(
      messages.map(({ from, text }) => [from, text]),
      [["tess", "Grüße zurück"]],
    )
  })
