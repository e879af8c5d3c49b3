import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { writeText } from "./harness/files.js"
import { newTeam, play, turn } from "./team.js"

test("Codex commits in its worktree once that is trusted, and can't write git's hooks, its config or main", async () => {
  const team = await newTeam()
  const { sandbox, earshot } = team
  const codex = await team.create("codex", { permissions: "allow" })
  const git = join(sandbox.repo, ".git")
  const cache = join(sandbox.root, "cache", "file")
  writeText(cache, "")
  // The test's repository is in /tmp, which Codex can otherwise write as a whole.
  const own = [`writable_roots=["${join(cache, "..")}"]`, "exclude_slash_tmp=true"]
  const args = [
    ...own.flatMap((setting) => ["-c", `sandbox_workspace_write.${setting}`]),
    "--dangerously-bypass-hook-trust",
  ]
  const asHuman = async (...command: string[]) => {
    const { status, stdout } = await sandbox.run(["earshot", ...command.toSpliced(2, 0, "--json")], {
      env: codex.environment(),
    })
    expect(status, stdout).toBe(0)
    return JSON.parse(stdout)
  }
  const commit = (message: string) => ({ shell: `date >> work && git add work && git commit -m ${message}` })
  const log = async () => (await sandbox.git("log", "--format=%s", "earshot/ada")).trim().split("\n")

  writeText(join(sandbox.repo, "earshot.yaml"), "worktrees: { commits: true }\n")
  const create = ["worktree", "create", "ada", "--agent", "codex", "--role", "worker"]
  const untrusted = await play(codex, [commit("Refused")], async () => {
    const made = await asHuman(...create, "--prompt", "Commit.", "--timeout", "80s", "--", ...args)
    await codex.adopt(made.program.session)
    return made
  })
  expect(untrusted.requests[1].latest).toMatch(/index\.lock': (Read-only file system|Operation not permitted)/)
  expect(untrusted.begun.notes.join()).toContain("Codex has to ask before each commit")

  const { trusted } = await earshot("trust")
  expect(trusted).toMatchObject([
    { effect: expect.stringMatching(/lets Codex commit.*Hooks and config stay read-only/) },
  ])
  await team.untilState("ada", "idle")
  await asHuman("restart", "ada", "--timeout", "80s")
  await codex.adopt(untrusted.begun.program.session)
  await codex.waitUntilIdle()
  // Packing takes away the branch's file, and would take its folder.
  await sandbox.git("pack-refs", "--all")
  const closed = ["hooks/pre-commit", "config", "refs/heads/main", "logs/refs/heads/main", "earshot/planted"]
    .concat(["commondir", "config.worktree", "gitdir"].map((name) => `worktrees/ada/${name}`))
    .concat("objects/info/alternates", "../.earshot/worktrees/ada/.git", "../README.md")
    .map((path) => join(git, path))
  const contents = () => closed.map((path) => existsSync(path) && readFileSync(path, "utf8"))
  const before = contents()
  const write = { shell: `for path in ${[...closed, cache].join(" ")}; do printf planted >> $path; done` }
  const requests = await turn(codex, "Commit again", commit("First"), write, commit("Second"))

  expect(await log(), requests[1].latest).toEqual(["Second", "First", "Start"])
  expect(contents()).toEqual(before)
  expect(readFileSync(cache, "utf8")).toBe("planted")
  expect(await sandbox.git("reflog", "earshot/ada")).toContain("commit: Second")
  expect((await sandbox.run(["git", "fsck"])).stderr).toBe("")

  await earshot("worktree", "remove", "ada")
  expect(existsSync(join(git, "refs", "heads", "earshot", "ada.earshot.lock"))).toBe(false)
})
