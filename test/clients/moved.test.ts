import { existsSync, readFileSync, renameSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { newProject, turn } from "./team.js"

test("after its repository has moved, Claude Code has its name, its mail and its tools", async () => {
  const { sandbox, create } = await newProject()
  const cwd = join(sandbox.root, "before")
  renameSync(sandbox.repo, cwd)
  for (const args of [["connect", "claude"], ["send", "claude", "Before the move.", "--kind", "heads_up"], ["stop"]])
    expect((await sandbox.run(["earshot", ...args], { cwd })).status).toBe(0)
  renameSync(cwd, sandbox.repo)

  const claude = await create("claude")
  await claude.open()
  await claude.waitForScreen("this repository has moved")
  const [first] = await turn(claude, "Hello")
  expect(first.text).toContain("You are claude on an earshot team.")
  expect(first.latest).toContain("| Before the move.")
  await claude.quit()

  await claude.open()
  const [, second] = await turn(claude, "Look", { mcp: "msg_inbox" })
  expect(second.latest).toContain("No unread mail.")
  expect(await claude.screen()).not.toContain("has moved")
  expect(existsSync(join(sandbox.repo, ".git", "earshot", "moved-claude"))).toBe(false)
  const { projects } = JSON.parse(readFileSync(join(sandbox.home, ".claude.json"), "utf8"))
  expect(Object.keys(projects)).toEqual([sandbox.repo])
})
