import { chmodSync, existsSync, readlinkSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../support/git-folder.js"
import { refusal } from "../support/team.js"
import { temporaryFolder } from "../support/temporary-folder.js"
import { newProject } from "./project.js"

test("copy takes files, folders and globs with their modes, and notes what is missing", async () => {
  const { main, create } = await newProject({ copy: ["**/.env*", "secrets/", "api", "gone.pem"] })
  main.commit("api/index.js", "committed")
  const copied = [".env", ".env.local", "api/.env", "only/.env", "secrets/deep/key"]
  for (const file of [...copied, "node_modules/left/.env", "api/index.js"]) main.write(file, file)
  chmodSync(join(main.path, "secrets/deep/key"), 0o400)
  symlinkSync(join(main.path, ".env"), join(main.path, "secrets", "link"))
  await create("first")

  const { path, notes, uncommitted } = await create("ada")
  const ada = gitFolder(path)
  expect(ada.git("ls-files", "--others").split("\n")).toEqual([...copied, "secrets/link"])
  expect(["secrets/deep/key", "secrets"].map((file) => statSync(join(path, file)).mode & 0o777)).toEqual([0o400, 0o700])
  expect(readlinkSync(join(path, "secrets", "link"))).toBe("../.env")
  expect([notes, uncommitted]).toEqual([['"gone.pem" was not copied: it is missing.'], []])
})

test("a copy that leads outside the repository is refused before anything is made", async () => {
  const { main, create, configure, sideEffects } = await newProject()
  const outside = gitFolder(temporaryFolder())
  outside.write("key")
  main.write("secrets/own")
  symlinkSync(outside.path, join(main.path, "linked"))
  symlinkSync(join(outside.path, "key"), join(main.path, "secrets", "key"))
  const before = await sideEffects()

  for (const copy of ["a/../../key", join(outside.path, "key"), "linked", "linked/*", "*/key", "secrets"]) {
    await configure({ copy: [copy] })
    expect((await refusal(create("ada"))).message, copy).toMatch(/^worktrees.copy .* outside the repository\.$/)
  }
  expect(await sideEffects()).toEqual(before)
})

test.for(["../key", "..", "~/.ssh"])("a copy of %s is a fault of the settings, and can't be trusted", async (copy) => {
  const { configure } = await newProject()
  expect((await refusal(configure({ copy: [".env", copy] }))).message).toMatch(
    `earshot.yaml:1: copy has "${copy}", which is outside the repository.`,
  )
})

test("nothing is copied through a link that the branch has", async () => {
  const { main, create } = await newProject({ copy: ["config/.env"] })
  const outside = temporaryFolder()
  main.git("switch", "--create", "linked")
  symlinkSync(outside, join(main.path, "config"))
  main.git("add", "config")
  main.commit("file")
  main.git("switch", "main")
  main.write("config/.env")

  expect((await refusal(create("ada", { branch: "linked" }))).message).toContain("leads out of it")
  expect(existsSync(join(outside, ".env"))).toBe(false)
})

test("copies go with their worktree unless they were edited, even if the originals have changed", async () => {
  const { main, create, remove } = await newProject({ copy: [".env", "notes"] })
  for (const file of [".env", "notes/plan.md"]) main.write(file)
  expect((await create("ada")).notes).toEqual(["git doesn't ignore notes/plan.md, so the copy may get committed."])
  const bo = gitFolder((await create("bo")).path)
  for (const file of [".env", "notes/plan.md"]) main.write(file, "newer")
  expect((await remove("ada")).notes).toEqual([])

  bo.write("notes/plan.md", "mine")
  expect((await refusal(remove("bo"))).message).toContain("uncommitted work in notes/")
  bo.commit("notes/plan.md", "mine")
  bo.write(".env", "mine")
  expect((await remove("bo")).notes).toEqual([expect.stringMatching(/were moved to .*: \.env\.$/)])
})
