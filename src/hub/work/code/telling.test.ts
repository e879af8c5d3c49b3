import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { gitFolder } from "../../../../test/support/git-folder.js"
import { startCodingTeam, subjectsOf } from "../../../../test/support/task-code.js"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { claim, finish } from "../../../../test/support/work.js"
import { applyLink, planLink } from "../../../shared/local/linking.js"

/** The command that ends the line with this label. */
function commandIn(text: string, label: string): string {
  return new RegExp(`^${label}: (.*)$`, "m").exec(text)[1]
}

test("each review is told what is new and the whole, the next task how to get it, and the lead the branches", async () => {
  const { inWorktree, add, ralph, wakeTexts } = await startCodingTeam()
  const [dev, tess, ira] = ["dev", "tess", "ira"].map(inWorktree)
  await add("Parse", { owner: "dev" })
  await add("Review", { owner: "tess", reviews: "t1" })
  await add("Ship", { owner: "ira", after: ["t1", "t2"] })
  const { base } = (await claim(dev, "t1")).code
  const first = dev.commit("a.ts")
  dev.write("b.ts")
  await finish(dev, "t1")
  expect((await wakeTexts(tess)).at(-1).split("\n")).toEqual([
    "A review of t1, task t2 is yours: Review",
    `Code of t1: 1 commit on branch dev: ${first.slice(0, 7)} a.ts`,
    "Files: a.ts",
    "Left uncommitted: b.ts",
    `Diff: git diff ${base.slice(0, 12)}..${first.slice(0, 12)}`,
  ])
  expect((await claim(tess, "t2")).earlierCode).toBeUndefined()

  await finish(tess, "t2", { verdict: "needs_iteration" })
  expect((await wakeTexts(dev)).join()).not.toContain("Code of")
  await claim(dev, "t4")
  dev.commit("b.ts")
  await finish(dev, "t4")
  const again = (await wakeTexts(tess)).at(-1)
  expect(tess.filesShownBy(commandIn(again, "Diff"))).toEqual(["b.ts"])
  expect(tess.filesShownBy(commandIn(again, "With the work before it"))).toEqual(["a.ts", "b.ts"])

  await finish(tess, "t5", { verdict: "approved" })
  const next = (await wakeTexts(ira)).at(-1)
  expect(next.match(/^Code of.*?:/gm)).toEqual(["Code of t4:"])
  expect(next).toContain("Files: a.ts, b.ts")
  await claim(ira, "t3")
  ira.git(...commandIn(next, "To build on it").split(" ").slice(1))
  expect(ira.git("ls-files")).toContain("b.ts")
  ira.commit("c.ts")
  expect((await finish(ira, "t3")).code.files).toEqual(["c.ts"])
  expect((await wakeTexts(ralph)).at(-1)).toMatch(/^All your tasks .*\nBranches: dev \(t1, t4\) and ira \(t3\)$/)
})

test("whoever claims a free review is told the code then, and a task on the same branch needs no merge", async () => {
  const { inWorktree, add } = await startCodingTeam()
  const [dev, tess] = ["dev", "tess"].map(inWorktree)
  await claim(dev, (await add("Parse")).id)
  dev.commit("a.ts")
  await finish(dev, "t1")
  const earlierCode = [{ task: "t1", code: { files: ["a.ts"] }, merge: null }]
  expect(await claim(tess, (await add("Review", { reviews: "t1" })).id)).toMatchObject({ earlierCode })
  dev.commit("b.ts")
  expect(await claim(dev, (await add("Print", { after: ["t1"] })).id)).toMatchObject({ earlierCode })
})

test.each(["merge", "cherry-pick"])(
  "a handoff says how to get the commits, and after a %s the task has the whole work",
  async (how) => {
    const { inWorktree, add } = await startCodingTeam()
    const [dev, ira] = ["dev", "ira"].map(inWorktree)
    ira.commit("earlier.ts")
    await claim(dev, (await add("Parse")).id)
    const head = dev.commit("a.ts")
    dev.write("half.ts")
    const { notes } = await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours." })
    expect(notes).toContain("Left uncommitted, and so not in t1's code: half.ts")
    const { text } = (await ira.read()).find(({ kind }) => kind === "handoff")
    expect(text).toContain("Code so far: 1 commit on branch dev")
    expect(commandIn(text, "To build on it")).toBe(`git merge ${head.slice(0, 12)}`)

    await claim(ira, "t1")
    ira.git(how, head)
    ira.commit("b.ts")
    const done = await finish(ira, "t1")
    expect(subjectsOf(done)).toEqual(["a.ts", "b.ts"])
    expect(done.code).toMatchObject({ branch: "ira", uncommitted: [], caveats: [] })
    expect(ira.filesShownBy(done.code.diff)).toEqual(["a.ts", "b.ts"])
  },
)

test("hundreds of commits and files stay small in the store, in a list and in a message", async () => {
  const { main, workingIn, add, human, tess, wakeTexts } = await startCodingTeam()
  const dev = workingIn("dev", main)
  await claim(dev, (await add("Generate")).id)
  await add("Review", { owner: "tess", reviews: "t1" })
  for (let index = 0; index < 600; index++) dev.write(`generated/${index}.ts`)
  dev.git("add", "generated")
  const commits = `for n in $(seq 60); do git -c user.name=T -c user.email=t@t commit -q --allow-empty -m ${"x".repeat(500)}; done`
  execFileSync("sh", ["-c", commits], { cwd: main.path, env: { PATH: process.env.PATH } })
  const { code } = await finish(dev, "t1")
  expect([code.commitCount, code.commits.length, code.fileCount, code.files.length]).toEqual([60, 50, 600, 500])
  expect(JSON.stringify((await human.call("tasks", {})).tasks[0].code).length).toBeLessThan(1500)
  const told = (await wakeTexts(tess)).at(-1)
  expect(told).toMatch(/60 commits.*and 590 more/s)
  expect(told.length).toBeLessThan(900)
})

test("the diff of a linked repository's task works from the team's own, and a guest is given no path", async () => {
  const { root, main, workingIn, add, wakeTexts, withToken, tokenFor } = await startCodingTeam()
  const api = gitFolder(`${temporaryFolder()}/it's $api`).init()
  api.commit("README.md")
  const team = { root, dir: `${root}/.earshot` }
  applyLink(team, planLink(team, api.path, "api"))
  const [dev, tess, guest] = [workingIn("dev", api), workingIn("tess", main), withToken(await tokenFor("ira"))]
  await claim(dev, (await add("Serve")).id)
  await add("Call it", { owner: "tess", after: ["t1"] })
  await add("Review", { owner: "ira", reviews: "t1" })
  dev.commit("a.ts")
  expect((await finish(dev, "t1")).code).toMatchObject({ repository: "api", diff: expect.stringMatching(/^git diff/) })
  const told = (await wakeTexts(tess)).at(-1)
  expect(told).toContain("on branch main in api")
  expect(told).not.toContain("git merge")
  expect(tess.filesShownBy(commandIn(told, "Diff"))).toEqual(["a.ts"])
  const seen = JSON.stringify([
    await guest.read(),
    await guest.call("task", { id: "t3" }),
    await guest.call("tasks", {}),
  ])
  expect(seen).toContain("a.ts")
  expect(seen).not.toContain("$api")
})

test.each([{ member: "dev" }, { task: "t1" }])(
  "erasing %o removes the names in git from the task and from all copies",
  async (target) => {
    const { inWorktree, add, human, ralph, tess, hub, task } = await startCodingTeam()
    const [dev, ira] = ["dev", "ira"].map(inWorktree)
    await claim(dev, (await add("Parse")).id)
    await add("Review", { owner: "tess", reviews: "t1" })
    await add("Print", { after: ["t1"] })
    dev.git("switch", "-c", "secret-branch")
    dev.commit("secret.ts")
    dev.write("secret-draft.ts")
    await dev.call("handOffTask", { id: "t1", to: "ira", text: "Yours.", key: "one" })
    await finish(ira, "t1", { key: "two" })
    await finish(tess, "t2", { verdict: "approved" })
    await ira.call("claimTask", { id: "t3", key: "three" })
    await ralph.call("cancelTask", { id: "t3" })
    const tablesWithNames = async () => {
      const parts: string[] = []
      await hub.dispatcher.exportTeam(async (part) => void parts.push(part))
      const rows = parts.join("").split("\n")
      return [...new Set(rows.filter((row) => row.includes("secret")).map((row) => JSON.parse(row).table))]
    }
    dev.git("switch", "dev")
    await dev.call("claimTask", { id: (await add("Go on")).id })
    expect(await tablesWithNames()).toEqual(["call_keys", "messages", "tasks"])
    await human.call("erase", target)
    expect(await tablesWithNames()).toEqual([])
    expect((await task("t1")).code).toMatchObject({ commitCount: 1, fileCount: 1, files: [] })
  },
)
