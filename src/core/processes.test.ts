import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { expect, onTestFinished, test } from "vitest"
import { isRunning, isStillRunning, processInfo } from "./processes.js"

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
