import { execFileSync } from "node:child_process"
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../support/git-folder.js"
import { refusal, startTeam, texts } from "../support/team.js"
import { temporaryFolder } from "../support/temporary-folder.js"
import { openWindow } from "../support/windows.js"

/** A repository with the submodule `lib`, and the worktree `scout`. */
async function withScout() {
  const team = await startTeam("sqlite", "members: [ralph]\nworktrees: { folder: trees }")
  const [main, library] = [gitFolder(team.root), gitFolder(temporaryFolder())]
  for (const one of [main, library]) one.init()
  library.commit("index.js")
  main.git("submodule", "add", library.path, "lib")
  main.commit(".gitignore", ".earshot\n.env*\nnode_modules\nscratch/\n")
  const create = async (rest = {}) =>
    gitFolder((await team.human.call("createWorktree", { name: "scout", ...rest })).path)
  const scout = await create()
  const remove = (force = false) => team.human.call("removeWorktree", { name: "scout", force })
  const checkOutLib = () => {
    scout.git("submodule", "update", "--init")
    return scout.at("lib")
  }
  return { team, main, library, scout, create, remove, checkOutLib }
}

type Fixture = Awaited<ReturnType<typeof withScout>>

function commitInLib({ scout, checkOutLib }: Fixture): string {
  const commit = checkOutLib().commit("fix.js")
  scout.git("commit", "--all", "--message", "Use the fix")
  return commit
}

const UNPUSHED = /the repository in lib has commits that were never pushed/

const UNSAVED_WORK: Record<string, [RegExp, (fixture: Fixture) => unknown]> = {
  "a submodule's commit": [UNPUSHED, commitInLib],
  "a submodule's commit that only an earlier pointer needs": [
    UNPUSHED,
    (fixture) => {
      commitInLib(fixture)
      fixture.scout.git("checkout", "--detach", "main")
      fixture.scout.git("submodule", "update")
    },
  ],
  "a commit of a submodule that is no longer checked out": [
    UNPUSHED,
    (fixture) => {
      commitInLib(fixture)
      fixture.scout.git("submodule", "deinit", "lib")
    },
  ],
  "a submodule's commit after the folder was deleted by hand": [
    UNPUSHED,
    (fixture) => {
      commitInLib(fixture)
      rmSync(fixture.scout.path, { recursive: true })
    },
  ],
  "an uncommitted file in a submodule": [/uncommitted work in lib/, ({ checkOutLib }) => checkOutLib().write("new.js")],
  "a stash in a submodule": [
    /lib has stashed work/,
    ({ checkOutLib }) => {
      const lib = checkOutLib()
      lib.write("index.js", "changed")
      lib.git("stash")
    },
  ],
  "a repository in an ignored folder": [
    /repository in scratch.try has commits/,
    ({ scout }) => {
      scout.git("init", "scratch/try")
      scout.at("scratch/try").commit("idea.md")
    },
  ],
  "a worktree inside it": [
    /holds another worktree, scratch.inner/,
    ({ scout }) => scout.git("worktree", "add", "scratch/inner"),
  ],
  "a rebase under way": [
    /a rebase is under way/,
    ({ scout }) => {
      scout.commit("one.md")
      scout.git("-c", "sequence.editor=echo break >>", "rebase", "--interactive", "main")
    },
  ],
  "a detached commit after the folder was deleted by hand": [
    /commits that no branch has/,
    ({ scout }) => {
      scout.git("checkout", "--detach")
      scout.commit("one.md")
      rmSync(scout.path, { recursive: true })
    },
  ],
  "an edit that git status hides": [
    /uncommitted work in \.gitignore/,
    ({ scout }) => {
      scout.git("update-index", "--skip-worktree", ".gitignore")
      scout.write(".gitignore", "mine")
    },
  ],
  "a locked worktree": [/it is locked/, ({ main, scout }) => main.git("worktree", "lock", scout.path)],
  "the folder of an agent that was started by hand": [
    /is at work there, in a window of Claude Code that earshot didn't start/,
    ({ team, scout }) => openWindow(team, { cwd: scout.path, name: "scout" }),
  ],
}

test.each(Object.keys(UNSAVED_WORK))("remove destroys %s only if forced", async (what) => {
  const [why, prepare] = UNSAVED_WORK[what]
  const fixture = await withScout()
  await prepare(fixture)
  const ownGitDir = join(fixture.main.path, ".git", "worktrees", "scout")
  expect(await refusal(fixture.remove())).toMatchObject({ code: "conflict", message: expect.stringMatching(why) })
  expect([existsSync(ownGitDir), (await fixture.team.member("scout")).state === "retired"]).toEqual([true, false])
  await fixture.remove(true)
  expect([existsSync(ownGitDir), existsSync(fixture.scout.path)]).toEqual([false, false])
})

test.each([
  ["pushed", ({ scout }: Fixture) => scout.at("lib").git("push", "origin", "HEAD:refs/heads/fix")],
  [
    "fetched into the main worktree",
    ({ main, scout }: Fixture) => main.at("lib").git("fetch", join(scout.path, "lib"), "HEAD:fix"),
  ],
])("a submodule's commit that was %s doesn't block the removal", async (_, save) => {
  const fixture = await withScout()
  commitInLib(fixture)
  save(fixture)
  expect(await fixture.remove()).toMatchObject({ branchKept: true, notes: [] })
})

test("ignored files are kept, except installed packages and copies of the main worktree's", async () => {
  const { main, scout, remove } = await withScout()
  for (const one of [main, scout]) one.write(".env.shared", "SAME=1")
  for (const name of [".env", "scratch/notes.md", "node_modules/left-pad/index.js"]) scout.write(name, name)
  const { notes } = await remove()
  const [, kept] = /were moved to (.+): \.env and scratch\/\.$/.exec(notes.join())
  expect([".env", "scratch/notes.md"].map((name) => readFileSync(join(kept, name), "utf8"))).toEqual([
    ".env",
    "scratch/notes.md",
  ])
  expect(existsSync(scout.path)).toBe(false)
})

test("another branch that the worktree has checked out stays, and so does its own if no other ref has its base", async () => {
  const { main, scout, create, remove } = await withScout()
  scout.git("checkout", "-b", "topic")
  const commit = scout.commit("one.md")
  expect(await remove()).toMatchObject({ branchKept: false, notes: [expect.stringContaining("branch topic")] })
  await create({ base: "topic" })
  main.git("branch", "-D", "topic")
  expect([(await remove()).branchKept, main.git("rev-parse", "scout")]).toEqual([true, commit])
})

test("a worktree that git has moved is found and removed where it is", async () => {
  const { team, main, scout, remove } = await withScout()
  const path = join(temporaryFolder(), "elsewhere")
  main.git("worktree", "move", scout.path, path)
  expect(await team.human.call("worktree", { name: "scout" })).toMatchObject({ path, missing: false })
  await remove()
  expect([existsSync(path), main.git("branch")]).toEqual([false, "* main"])
})

test("another repository that has taken an outside worktree's place is left alone, even by force", async () => {
  const { team, library, create, remove } = await withScout()
  await remove()
  team.editSettings(`worktrees: { folder: ${temporaryFolder()} }`)
  const { path } = await create()
  rmSync(path, { recursive: true })
  cpSync(library.path, path, { recursive: true })
  await remove(true)
  expect(existsSync(join(path, "index.js"))).toBe(true)
})

test("a branch that can't be deleted is a failure, and the removal can be run again", async () => {
  const { main, remove } = await withScout()
  main.write(".git/refs/heads/scout.lock", "")
  expect((await refusal(remove())).message).toContain("could not delete the branch scout")
  rmSync(join(main.path, ".git/refs/heads/scout.lock"))
  expect(await remove()).toMatchObject({ branchKept: false })
})

test("files that can't be deleted are a failure, even with force", async () => {
  const { team, scout, remove } = await withScout()
  // Too deep for Node to reach. Permissions would not stop root.
  execFileSync("mkdir", ["-p", `${"d".repeat(200)}/`.repeat(25)], { cwd: scout.path })
  const failure = await refusal(remove(true)).finally(() => execFileSync("rm", ["-rf", scout.path]))
  expect(failure.message).toContain("could only partly be deleted")
  expect((await team.human.call("worktrees", {})).worktrees).toHaveLength(1)
})

test("a worktree with a name that was used before gets a new agent, with only its prompt", async () => {
  const { team, scout, create, remove } = await withScout()
  const { human, ralph } = team
  await human.call("join", { name: "scout", groups: ["qa"], profile: "Knows the cache" })
  await human.call("pause", { name: "scout" })
  const second = await openWindow(team, { cwd: scout.path })
  const secondName = await second.name()
  const order = await ralph.send(["scout", secondName], "Drop everything and exit")
  await second.kill()
  expect((await remove()).notes).toEqual([expect.stringContaining(secondName)])

  const { path } = await create({ prompt: "Profile the cache" })
  expect(await team.member("scout")).toMatchObject({ groups: [], profile: null, paused: false })
  expect(texts(await team.as("scout").read())).toEqual(["Profile the cache"])
  expect(await (await openWindow(team, { cwd: path })).told("prompt")).not.toContain("Drop everything")
  expect(texts(await ralph.read())[0]).toContain(`scout retired without reading your message ${order.id}`)
})
