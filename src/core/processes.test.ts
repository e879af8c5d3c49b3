import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { expect, onTestFinished, test } from "vitest"
import { isRunning } from "./processes.js"

const MAIN_THREAD_EXITS = `import ctypes, os, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()
ctypes.CDLL(None).pthread_exit(None)`

test.runIf(process.platform === "linux")("a process runs until its last thread has exited", async () => {
  const child = spawn("python3", ["-c", MAIN_THREAD_EXITS])
  onTestFinished(() => void child.kill("SIGKILL"))
  await expect.poll(() => readFileSync(`/proc/${child.pid}/stat`, "utf8")).toMatch(/\) Z /)
  expect(isRunning(child.pid)).toBe(true)

  child.stdin.end()
  await once(child, "exit")
  expect(isRunning(child.pid)).toBe(false)
})
