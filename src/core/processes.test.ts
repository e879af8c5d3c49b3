import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { temporaryFolder } from "../../test/support/temporary-folder.js"
import {
  ancestors,
  environmentOf,
  isInForegroundOf,
  isProgram,
  isRunning,
  isStillRunning,
  lacksTerminal,
  lastInputOf,
  listProcesses,
  openFilesOf,
  processesOf,
  processInfo,
  startTimeOf,
  workingFolderOf,
} from "./processes.js"

// These ask the real system, on Linux and on macOS. test/windows has the like for Windows.

/** Starts a program that ends with its input, and waits for its first line. */
async function started(program: string, args: string[], options = {}) {
  const child = spawn(program, args, options)
  onTestFinished(() => void child.stdin.end())
  const [line] = await once(child.stdout, "data")
  return { child, line: String(line).trim() }
}

test("a process shows its exact arguments, variables, folder, files, parent and start", async () => {
  const cwd = temporaryFolder()
  const script = join(cwd, "my tool.cjs")
  writeFileSync(script, 'require("fs").openSync("ä b.lock", "w"); console.log(); process.stdin.resume()')
  const args = [script, "review my change", "", "A=b", "日本語"]
  const before = Date.now()
  const { child } = await started(process.execPath, args, { cwd, env: { NOTE: "a=b c" }, detached: true })
  const info = processInfo(child.pid)

  expect(info).toMatchObject({ parent: process.pid, argv: [process.execPath, ...args] })
  expect(isProgram(info, "my tool")).toBe(true)
  expect(environmentOf(child.pid)).toMatchObject({ NOTE: "a=b c" })
  expect(workingFolderOf(child.pid)).toBe(cwd)
  expect(openFilesOf(child.pid)).toContain(join(cwd, "ä b.lock"))
  expect(listProcesses()).toContainEqual({ pid: child.pid, parent: process.pid, group: child.pid })
  expect(startTimeOf(info)).toBeGreaterThan(before - 1000)
  expect(startTimeOf(info)).toBeLessThan(Date.now() + 1000)
  expect([lacksTerminal(child.pid), lastInputOf(child.pid)]).toEqual([true, null])
  expect([...ancestors(1)]).toMatchObject([{ pid: process.ppid }])

  expect([isStillRunning(info), isStillRunning({ ...info, birth: "1" })]).toEqual([true, false])
  child.stdin.end()
  await once(child, "exit")
  expect([isStillRunning(info), processInfo(child.pid)]).toEqual([false, null])
})

test("a native program behind a Node launcher of the same name is found once", async () => {
  const folder = temporaryFolder()
  const [native, launcher] = [join(folder, "es-native"), join(folder, "es-native.cjs")]
  symlinkSync("/bin/cat", native)
  const source = `console.log(require("child_process").spawn(${JSON.stringify(native)}, { stdio: "inherit" }).pid)`
  writeFileSync(launcher, source)
  const { line } = await started(process.execPath, [launcher])
  expect(processesOf("es-native").map(({ pid }) => pid)).toEqual([Number(line)])
})

const IN_TERMINAL = `import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    print(os.getpid(), os.ttyname(0), flush=True)
    sys.stdin.read()
else:
    print(os.fdopen(os.dup(terminal)).readline(), flush=True)
    sys.stdin.read()
    os.kill(pid, 9)`

test("a process is in its terminal's foreground until it is suspended", async () => {
  const [pid, terminal] = (await started("python3", ["-c", IN_TERMINAL])).line.split(" ")
  const info = processInfo(Number(pid))
  expect([isInForegroundOf(info, terminal), isInForegroundOf(info, "/dev/tty0")]).toEqual([true, false])
  expect(lacksTerminal(info.pid)).toBe(false)
  expect(lastInputOf(info.pid)).toBeGreaterThan(0)
  process.kill(info.pid, "SIGSTOP")
  await expect.poll(() => isInForegroundOf(info, terminal)).toBe(false)
})

const LEFT_TERMINAL = `import os, pty, sys
_, terminal = pty.openpty()
pipe = os.dup(0)
os.dup2(terminal, 0)
print(os.getpid(), flush=True)
os.read(pipe, 1)`

test.runIf(process.platform === "linux")("a process that reads a terminal which is not its own has none", async () => {
  const { line } = await started("setsid", ["--wait", "python3", "-c", LEFT_TERMINAL])
  expect([lastInputOf(Number(line)) !== null, lacksTerminal(Number(line))]).toEqual([true, true])
})

test("a program that starts itself as a helper, with other arguments, is found once", async () => {
  const program = join(temporaryFolder(), "es-helped")
  symlinkSync("/bin/bash", program)
  const { line } = await started(program, ["-c", `"$0" -c 'echo $PPID; read' ; read`])
  expect(processesOf("es-helped").map(({ pid }) => pid)).toEqual([Number(line)])
})

const MAIN_THREAD_EXITS = `import ctypes, os, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()
ctypes.CDLL(None).pthread_exit(None)`

test.runIf(process.platform === "linux")(
  "a process whose main thread has exited does no work, but runs until its last has",
  async () => {
    const child = spawn("python3", ["-c", MAIN_THREAD_EXITS])
    const started = processInfo(child.pid)
    onTestFinished(() => void child.kill("SIGKILL"))
    await expect.poll(() => readFileSync(`/proc/${child.pid}/stat`, "utf8")).toMatch(/\) Z /)
    expect([isStillRunning(started), isRunning(child.pid)]).toEqual([false, true])

    child.stdin.end()
    await once(child, "exit")
    expect(isRunning(child.pid)).toBe(false)
  },
)

test("a script is not taken for the program of its name in the moment that its interpreter starts", async () => {
  const script = join(temporaryFolder(), "es-wrapper")
  writeFileSync(script, "#!/usr/bin/env node\nsetInterval(() => {}, 1000)\n", { mode: 0o755 })
  for (let round = 0; round < 60; round++) {
    const child = spawn(script, { stdio: "ignore" })
    const found = []
    do found.push(...processesOf("es-wrapper"))
    while (!processInfo(child.pid)?.argv[0]?.endsWith("node"))
    child.kill("SIGKILL")
    await once(child, "exit")
    expect(found).toEqual([])
  }
})

test("a native program is known under the hidden name that its npm package gives it", () => {
  expect(isProgram({ pid: 1, parent: 0, birth: "", argv: ["/lib/acme/bin/.acme", "serve"] }, "acme")).toBe(true)
})
