import { expect, test } from "vitest"
import { gitFolder } from "../support/git-folder.js"
import { refusal } from "../support/team.js"
import { temporaryFolder } from "../support/temporary-folder.js"
import { newProject } from "./project.js"

test("a new branch goes with its worktree, and one that was there before stays, also after a failure", async () => {
  const { main, create, remove, configure } = await newProject()
  expect(await create("ada", { branch: "feat/orders" })).toMatchObject({ name: "ada", branch: "feat/orders" })
  expect(await remove("ada")).toMatchObject({ branch: "feat/orders", branchKept: false, notes: [] })

  main.git("branch", "old")
  expect(await create("bo", { branch: "old" })).toMatchObject({ branch: "old", base: "main", ahead: 0 })
  expect(await remove("bo")).toMatchObject({ branchKept: true })
  await configure({ setup: "false" })
  await refusal(create("cy", { branch: "old" }))
  expect(main.git("branch", "--format=%(refname:short)")).toBe("main\nold")
})

test("a branch that only a remote has is checked out and follows it", async () => {
  const { main, create } = await newProject()
  const remote = gitFolder(temporaryFolder()).init()
  const tip = remote.commit("theirs.js")
  for (const branch of ["fix/login", "other"]) remote.git("branch", branch)
  for (const name of ["fork", "upstream"]) main.git("remote", "add", "--fetch", name, remote.path)

  expect((await refusal(create("ada", { branch: "fix/login" }))).message).toContain("fork and upstream each have")
  expect(await create("ada", { branch: "fork/fix/login" })).toMatchObject({ branch: "fix/login" })
  main.git("remote", "remove", "upstream")
  const bo = gitFolder((await create("bo", { branch: "other" })).path)
  expect([bo.git("rev-parse", "HEAD"), bo.git("rev-parse", "--abbrev-ref", "@{upstream}")]).toEqual([tip, "fork/other"])
})

test("a branch that can't be used is refused, with nothing made", async () => {
  const { main, create, sideEffects } = await newProject()
  main.git("branch", "old")
  const before = await sideEffects()
  const cases: [object, string][] = [
    [{ branch: "main" }, `the branch main is checked out in ${main.path},`],
    [{ branch: "old", base: "main" }, "exists already, so it can't start from"],
    [{ branch: "old/er" }, "one would be the other's folder"],
    [{ name: "old" }, "there is a branch called old already"],
    ...["a..b", "-f", "@{-1}", "HEAD"].map((branch): [object, string] => [{ branch }, "not a valid name"]),
  ]
  for (const [input, message] of cases) expect((await refusal(create("ada", input))).message).toContain(message)
  expect(await sideEffects()).toEqual(before)
})

test("a worktree of format 10, which has no branch in its record, is on the branch of its name", async () => {
  const { team, create, remove } = await newProject()
  await create("ada")
  await team.sql(
    "update worktrees set details = json_remove(details, '$.branch', '$.branchStart', '$.repository', '$.copied')",
  )
  expect(await remove("ada")).toMatchObject({ branch: "ada", branchKept: false })
})

test("a lead creates a worker, and anyone else a correspondent", async () => {
  const { team } = await newProject()
  expect((await team.ralph.call("createWorktree", { name: "ada" })).role).toBe("worker")
  expect((await team.as("ann").call("createWorktree", { name: "bo" })).role).toBe("correspondent")
})
