import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"

async function twoClients() {
  const repository = newRepository()
  return [await mcpClient(repository, "ralph", { over: "http" }), await mcpClient(repository, "ira")]
}

test("the task tool takes a task through every action, with arguments as models send them", async () => {
  const [ralph, ira] = await twoClients()
  const unused = {
    id: "",
    title: "",
    text: null,
    owner: "",
    after: [],
    affects: [],
    failed: false,
    priority: "normal",
    complexity: "medium",
  }
  const task = (client, action, rest = {}) => client.call("task", { ...unused, action, ...rest })

  expect(await ralph.call("task")).toBe("No tasks.")
  expect(await task(ralph, "create", { title: "Parse", text: "Parse the config", owner: "@ira" })).toMatch(
    /^t1 is assigned\. Assignment Rule/,
  )
  expect(await task(ralph, "add", { title: "Review", reviews: 1, after: '["t1"]' })).toBe("t2 is after t1.")
  expect(await task(ralph, "edit", { id: "#2", title: "Check", after: ["t1"] })).toBe("t2 is after t1.")
  expect(await task(ira, "claim")).toMatch(/^t1 active, owner ira.*Parse the config/s)
  expect(await task(ira, "progress", { id: 1, text: "Half" })).toContain("Reporting Rule")
  expect(await task(ira, "block", { id: "t1", text: "No access", affects: "tess" })).toBe(
    "t1 is blocked. Told tess and ralph.",
  )
  expect(await task(ira, "unblock", { id: "t1" })).toBe("t1 is active.")
  expect(await task(ira, "handoff", { id: "t1", owner: "ralph", text: "Yours", evidence: "Tests pass" })).toMatch(
    /^t1 is assigned/,
  )
  expect(await ralph.failure("task", { action: "done", id: "t1" })).toContain("without a result")
  expect(await task(ralph, "complete", { id: "t1", text: "It parses", data: '{"files": 2}' })).toContain(
    "t2 can start now",
  )
  expect(await task(ira, "done", { id: "t2", result: "Tabs", verdict: "needs-iteration" })).toContain(
    "The revision is t3",
  )
  expect(await task(ralph, "cancel", { id: "t3" })).toBe("t3 is cancelled.")
  expect(await task(ira, "show", { id: "t1" })).toContain('Data: {"files":2}')
  expect(await task(ira, "list")).toContain("t2 needs_iteration ira | Check: Tabs")
  expect(await ira.failure("task", { action: "explode" })).toContain("not an action")
})

test("the reserve tool reserves, refuses, lists and releases", async () => {
  const [ralph, ira] = await twoClients()
  expect(await ira.call("reserve", { paths: "src/a.ts", for: "30m", release: false })).toMatch(
    /^ira holds, for .* \| src\/a\.ts$/,
  )
  expect(await ralph.failure("reserve", { paths: '["src/*.ts"]' })).toMatch(/ira has reserved .*Ask ira/)
  expect(await ralph.call("reserve", { paths: [], for: "" })).toContain("ira holds")
  expect(await ira.call("reserve", { paths: [], release: "true" })).toBe("Released src/a.ts.")
  expect(await ralph.call("reserve")).toBe("Nothing is reserved.")
})
