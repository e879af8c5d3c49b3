import { existsSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { type Folder, newRepository } from "../support/cli.js"
import { connectAs } from "../support/sdk.js"
import { repositoryToStart } from "../support/startup.js"

const namesIn = ({ repositories }) => repositories.map(({ name }) => name)

function repositoryBeside(team: Folder, name: string): Folder {
  const folder = team.at(`../${name}`)
  folder.initGit()
  return folder
}

test("a linked repository starts the team's hub, shares its mail and clients, and is as before once unlinked", async () => {
  const shop = newRepository()
  const api = repositoryBeside(shop, "the api")
  api.git("commit", "--allow-empty", "--message", "Only here")
  const head = api.git("rev-parse", "HEAD")
  api.write("src/index.ts", "export {}\n")
  symlinkSync(api.path, join(shop.path, "shortcut"))
  await shop.json("connect", "claude")

  const linked = await shop.run("link", "shortcut/src")
  expect(linked.stdout).toContain("the api is part of the team.")
  expect(linked.stdout).toContain("connected as claude and claude-the-api")
  const hooks = join(api.path, ".claude", "settings.local.json")
  expect(readFileSync(hooks, "utf8")).toContain(join(shop.path, ".git", "earshot", "all-clear"))
  await shop.json("stop")

  const tess = api.at("src").as("tess")
  await tess.json("send", "ralph", "The file", "--ref", "file:index.ts")
  await shop.as("ira").json("send", "ralph", "The commit", "--ref", `commit:${head.slice(0, 10)}`)
  const { stdout } = await shop.as("ralph").run("read")
  expect(stdout).toContain(`Ref: file:${api.path}/src/index.ts (in the api)`)
  expect(stdout.replace(/\s*\n[^\w]*/g, " ")).toContain(`git -C '${api.path}' show ${head.slice(0, 12)}`)
  expect(existsSync(join(api.path, ".git", "earshot"))).toBe(false)
  expect((await tess.run("unlink", ".")).stderr).toContain("only a human may unlink a repository")

  expect(namesIn(await api.json("unlink", "."))).toEqual(["project"])
  expect(api.git("status", "--porcelain", "--ignored")).toBe("?? src/")
  const { projects } = JSON.parse(readFileSync(join(shop.env.HOME, ".claude.json"), "utf8"))
  expect(Object.keys(projects)).toEqual([shop.path])
})

test("a repository's own team is hidden only with --force, and comes back whole", async () => {
  const shop = newRepository()
  const api = repositoryBeside(shop, "api")
  api.write("earshot.yaml", "members: { dana: {} }")
  await api.json("send", "dana", "From before")

  const refused = await shop.run("link", "../api")
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("a team of its own, with mail")])
  expect((await shop.json("link", "../api", "--force")).warnings).toEqual([
    expect.stringContaining("comes back with earshot unlink"),
    expect.stringContaining("earshot.yaml is not read while api is linked"),
  ])
  expect(shop.hubs()).toHaveLength(1)

  await shop.json("unlink", "api")
  expect((await api.as("dana").json("read")).messages).toMatchObject([{ text: "From before" }])
})

test("a worktree follows its repository's move, and a repository whose team is gone starts none", async () => {
  const shop = newRepository()
  const before = repositoryBeside(shop, "before")
  await shop.json("link", "../before", "--name", "api")
  await before.json("worktree", "create", "scout")
  expect((await shop.run("unlink", "api")).stderr).toContain("api still has 1 worktree that earshot made: scout")
  renameSync(before.path, join(shop.path, "../api"))
  const api = shop.at("../api")
  await shop.json("link", "../api")
  expect((await shop.json("worktree", "status", "scout")).path).toBe(join(api.path, ".earshot/worktrees/scout"))

  await shop.json("stop")
  rmSync(shop.path, { recursive: true })

  const { status, stderr } = await api.run("status")
  expect([status, stderr]).toEqual([1, expect.stringContaining("moved, copied or deleted")])
  expect((await api.as("tess").run("unlink", ".")).stderr).toContain("only a human")
  expect(await api.json("unlink", ".")).toEqual({ repositories: [], warnings: [] })
  expect(api.hubs()).toEqual([])
  expect(existsSync(join(api.path, ".git", "earshot-link.json"))).toBe(false)
})

test("earshot run and the SDK join the team from a linked repository", async () => {
  const { repo: shop, tmux, turns } = repositoryToStart("members: { ira: {} }")
  const api = repositoryBeside(shop, "api")
  api.write("notes.md", "Read me")
  await shop.json("link", "../api")
  tmux("new-session", "-d", "-c", api.path, "-e", `EARSHOT=${shop.env.EARSHOT}`, ...shop.command, "run", "claude")
  const open = async () => (await shop.json("status")).members.filter(({ client }) => client)
  await expect.poll(open, { timeout: 60_000 }).toMatchObject([{ name: "claude-api" }])

  const ira = await connectAs(api, "ira")
  await ira.send(["claude-api", "human"], "Look", { ref: "file:notes.md" })
  await expect.poll(() => JSON.stringify(turns()), { timeout: 60_000 }).toContain("Ref: file:notes.md")
  expect((await shop.json("read")).messages).toMatchObject([{ ref: { repository: "api", folder: api.path } }])
  expect([shop.hubs().length, existsSync(join(api.path, ".git", "earshot"))]).toEqual([1, false])
})
