import { existsSync, readdirSync } from "node:fs"
import { join, relative } from "node:path"
import { expect, test } from "vitest"
import { newFolder, newRepository } from "../support/cli.js"
import { isAlive, liveProcesses } from "../support/processes.js"

async function startDemo(folder) {
  const demo = folder.start("demo")
  await expect.poll(() => demo.stdout() + demo.stderr(), { timeout: 50_000 }).toContain("Ctrl+C")
  const project = folder.at(relative(folder.path, /^ +cd (.+)$/m.exec(demo.stdout())[1]))
  const agents = liveProcesses().filter(({ parent }) => parent === demo.child.pid)
  return { demo, project, agents: agents.map(({ pid }) => pid).filter((pid) => !folder.hubs().includes(pid)) }
}

test("demo --once tells the whole story, says that no model is in it, and leaves nothing behind", async () => {
  const folder = newFolder()
  const { status, stdout, stderr } = await folder.run("demo", "--once")
  expect([status, stderr]).toEqual([0, ""])
  expect(stdout).toMatch(
    /no model[\s\S]*rejection.*\n│ .*: 3 passed, 1 failed[\s\S]*approval.*\n│ .*: 4 passed, 0 failed[\s\S]*Shipped/,
  )
  expect(stdout).toMatch(
    /route explain \w+\n\w+ goes to ira[\s\S]*goes to its buffer, quinn[\s\S]*# Standup[\s\S]*Working together[^$]*$/,
  )
  expect(stdout).toMatch(/2\d%.*`earshot rest tess`/)
  expect(stdout).toMatch(/^tess .*resting +focused/m)
  expect([readdirSync(folder.env.TMPDIR), readdirSync(folder.path), folder.hubs()]).toEqual([[], [], []])
})

test("demo --json prints one document, and keeps out of the team and the git settings of whoever runs it", async () => {
  const repo = newRepository()
  const { url, token } = await repo.json("token", "create", "tess")
  repo.write("../home/.gitconfig", "[commit]\n  gpgsign = true\n")
  const shell = repo.as("tess").withEnv({ EARSHOT_URL: url, EARSHOT_TOKEN: token, GIT_DIR: join(repo.path, ".git") })
  const { messages, tasks } = await shell.json("demo", "--once")
  expect(messages.filter(({ from, data }) => from === "tess" && data)).toMatchObject([
    { kind: "rejection", data: { passed: 3, failed: 1 } },
    { kind: "approval", data: { passed: 4, failed: 0 } },
  ])
  expect(tasks.map(({ state, verdict }) => verdict ?? state)).toEqual([
    "done",
    "needs_iteration",
    "done",
    "done",
    "approved",
    "done",
  ])
  expect(tasks.at(-1)).toMatchObject({ owner: "quinn", result: "4 passed, 0 failed." })
  expect((await repo.json("history")).messages).toEqual([])
  expect(repo.git("rev-list", "--count", "HEAD")).toBe("1")
})

test("the demo stays up until Ctrl+C, and Tess finds a broken test that the user adds", async () => {
  const folder = newFolder()
  const { demo, project, agents } = await startDemo(folder)
  expect(agents).toHaveLength(4)
  const release = await project.shell("tar -xzOf release/*.tar.gz cart.js")
  expect(release.stdout).toContain("Math.round")

  const [proposal] = (await project.json("status")).pending
  expect([proposal.from, project.git("tag")]).toEqual(["ira", ""])
  await project.json("reply", proposal.id, "Yes.")
  await expect.poll(() => project.git("tag")).toBe("v1.2.0")

  project.write("mine.test.js", 'import { test } from "node:test"\ntest("mine", () => { throw new Error("no") })\n')
  const verdict = await project.json("ask", "tess", "Do the tests still pass?")
  expect(verdict).toMatchObject({ kind: "rejection", data: { passed: 4, failed: 1 } })
  await expect.poll(demo.stdout).toContain("4 passed, 1 failed")

  expect(await demo.kill("SIGINT")).toMatchObject({ status: 0, stderr: "" })
  expect([existsSync(project.path), folder.hubs(), agents.filter(isAlive)]).toEqual([false, [], []])
})

test("the demo's agents exit even when the demo is killed", async () => {
  const { demo, agents } = await startDemo(newFolder())
  expect(agents).toHaveLength(4)
  demo.child.kill("SIGKILL")
  await expect.poll(() => agents.filter(isAlive)).toEqual([])
})
