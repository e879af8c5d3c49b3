import { existsSync } from "node:fs"
import { expect, test } from "vitest"
import { Client } from "./harness/client.js"
import { sandboxForTest } from "./harness/fixtures.js"
import { processesWithHome } from "./harness/processes.js"

test("a sandbox leaves no process and no file behind, not even a client's daemon", async () => {
  const sandbox = await sandboxForTest()
  const client = await Client.create("codex", sandbox)
  await client.open()
  await client.kill()
  expect(processesWithHome(sandbox.home)).not.toEqual([])

  await sandbox.dispose()
  expect(processesWithHome(sandbox.home)).toEqual([])
  expect(existsSync(sandbox.root)).toBe(false)
})
