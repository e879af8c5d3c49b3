import { expect, test } from "vitest"
import { runShell } from "./shell.js"

test("a line gets the proxy, whose password is kept out of its output", async () => {
  const env = { PATH: process.env.PATH, https_proxy: "http://ann:hunter2@proxy.test:3128" }
  const { output } = await runShell('echo "via $https_proxy"', { cwd: "/", env, timeout: 60_000 })
  expect(output).toBe("via [$https_proxy]")
})
