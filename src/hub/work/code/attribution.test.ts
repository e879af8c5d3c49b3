import { rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { startCodingTeam, subjectsOf } from "../../../../test/support/task-code.js"
import { claim, finish } from "../../../../test/support/work.js"

/** dev has claimed t1, in a worktree whose branch has a commit from earlier work. */
async function underWay() {
  const team = await startCodingTeam()
  const dev = team.inWorktree("dev")
  const base = dev.commit("earlier.ts")
  await team.add("Parse", { owner: "dev" })
  await claim(dev, "t1")
  return { ...team, dev, base }
}

test("what a merge or a rebase brings in is not the task's, nor is earlier work on its branch", async () => {
  const { dev, main, inWorktree, add } = await underWay()
  dev.commit("a.ts")
  main.commit("main.ts")
  dev.git("rebase", "main")
  inWorktree("ira").commit("ira.ts")
  dev.git("merge", "ira")
  dev.commit("b.ts")
  const done = await finish(dev, "t1")
  expect(subjectsOf(done)).toEqual(["a.ts", "b.ts"])
  expect(done.code).toMatchObject({ files: ["a.ts", "b.ts"], head: dev.git("rev-parse", "HEAD"), caveats: [] })
  expect(dev.filesShownBy(done.code.diff)).toEqual(["a.ts", "b.ts"])

  await claim(dev, (await add("Catch up")).id)
  main.git("merge", "dev")
  main.commit("later.ts")
  dev.git("merge", "--ff-only", "main")
  expect((await finish(dev, "t2")).code).toMatchObject({ commits: [], files: [], diff: null })
})

test("a rebased commit is told from earlier work that has the same subject", async () => {
  const { dev, main } = await underWay()
  dev.write("a.ts")
  dev.git("add", ".")
  dev.git("commit", "-m", "earlier.ts")
  main.commit("main.ts")
  dev.git("rebase", "main")
  expect((await finish(dev, "t1")).code).toMatchObject({ commitCount: 1, files: ["a.ts"] })
})

test("amending earlier work records only the amendment, and a commit that was reset is gone", async () => {
  const { dev, base } = await underWay()
  for (const file of ["a.ts", "b.ts"]) {
    dev.write(file)
    dev.git("add", file)
    dev.git("commit", "--amend", "--no-edit")
  }
  dev.commit("mistake.ts")
  dev.git("reset", "--hard", "HEAD~")
  const { code } = await finish(dev, "t1")
  expect(code).toMatchObject({ base, commitCount: 1, files: ["a.ts", "b.ts"] })
  expect(dev.filesShownBy(code.diff)).toEqual(["a.ts", "b.ts"])
})

test("a conflict that was resolved by hand is the task's work", async () => {
  const { dev, main } = await underWay()
  main.commit("other.ts")
  main.commit("earlier.ts", "theirs\n")
  expect(() => dev.git("merge", "main")).toThrow()
  dev.commit("earlier.ts", "both\n")
  const { code } = await finish(dev, "t1")
  expect(code).toMatchObject({ commitCount: 1, files: ["earlier.ts"] })
  expect(dev.filesShownBy(code.diff)).toEqual(["earlier.ts"])
})

test("the branch is the one that has the commits, even if its owner has left it, and may be none", async () => {
  const { dev, add } = await underWay()
  dev.git("switch", "-c", "feat/orders", "main")
  const head = dev.commit("a.ts")
  dev.git("switch", "dev")
  dev.git("pack-refs", "--all")
  expect((await finish(dev, "t1")).code).toMatchObject({ branch: "feat/orders", head, files: ["a.ts"] })

  await claim(dev, (await add("Try")).id)
  dev.git("switch", "--detach")
  dev.commit("b.ts")
  expect((await finish(dev, "t2")).code).toMatchObject({ branch: null, files: ["b.ts"] })
})

test("a task that is claimed late or never gets the commits since it was given and the one before it ended", async () => {
  const { inWorktree, add, clock } = await startCodingTeam()
  const dev = inWorktree("dev")
  dev.commit("earlier.ts")
  for (const title of ["Never", "Last", "Midway", "Nothing"]) await add(title, { owner: "dev" })
  await clock.advance("1s")
  dev.commit("a.ts")
  const caveats = [expect.stringContaining("before the task was claimed")]
  expect((await finish(dev, "t1")).code).toMatchObject({ files: ["a.ts"], caveats })
  dev.commit("b.ts")
  await claim(dev, "t2")
  expect((await finish(dev, "t2")).code).toMatchObject({ files: ["b.ts"], caveats })

  dev.commit("c.ts")
  await claim(dev, "t3")
  dev.commit("d.ts")
  const { code } = await finish(dev, "t3")
  expect([code.files, dev.filesShownBy(code.wholeDiff)]).toEqual([["d.ts"], ["c.ts", "d.ts"]])
  expect((await finish(dev, "t4")).code).toMatchObject({ files: [], caveats: [] })
})

test("commits in the main worktree are not taken for a free task that nobody had claimed", async () => {
  const { main, workingIn, add, clock } = await startCodingTeam()
  await add("Think")
  await clock.advance("1s")
  main.commit("humans.ts")
  expect((await finish(workingIn("dev", main), "t1")).code).toMatchObject({ branch: "main", commits: [] })
})

test("of one member's tasks at once, each gets the commits up to its finish, or else shares them", async () => {
  const { dev, add } = await underWay()
  for (const title of ["Print", "Tidy"]) await claim(dev, (await add(title)).id)
  dev.commit("a.ts")
  const shared = (ids) => [`They may include work on ${ids}, done in the same worktree.`]
  expect((await finish(dev, "t1")).code).toMatchObject({ files: ["a.ts"], caveats: shared("t2 and t3") })
  expect((await finish(dev, "t2")).code).toMatchObject({ files: ["a.ts"], caveats: shared("t3 and t1") })
  dev.commit("b.ts")
  expect((await finish(dev, "t3")).code).toMatchObject({
    files: ["b.ts"],
    caveats: ["Some of its work may be recorded on t2 and t1."],
  })
})

test("members that share a worktree are warned of each other's commits, unless a subject names its task", async () => {
  const { main, workingIn, add } = await startCodingTeam()
  const [dev, ira] = [workingIn("dev", main), workingIn("ira", main)]
  await claim(dev, (await add("Parse")).id)
  await claim(ira, (await add("Print")).id)
  for (const file of ["t1.ts", "t2.ts", "whose.ts"]) main.commit(file)
  expect((await finish(dev, "t1")).code).toMatchObject({
    files: ["t1.ts", "whose.ts"],
    caveats: [expect.stringContaining("work on t2")],
  })
  expect((await finish(ira, "t2")).code).toMatchObject({
    files: ["t2.ts", "whose.ts"],
    caveats: [expect.stringContaining("work on t1")],
  })
})

test("without a reflog the commits are those that the branch has gained, and the record says so", async () => {
  const { dev, main } = await underWay()
  dev.commit("a.ts")
  rmSync(join(main.path, ".git/worktrees/dev/logs"), { recursive: true })
  expect((await finish(dev, "t1")).code).toMatchObject({
    files: ["a.ts"],
    caveats: [expect.stringContaining("reflog")],
  })
})

test("a task may make a repository's first commit", async () => {
  const { main, workingIn, add } = await startCodingTeam("sqlite", { hasCommit: false })
  const dev = workingIn("dev", main)
  expect((await finish(dev, (await add("Think")).id)).code).toBeNull()
  expect((await claim(dev, (await add("Start")).id)).code).toBeNull()
  dev.commit("a.ts")
  dev.commit("b.ts")
  const { code } = await finish(dev, "t2")
  expect(code.files).toEqual(["a.ts", "b.ts"])
  expect(dev.filesShownBy(code.diff)).toEqual(["a.ts", "b.ts"])
})
