import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { temporaryFolder } from "../../test/support/temporary-folder.js"
import { isRunning, isStillRunning, processesOf, processInfo } from "./processes.js"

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
    while (!processInfo(child.pid).argv[0].endsWith("node"))
    child.kill("SIGKILL")
    await once(child, "exit")
    expect(found).toEqual([])
  }
})
