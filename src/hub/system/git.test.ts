import { spawnSync } from "node:child_process"
import { appendFileSync, chmodSync, cpSync, existsSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { gitFolder } from "../../../test/support/git-folder.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { Git } from "./git.js"

function repositoryWithWorktree() {
  const top = gitFolder(temporaryFolder())
  const [main, tree] = [top.at("main").init(), top.at("tree")]
  main.commit("file", "one\n")
  main.git("worktree", "add", tree.path)
  tree.write(".gitattributes", "* filter=a=b diff=x merge=x\n")
  const [ran, program] = [join(top.path, "ran"), join(tree.path, "hooks", "post-index-change")]
  tree.write("hooks/post-index-change", `#!/bin/sh\ntouch ${ran}\nexit 1\n`)
  chmodSync(program, 0o755)
  const config = `[core]\nfsmonitor=${program}\nhooksPath=hooks\n[filter "a=b"]\nclean=${program}\nrequired\n[diff]\nexternal=${program}\n[diff "x"]\ntextconv=${program}\n`
  return { top, main, tree, ran, config, own: gitFolder(join(main.path, ".git", "worktrees", "tree")) }
}

type Fixture = ReturnType<typeof repositoryWithWorktree>

function copyOfRepository({ top, main, config }: Fixture, to = join(top.path, "copy")): string {
  cpSync(join(main.path, ".git"), to, { recursive: true })
  appendFileSync(join(to, "config"), config)
  return to
}

const PLANTED: Record<string, (fixture: Fixture) => void> = {
  "the user's config, in the worktree": ({ main, config }) => appendFileSync(join(main.path, ".git", "config"), config),
  "a rewritten commondir": (fixture) => fixture.own.write("commondir", copyOfRepository(fixture)),
  "a rewritten .git": (fixture) => fixture.tree.write(".git", `gitdir: ${copyOfRepository(fixture)}`),
  "config.worktree": ({ main, own, config }) => {
    main.git("config", "extensions.worktreeConfig", "true")
    own.write("config.worktree", config)
  },
  "a nested repository": (fixture) => {
    const nested = fixture.tree.at("nested")
    nested.write("file", "one\n")
    copyOfRepository(fixture, join(nested.path, ".git"))
    fixture.tree.git("update-index", "--add", "--cacheinfo", `160000,${nested.git("rev-parse", "HEAD")},nested`)
  },
}

test.each(Object.keys(PLANTED))("git runs no program that is named by %s", async (way) => {
  const fixture = repositoryWithWorktree()
  const { main, tree, ran } = fixture
  PLANTED[way](fixture)
  tree.write("file", "two\n")
  utimesSync(join(tree.path, "file"), 1, 1)
  rmSync(ran, { force: true })

  const git = new Git(main.path, { PATH: process.env.PATH })
  expect(await git.lines("look", ["status", "--porcelain"], tree.path)).toContain(" M file")
  expect(await git.output("look", ["diff", "HEAD"], tree.path)).toContain("+two")
  await git.output("write the index", ["update-index", "file"], tree.path)
  expect(existsSync(ran)).toBe(false)

  tree.write("file", "six\n")
  spawnSync("git", ["status"], { cwd: tree.path, env: { PATH: process.env.PATH } })
  expect(existsSync(ran), "plain git runs it").toBe(true)
})

test("a merge runs no driver, and variables that name another repository are dropped", async () => {
  const { top, main, tree, ran } = repositoryWithWorktree()
  main.commit(".gitattributes", "* merge=x\n")
  main.commit("file", "main\n")
  tree.commit("file", "tree\n")
  main.git("config", "merge.x.driver", `touch ${ran}`)
  const git = new Git(main.path, { PATH: process.env.PATH, GIT_DIR: top.path, GIT_OBJECT_DIRECTORY: top.path })

  expect(await git.resolveCommit("HEAD", tree.path)).toBe(tree.git("rev-parse", "HEAD"))
  expect((await git.run(["merge-tree", "--write-tree", "main", "tree"])).stdout).toContain("CONFLICT (content)")
  expect(existsSync(ran)).toBe(false)
})
