import { execFileSync } from "node:child_process"
import { existsSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../../../test/support/git-folder.js"
import { lines, teamInRepository, wrapGit } from "../../../test/support/overlaps.js"
import { refusal } from "../../../test/support/team.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { openWindow } from "../../../test/support/windows.js"
import { viewOverlaps } from "../../cli/views/overlap-list.js"
import { describeOverlaps } from "../../contract/wording/overlaps.js"

const IN_A = [["a.txt"], ["a.txt"]]

test("committed, staged, unstaged and untracked changes overlap, and only some conflict", async () => {
  const { agent, overlaps } = await teamInRepository()
  const [ada, bob, cy] = [await agent("ada"), await agent("bob"), await agent("cy")]
  expect(viewOverlaps(await overlaps())).toBe("No two members change the same file.")

  ada.commit("a.txt", lines({ 1: "ada" }))
  bob.write("a.txt", lines({ 1: "bob" }))
  ada.write("b.txt", lines({ 1: "ada" }, "b"))
  ada.git("add", "b.txt")
  bob.write("b.txt", lines({ 20: "bob" }, "b"))
  for (const one of [ada, bob]) one.write("same.txt", "the same\n")
  for (const one of [ada, bob]) one.write("new/picture", `\0${one.path}`)
  for (const one of [ada, bob]) one.write('-odd\n"näme" \u001b', one.path)
  cy.commit("lib/c.txt")

  const found = await overlaps()
  expect(found).toEqual({
    overlaps: [
      {
        members: ["ada", "bob"],
        files: ['-odd\n"näme" \u001b', "a.txt", "b.txt", "new/picture", "same.txt"],
        conflicts: ['-odd\n"näme" \u001b', "a.txt", "new/picture"],
        repository: null,
        sides: [
          { members: ["ada"], branch: "feat/ada" },
          { members: ["bob"], branch: "feat/bob" },
        ],
      },
    ],
    notes: [],
  })
  expect(viewOverlaps(found).split("\n")).toEqual([
    "ada (feat/ada) and bob (feat/bob)",
    '  conflict     "-odd\\n\\"näme\\" \\u001b"',
    "  conflict     a.txt",
    "  conflict     new/picture",
    "  both change  b.txt",
    "  both change  same.txt",
  ])
  expect(describeOverlaps(found)).toEqual([
    'ada (feat/ada) and bob (feat/bob): conflict in -odd "näme" \\u001b, a.txt and new/picture; both change b.txt and same.txt.',
  ])
})

test("shared commits are no overlap, and undoing one is a change", async () => {
  const { agent, found } = await teamInRepository()
  const ada = await agent("ada")
  ada.commit("new.txt", lines())
  const bob = await agent("bob", "feat/ada")
  bob.commit("new.txt", lines({ 1: "bob" }))
  expect(await found()).toEqual({})

  ada.commit("new.txt", lines({ 1: "ada" }))
  bob.git("rm", "new.txt")
  expect(await found()).toEqual({ "ada bob": [["new.txt"], ["new.txt"]] })
})

test("two branches that have merged each other overlap only in what came after", async () => {
  const { agent, found } = await teamInRepository()
  const [ada, bob] = [await agent("ada"), await agent("bob")]
  const [first, second] = [ada.commit("a.txt"), bob.commit("b.txt")]
  ada.git("merge", second)
  bob.git("merge", first)
  expect(await found()).toEqual({})
  for (const one of [ada, bob]) one.write("a.txt", one.path)
  expect(await found()).toEqual({ "ada bob": IN_A })
})

test("what came from the trunk is nobody's change, unless an agent works on the trunk", async () => {
  const { main, agent, agentIn, found } = await teamInRepository()
  const ada = await agent("ada")
  ada.commit("a.txt", lines({ 1: "ada" }))
  ada.commit("b.txt", lines({ 1: "ada" }, "b"))
  main.commit("a.txt", lines({ 1: "main" }))
  const bob = await agent("bob")
  bob.commit("b.txt", lines({ 20: "bob" }, "b"))
  expect(await found()).toEqual({ "ada bob": [["b.txt"], []] })

  await agentIn("lena", main)
  await agentIn("cy", main.at("lib"))
  expect(await found()).toEqual({ "lena cy ada": IN_A, "ada bob": [["b.txt"], []] })
})

test.each([["--no-ff"], ["--squash"]])(
  "a branch that is merged with %s overlaps only in its later work",
  async (how) => {
    const { main, agent, found } = await teamInRepository()
    const [ada, bob] = [await agent("ada"), await agent("bob")]
    ada.commit("a.txt", lines({ 1: "ada" }))
    bob.commit("a.txt", lines({ 1: "bob" }))
    main.commit("a.txt", lines({ 20: "before" }))
    main.git("merge", "--no-commit", how, "feat/ada")
    main.git("commit", "--message=Merge")
    main.commit("a.txt", lines({ 1: "after" }))
    expect(await found()).toEqual({})

    for (const one of [ada, bob]) one.write("b.txt", one.path)
    expect(await found()).toEqual({ "ada bob": [["b.txt"], ["b.txt"]] })
  },
)

test("renames, deletions and folders conflict as they do for git", async () => {
  const { agent, found } = await teamInRepository()
  const [ada, bob] = [await agent("ada"), await agent("bob")]
  ada.write("moved.txt", lines({ 1: "ada" }))
  rmSync(join(ada.path, "a.txt"))
  bob.write("a.txt", lines({ 20: "bob" }))
  expect(await found()).toEqual({ "ada bob": [["a.txt"], []] })

  bob.write("a.txt", lines({ 1: "bob" }))
  ada.git("rm", "b.txt")
  bob.write("b.txt")
  ada.git("mv", "lib", "src")
  bob.write("lib/added.txt")
  ada.write("docs")
  bob.write("docs/index.md")
  expect((await found())["ada bob"][1]).toEqual(["b.txt", "docs", "moved.txt", "src/added.txt"])

  ada.write("b.txt/inner")
  ada.git("add", "--all")
  expect((await found())["ada bob"][1]).toEqual(["b.txt", "docs", "moved.txt", "src/added.txt"])
})

test("during a merge or a rebase, a branch counts as it was before", async () => {
  const { agent, overlaps, found } = await teamInRepository()
  const [ada, bob] = [await agent("ada"), await agent("bob")]
  for (const one of [ada, bob]) one.commit("a.txt", one.path)
  ada.commit("b.txt")
  for (const command of ["merge", "rebase"]) {
    expect(() => bob.git(command, "feat/ada")).toThrow()
    expect((await overlaps()).overlaps).toMatchObject([{ files: ["a.txt"], sides: [{}, { branch: "feat/bob" }] }])
    bob.git(command, "--abort")
  }
  bob.git("merge", "--strategy-option=theirs", "feat/ada")
  expect(await found()).toEqual({})
})

test("a branch counts after its worktree has gone, until its agent retires", async () => {
  const { team, main, agent, found } = await teamInRepository()
  const [ada, bob, cy] = [await agent("ada"), await agent("bob"), await agent("cy")]
  for (const one of [ada, bob]) one.commit("a.txt", one.path)
  cy.git("checkout", "--orphan", "unborn")
  cy.write("a.txt")
  main.git("worktree", "remove", ada.path)
  await team.restart()
  expect(await found()).toEqual({ "ada bob": IN_A })
  await team.human.call("retire", { name: "ada" })
  expect((await team.human.call("status", {})).conflicts).toEqual([])
  expect(await found()).toEqual({})
})

test("earshot's own worktrees count from the start, and a reviewer's checkout is not its work", async () => {
  const { team, main, agent, found } = await teamInRepository("sqlite", "members: { cy: {} }")
  const folders = []
  for (const name of ["ada", "bob"]) {
    const { path } = await team.human.call("createWorktree", {
      name,
      branch: `feat/${name}`,
      env: { PATH: process.env.PATH },
    })
    folders.push(gitFolder(path))
  }
  for (const one of folders) one.commit("a.txt", one.path)
  const reviewer = await agent("cy")
  reviewer.git("checkout", "--detach", "feat/ada")
  rmSync(join(main.path, ".earshot/worktrees/bob"), { recursive: true })
  expect(await found()).toEqual({ "ada bob": IN_A })
  reviewer.write("test-results.xml")
  expect(await found()).toEqual({ "ada bob": IN_A })
  reviewer.write("a.txt", "Mended")
  expect(await found()).toEqual({ "ada bob": IN_A, "cy bob": IN_A })
})

test("a window that goes on in a worktree of its own making is there for overlaps and for its task's code", async () => {
  const { team, addWorktree, agent, found } = await teamInRepository()
  const window = await openWindow(team, { name: "ada" })
  const { id } = await team.human.call("addTask", { title: "Work" })
  await window.inside().call("claimTask", { id })
  const byHubsClock = () => ({ GIT_COMMITTER_DATE: new Date(team.clock.now()).toISOString() })
  const own = gitFolder(addWorktree("ada").path, byHubsClock)
  await window.hook("tool", { cwd: own.path })
  for (const one of [own, await agent("bob")]) one.commit("a.txt", one.path)
  expect(await found()).toEqual({ "ada bob": IN_A })
  const { code } = await window.inside().call("finishTask", { id, result: "Done" })
  expect(code).toMatchObject({ branch: "feat/ada", files: ["a.txt"] })
})

test("a command from the main worktree, or from another agent's, doesn't move an agent there", async () => {
  const { main, agent, agentIn, found } = await teamInRepository()
  const [ada, bob] = [await agent("ada"), await agent("bob")]
  for (const one of [ada, bob]) one.write("a.txt", one.path)
  await agentIn("ada", main)
  await agentIn("bob", ada)
  await agentIn("lena", bob)
  expect(await found()).toEqual({ "ada bob": IN_A })
})

test("each repository is compared apart, also after it has moved", async () => {
  const { team, agent, agentIn, overlaps } = await teamInRepository()
  const api = gitFolder(join(temporaryFolder(), "api")).init()
  api.commit("a.txt")
  await team.human.call("link", { path: api.path })
  api.write(".git/info/exclude", "/trees")
  api.git("worktree", "add", "trees/cy")
  for (const one of [await agent("ada"), await agentIn("bob", api), await agentIn("cy", api.at("trees/cy"))])
    one.write("a.txt", one.path)
  expect(describeOverlaps(await overlaps())).toEqual(["[api] bob (main) and cy: conflict in a.txt."])

  const path = join(api.path, "../backend")
  renameSync(api.path, path)
  expect(describeOverlaps(await overlaps())).toEqual(["api is left out, since its link is broken."])
  await team.human.call("link", { path })
  expect(describeOverlaps(await overlaps())).toEqual(["[api] bob (main) and cy: conflict in a.txt."])
})

test("what isn't known is said, and earshot's own files are left out", async () => {
  const settings = "members: { ada: {}, bob: {}, cy: {} }\nworktrees: { copy: [local.json] }"
  const { main, agent, overlaps } = await teamInRepository("sqlite", settings)
  main.commit(".gemini/settings.json", "{}")
  main.write("local.json")
  const [ada, bob, cy] = [await agent("ada"), await agent("bob"), await agent("cy")]
  for (const one of [ada, bob]) {
    for (const file of [".gemini/settings.json", "local.json", "dump"]) one.write(file, one.path)
    truncateSync(join(one.path, "dump"), 2 ** 32)
  }
  writeFileSync(join(main.path, ".git/worktrees/cy/index"), "broken")
  cy.write("a.txt")
  expect(await overlaps()).toMatchObject({
    overlaps: [{ files: ["dump"], conflicts: [] }],
    notes: [
      expect.stringContaining("The worktree of cy (feat/cy) is left out: git could not look at it: "),
      expect.stringContaining("Whether ada (feat/ada) and bob (feat/bob) conflict in dump is not known"),
    ],
  })
})

test("a git that can't try a merge still lists the files", async () => {
  const { agent, overlaps } = await teamInRepository()
  for (const one of [await agent("ada"), await agent("bob")]) one.write("a.txt", one.path)
  wrapGit(`case "$*" in *merge-tree*) echo "usage: git merge-tree <base-tree> <branch1> <branch2>" >&2; exit 129; esac`)
  expect(await overlaps()).toMatchObject({
    overlaps: [{ files: ["a.txt"], conflicts: [] }],
    notes: ["Whether these conflict is not known: trying a merge takes git 2.39 or later."],
  })
})

test("looking changes nothing in the repository, and runs no program of its config", async () => {
  const { team, main, agent, found } = await teamInRepository()
  main.commit(".gitattributes", "* filter=own merge=own\n")
  main.git("config", "core.splitIndex", "true")
  const [ada, bob] = [await agent("ada"), await agent("bob")]
  for (const one of [ada, bob]) one.write("a.txt", lines({ 1: one.path }))
  const ran = join(temporaryFolder(), "ran")
  for (const key of ["filter.own.clean", "merge.own.driver", "core.fsmonitor"]) main.git("config", key, `touch ${ran}`)
  writeFileSync(join(main.path, ".git/hooks/post-index-change"), `#!/bin/sh\ntouch ${ran}\n`, { mode: 0o755 })
  const everyFile = () =>
    execFileSync("sh", ["-c", "find . -name .earshot -prune -o -type f -exec cksum {} + | sort"], { cwd: main.path })
  const before = String(everyFile())

  expect(await found()).toEqual({ "ada bob": IN_A })
  expect(String(everyFile())).toBe(before)
  expect(existsSync(ran)).toBe(false)

  const guest = team.withToken(await team.tokenFor("cy"))
  expect(await refusal(guest.call("overlaps", {}))).toMatchObject({ code: "forbidden" })
  expect((await guest.call("status", {})).conflicts).toEqual([])
})
