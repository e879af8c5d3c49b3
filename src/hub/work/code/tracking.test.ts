import { rmSync } from "node:fs"
import { join, relative } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { startCodingTeam, subjectsOf } from "../../../../test/support/task-code.js"
import { newWindow } from "../../../../test/support/windows.js"
import { claim, finish, startWorkTeam } from "../../../../test/support/work.js"

onEachDatabase((dialect) => {
  test("a task records its branch, its commits and their files, and says what was left uncommitted", async () => {
    const team = await startCodingTeam(dialect)
    const dev = team.inWorktree("dev")
    const base = dev.git("rev-parse", "HEAD")
    expect((await team.add("Parse", { owner: "dev" })).code).toBeNull()
    expect((await dev.call("claimNextTask", {})).code).toMatchObject({ branch: "dev", base, head: base, files: [] })
    const first = dev.commit('a "ü"\n\u001b.ts')
    expect(await team.task("t1")).toMatchObject({ state: "active", code: { head: first, commitCount: 1 } })

    await team.restart()
    dev.git("mv", "README.md", "NOTES.md")
    dev.git("commit", "-m", "Rename\n\nWith a body.")
    dev.write("forgotten.ts")
    const { code, notes } = await finish(dev, "t1")
    expect(code).toMatchObject({
      base,
      head: dev.git("rev-parse", "HEAD"),
      commits: [{ hash: first }, { subject: "Rename" }],
      files: ["NOTES.md", "README.md", 'a "ü"\n\u001b.ts'],
      uncommitted: ["forgotten.ts"],
    })
    expect(notes).toContain("Left uncommitted, and so not in t1's code: forgotten.ts")
    dev.commit("later.ts")
    expect((await team.task("t1")).code).toEqual(code)
  })
})

test("the code is that of the owner's window, wherever a call comes from and whoever makes it", async () => {
  const team = await startCodingTeam()
  const { main, workingIn, add } = team
  const dev = team.inWorktree("dev")
  await (await newWindow(team, { name: "dev", cwd: dev.path })).signal("prompt")
  await claim(workingIn("dev", main), (await add("Parse")).id)
  dev.commit("a.ts")
  main.commit("humans.ts")
  expect((await finish(workingIn("human", main), "t1")).code).toMatchObject({ branch: "dev", files: ["a.ts"] })
})

test("the code is that of the worktree made for the owner, also if no client is connected", async () => {
  const team = await startCodingTeam()
  const { main, workingIn, add } = team
  const { path } = await team.human.call("createWorktree", { name: "ada", env: { PATH: process.env.PATH } })
  const ada = workingIn("ada", main)
  await claim(ada, (await add("Parse")).id)
  main.at(relative(main.path, path)).commit("a.ts")
  expect((await finish(ada, "t1")).code).toMatchObject({ branch: "ada", files: ["a.ts"] })
})

test("a member with no window may make a worktree for its task, but not leave one", async () => {
  const { main, workingIn, inWorktree, add } = await startCodingTeam()
  await claim(workingIn("dev", main), (await add("Parse")).id)
  const dev = inWorktree("dev")
  dev.commit("a.ts")
  main.commit("humans.ts")
  expect((await finish(dev, "t1")).code).toMatchObject({ branch: "dev", files: ["a.ts"] })

  await add("Print", { owner: "dev" })
  await dev.call("progressTask", { id: "t2", text: "Begun." })
  dev.commit("b.ts")
  const failed = await finish(workingIn("dev", main), "t2", { failed: true })
  expect(failed.code).toMatchObject({ branch: "dev", files: ["b.ts"] })
})

test("a hosted agent works in its folder", async () => {
  const settings = "  bot: { run: { command: ./bot, cwd: .earshot/worktrees/bot } }\n"
  const { inWorktree, as, add } = await startCodingTeam("sqlite", { settings })
  const folder = inWorktree("bot")
  await claim(as("bot"), (await add("Parse")).id)
  folder.commit("a.ts")
  expect((await finish(as("bot"), "t1")).code).toMatchObject({ branch: "bot", files: ["a.ts"] })
})

test("nothing is recorded outside git, for a token's holder, or for a review", async () => {
  const plain = await startWorkTeam("sqlite")
  expect((await finish(plain.dev, (await plain.add("Parse")).id)).code).toBeNull()

  const { add, withToken, tokenFor, inWorktree } = await startCodingTeam()
  expect((await finish(withToken(await tokenFor("ira")), (await add("Parse")).id)).code).toBeNull()
  await add("Review", { reviews: "t1" })
  expect((await finish(inWorktree("tess"), "t2", { verdict: "approved" })).code).toBeNull()
})

test("a task can be finished when git fails or its worktree is gone, and says that its commits aren't known", async () => {
  const { main, inWorktree, add, as } = await startCodingTeam()
  const [dev, ira] = [inWorktree("dev"), inWorktree("ira")]
  await claim(dev, (await add("Parse")).id)
  await claim(ira, (await add("Print")).id)
  const lost = dev.commit("a.ts")
  rmSync(join(main.path, ".git/objects", lost.slice(0, 2), lost.slice(2)))
  ira.commit("b.ts")
  rmSync(ira.path, { recursive: true })
  const code = { commits: [], uncommitted: null, caveats: [expect.stringContaining("not known")] }
  expect(await finish(dev, "t1")).toMatchObject({ state: "done", code })
  expect(await finish(as("ira"), "t2")).toMatchObject({ state: "done", code })
})

test("a task that is given to another member, or cancelled, keeps what its owner did until then", async () => {
  const { inWorktree, add, ralph, wakeTexts } = await startCodingTeam()
  const [dev, ira] = [inWorktree("dev"), inWorktree("ira")]
  await claim(dev, (await add("Parse")).id)
  const theirs = dev.commit("a.ts").slice(0, 12)
  await ralph.call("editTask", { id: "t1", owner: "ira" })
  expect((await wakeTexts(ira)).at(-1)).toContain(`To build on it: git merge ${theirs}`)
  dev.commit("other-work.ts")
  await claim(ira, "t1")
  ira.commit("b.ts")
  expect((await ralph.call("cancelTask", { id: "t1" })).code).toMatchObject({
    branch: "ira",
    files: ["a.ts", "b.ts"],
    caveats: [`The branch lacks a former owner's commits, up to ${theirs}.`],
  })
})

test("a handoff that is rejected leaves the record as if it had not been made", async () => {
  const { inWorktree, add, ira } = await startCodingTeam()
  const dev = inWorktree("dev")
  await claim(dev, (await add("Parse")).id)
  dev.commit("a.ts")
  await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours." })
  await ira.reply((await ira.read()).find(({ kind }) => kind === "handoff").id, "No.", { kind: "rejection" })
  dev.commit("b.ts")
  expect(subjectsOf(await finish(dev, "t1"))).toEqual(["a.ts", "b.ts"])
})

test("a guest's claims that race each other still keep to its limit, though each is prepared outside the writer", async () => {
  const { add, withToken, tokenFor } = await startWorkTeam("sqlite")
  const guest = withToken(await tokenFor("ira"))
  const tasks = await Promise.all(Array.from({ length: 20 + 2 }, () => add("Parse")))
  const claims = await Promise.allSettled(tasks.map(({ id }) => claim(guest, id)))
  expect(claims.filter(({ status }) => status === "fulfilled")).toHaveLength(20)
})
