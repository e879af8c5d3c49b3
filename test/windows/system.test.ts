import assert from "node:assert/strict"
import { once } from "node:events"
import { join } from "node:path"
import { test } from "node:test"
import {
  environmentOf,
  isProgram,
  isRunning,
  isStillRunning,
  lacksTerminal,
  listProcesses,
  processesOf,
  processInfo,
  startTimeOf,
  workingFolderOf,
} from "../../src/core/processes.js"
import { shellCommand } from "../../src/core/shell.js"
import { captureProgram } from "../../src/core/system/spawn.js"
import { findOnPath } from "../../src/core/user-paths.js"
import { runShell } from "../../src/hub/system/shell.js"
import { newMachine } from "./machine.js"

const WAITS = "console.log(process.pid); process.stdin.resume()"
const ECHOES = "console.log(JSON.stringify(process.argv.slice(2)))"

test("a process shows its exact arguments, variables, folder, parent and start", async (t) => {
  const machine = newMachine(t)
  machine.write("my tool.cjs", WAITS)
  const args = ["my tool.cjs", "review my change", "", 'say "hi"\\', "日本語"]
  const before = Date.now()
  const { child, ended } = machine.start(process.execPath, args, {
    cwd: machine.repo.toLowerCase(),
    env: { Note: "a=b c" },
  })
  await once(child.stdout, "data")
  const info = processInfo(child.pid)

  assert.deepEqual([info.parent, info.argv], [process.pid, [process.execPath, ...args]])
  assert.deepEqual([environmentOf(child.pid).NOTE, environmentOf(child.pid).PATH], ["a=b c", machine.env.Path])
  assert.equal(workingFolderOf(child.pid), machine.repo)
  assert.ok(startTimeOf(info) > before - 1000 && startTimeOf(info) < Date.now() + 1000)
  assert.equal(listProcesses().find(({ pid }) => pid === child.pid).parent, process.pid)
  assert.deepEqual(processesOf("my tool"), [])

  assert.deepEqual([isStillRunning(info), isStillRunning({ ...info, birth: "1" })], [true, false])
  child.stdin.end()
  await ended
  assert.deepEqual([isStillRunning(info), isRunning(child.pid), processInfo(child.pid)], [false, false, null])
})

test("a program that reads its console has a terminal, and one that reads a pipe has none", async (t) => {
  const machine = newMachine(t)
  const opens = String.raw`const input = require("fs").openSync("\\\\.\\CONIN$", "r+")
    console.log(require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: [input, "ignore", "ignore"] }).pid)`
  const { child } = machine.start(process.execPath, ["-e", opens])
  const inConsole = Number(await once(child.stdout, "data"))
  assert.deepEqual([isRunning(inConsole), lacksTerminal(inConsole), lacksTerminal(child.pid)], [true, false, true])
})

test("a script behind a shim is known by its command's name, and has no parent once the shim has ended", async (t) => {
  const machine = newMachine(t)
  machine.addCommand("acme", "console.log(process.pid); setInterval(() => {}, 1000)")
  const { child } = machine.start("acme", [])
  const pid = Number(await once(child.stdout, "data"))
  try {
    assert.deepEqual([isProgram(processInfo(pid), "acme"), isProgram(processInfo(pid), "other")], [true, false])
    assert.equal(processInfo(pid).parent, child.pid)
    assert.ok(processesOf("cmd").some((shell) => shell.pid === child.pid))
    child.kill()
    await once(child, "exit")
    assert.equal(processInfo(pid).parent, 0)
  } finally {
    process.kill(pid)
  }
})

test("a .cmd shim is found by Path, and gets its arguments as text", async (t) => {
  const machine = newMachine(t)
  machine.addCommand("acme", ECHOES)
  assert.equal(findOnPath("acme", machine.env), join(machine.bin, "acme.cmd"))
  const args = ["two words", "a & echo b", 'say "hi"', "C:\\folder\\", "(x) | y > z"]
  const { stdout } = await captureProgram("acme", args, { cwd: machine.repo, env: machine.env })
  assert.deepEqual(JSON.parse(stdout), args)
})

test("a program in the working folder is run only by its path", async (t) => {
  const machine = newMachine(t)
  machine.write("acme.cmd", "@echo local\r\n")
  const where = { cwd: machine.repo, env: machine.env }
  await assert.rejects(captureProgram("acme", [], where), { code: "ENOENT" })
  assert.equal((await captureProgram("./acme", [], where)).stdout.trim(), "local")
})

test("a command that earshot shows can be pasted into PowerShell", async (t) => {
  const machine = newMachine(t)
  machine.write("echo.cjs", ECHOES)
  const args = [machine.home, "$HOME", "a;b", "a..b", "-x.y", "@z", "it’s"]
  const { stdout } = await machine.powerShell(shellCommand([process.execPath, "echo.cjs", ...args]))
  assert.deepEqual(JSON.parse(stdout), args)
})

test("a check or set-up line runs with no sh, and gives its status and both its outputs", async (t) => {
  const machine = newMachine(t)
  machine.addCommand("acme", 'console.error("went wrong"); process.exitCode = 3')
  const where = { cwd: machine.repo, env: machine.env, timeout: 60_000 }
  assert.deepEqual(await runShell('node -p "1 + 1" && acme', where), {
    outcome: "failed",
    ending: "exited with status 3",
    output: "2\nwent wrong",
  })
})

test("nothing that a line has started outlives it, though its parent has ended", async (t) => {
  const machine = newMachine(t)
  const leaves = `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { detached: true, stdio: "ignore" })
    console.log(child.pid); child.unref(); if (process.argv[2]) setInterval(() => {}, 1000)`
  machine.write("leave.cjs", leaves)
  const where = { cwd: machine.repo, env: machine.env, timeout: 60_000 }
  const passed = await runShell("node leave.cjs", where)
  assert.match(passed.output, /^\d+$/)
  assert.deepEqual([passed.outcome, isRunning(Number(passed.output))], ["passed", false])

  const stop = new AbortController()
  const aborted = await runShell("node leave.cjs hang", { ...where, signal: stop.signal, onOutput: () => stop.abort() })
  assert.match(aborted.output, /^\d+$/)
  assert.deepEqual([aborted.outcome, isRunning(Number(aborted.output))], ["aborted", false])
})
