import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { repositoryWithClient } from "../support/restarts.js"
import { repositoryWithTmux } from "../support/worktrees.js"

test("a human gives a client any arguments, and a lead's worker gets only those of a trusted worker", async () => {
  const { repo, untilStart } = repositoryWithClient()
  const roster = "members: { ralph: { role: lead }, w: { role: worker, run: { client: claude, args: [--model, m] } } }"
  writeFileSync(join(repo.path, "earshot.yaml"), roster)
  const create = (name: string, ...rest: string[]) => repo.run("worktree", "create", name, "--agent", "claude", ...rest)

  expect((await create("ada", "Fix", "it")).stderr).toContain('"Fix" is one argument too many')
  await create("ada", "--", "--json", "--as", "two words")
  expect((await untilStart(1)).args).toBe("--json --as two words")
  await create("bo", "--as", "ralph")
  expect((await untilStart(2)).args).toBe("")
  expect((await repo.run("trust")).stdout).toMatch(/workers\s+that\s+a\s+lead\s+creates\s+get\s+these\s+arguments/)
  await create("cy", "--as", "ralph")
  expect((await untilStart(3)).args).toBe("--model m")
  expect((await create("di", "--as", "ralph", "--", "--unsafe")).stderr).toContain("may not give a client arguments")
})

test("a set-up ends with a hub that is killed, and is run again from the start", async () => {
  const setup =
    'if [ -e "$HOME/pid" ]; then echo whole > made; else echo half > made; echo $$ > pid; mv pid "$HOME"; sleep 600; fi'
  const { repo } = repositoryWithTmux(JSON.stringify({ worktrees: { setup } }))
  await repo.json("trust")
  const creating = repo.start("worktree", "create", "ada", "--json")
  const pid = join(repo.env.HOME, "pid")
  await expect.poll(() => existsSync(pid), { timeout: 30_000 }).toBe(true)
  await repo.killHub()

  const { path, notes } = (await creating.ended).json
  expect(readFileSync(join(path, "made"), "utf8")).toBe("whole\n")
  expect(notes).toEqual([expect.stringMatching(/^The set-up of ada had been interrupted.* were moved to .*: made\.$/)])
  expect(isRunning(Number(readFileSync(pid, "utf8")))).toBe(false)
})
