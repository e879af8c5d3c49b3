import { existsSync, renameSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { BUILT_COMMAND, type Folder, MEMBERS, newFolder, newRepository } from "../support/cli.js"
import { connectAs, startScript } from "../support/sdk.js"

// What needs real processes. src/shared/local/location.test.ts and src/agent/sdk/caller-folder.test.ts have the other layouts.

const unreadOf = async (folder: Folder, name = "tess") =>
  (await folder.json("inbox", "--as", name)).messages.map(({ text }) => text)

test("a team survives git init and git clean while its hub runs and a program is connected", async () => {
  const folder = newFolder()
  folder.write("earshot.yaml", MEMBERS)
  const ralph = await connectAs(folder, "ralph")
  await ralph.send("tess", "before")
  folder.initGit()
  expect(await unreadOf(folder)).toEqual(["before"])
  await folder.json("stop")
  folder.git("clean", "-xfd", "--exclude=earshot.yaml")
  await ralph.send("tess", "after")
  expect([await unreadOf(folder), existsSync(join(folder.path, ".earshot"))]).toEqual([["before", "after"], false])
})

test("a bare clone goes by the settings in its worktree, also if they come while the hub runs", async () => {
  const source = newRepository()
  source.git("branch", "old")
  source.git("add", "earshot.yaml")
  source.git("commit", "--message", "Settings")
  source.git("clone", "--bare", ".", "../shop.git")
  const bare = source.at("../shop.git")
  bare.git("worktree", "add", "../old", "old")
  const { id } = await source.at("../old").json("send", "human", "early")
  bare.git("worktree", "add", "../shop", "main")

  const shop = source.at("../shop")
  expect((await shop.json("status")).members.map(({ name }) => name)).toContain("tess")
  expect((await shop.json("show", id)).text).toBe("early")
  expect((await shop.json("worktree", "create", "scout")).path).toBe(join(shop.path, ".earshot/worktrees/scout"))
})

test("a worktree is found after its repository is moved, and nothing advises removing it", async () => {
  const repo = newRepository()
  await repo.json("worktree", "create", "cache")
  repo.write(".earshot/worktrees/cache/notes.md", "Work")
  renameSync(repo.path, join(repo.path, "../moved"))
  const moved = repo.at("../moved")
  const path = join(moved.path, ".earshot/worktrees/cache")
  expect([await moved.json("stop"), repo.hubs()]).toEqual([{ stopped: true }, []])

  const advice = `git worktree repair ${path}`
  const { stdout } = await moved.run("worktree", "status", "cache")
  expect([stdout.includes(advice), /remove|missing/.test(stdout)]).toEqual([true, false])
  expect((await moved.run("worktree", "remove", "cache")).stderr).toContain(advice)
  moved.git("worktree", "repair", path)
  expect(await moved.json("worktree", "status", "cache")).toMatchObject({
    path,
    missing: false,
    uncommitted: ["notes.md"],
    notes: [],
  })
})

test("a connected agent in a nested repository reaches its own team, by a command, the SDK and a hook", async () => {
  const repo = newRepository()
  const library = repo.at("vendor/library")
  library.initGit()
  await repo.json("connect", "claude")
  const CLAUDE_PID = String(repo.startProgram("sleep", "600").child.pid)
  const hook = (cwd: string) =>
    library
      .withEnv({ CLAUDE_PID, CLAUDE_PROJECT_DIR: repo.path })
      .withInput(JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "one", cwd }))
      .startProgram(...BUILT_COMMAND, "hook", "claude").ended
  await hook(repo.path)

  const agent = library.withEnv({ CLAUDE_PID })
  await agent.json("send", "human", "Hello")
  await startScript(agent, `const me = await connect(); await me.send("human", "From a script"); await me.close()`)
    .ended
  expect((await repo.json("inbox")).messages).toMatchObject([
    { from: "claude", text: "Hello" },
    { from: "claude", text: "From a script" },
  ])
  expect((await agent.json("reserve", "index.js")).reservations).toMatchObject([{ pattern: "vendor/library/index.js" }])
  await repo.json("send", "claude", "Come back")
  expect((await hook(library.path)).stdout).toContain("Come back")
  expect([repo.hubs().length, existsSync(join(library.path, ".git", "earshot"))]).toEqual([1, false])
})
