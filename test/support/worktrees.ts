import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { BUILT_COMMAND, type Folder, MEMBERS, newRepository } from "./cli.js"
import { findProgram } from "./prerequisites.js"

/** A repository with a tmux server of its own, and a PATH that holds no coding client. */
export function repositoryWithTmux(settings = MEMBERS, { without = [] as string[] } = {}) {
  const plain = newRepository(settings)
  // A short name, because a socket's path is limited to about 100 bytes.
  const own = mkdtempSync(join(tmpdir(), "es-"))
  const PATH = join(own, "bin")
  mkdirSync(PATH)
  symlinkSync(process.execPath, join(PATH, "node"))
  for (const name of ["git", "tmux", "sh", "sleep", "env", "mv", "touch"].filter((one) => !without.includes(one)))
    symlinkSync(findProgram(name), join(PATH, name))

  const repo = plain.withEnv({ PATH, TMUX_TMPDIR: own, LANG: "C.UTF-8" })
  const tmux = (...args: string[]) => spawnSync(findProgram("tmux"), args, { env: repo.env, encoding: "utf8" }).stdout
  onTestFinished(() => {
    tmux("kill-server")
    rmSync(own, { recursive: true })
  })
  const sessions = () => tmux("list-sessions", "-F", "#{session_name}").split("\n").filter(Boolean)

  return {
    repo,
    bin: PATH,
    tmux,
    sessions,
    /** Everything that creating a worktree can leave behind. */
    sideEffects: async () => ({
      branches: repo.git("branch", "--format=%(refname)"),
      checkouts: repo.git("worktree", "list"),
      files: readdirSync(repo.path),
      sessions: sessions(),
      members: (await repo.json("status")).members.map(({ name }) => name),
      worktrees: (await repo.json("worktree", "list")).worktrees.map(({ name }) => name),
    }),
  }
}

export function worktreeOf(repo: Folder, name: string): Folder {
  const path = join(".earshot", "worktrees", name)
  if (!existsSync(join(repo.path, path))) throw new Error(`There is no worktree called ${name}.`)
  return repo.at(path)
}

/** A command that saves its variables and its first mail in its worktree, and keeps running. */
export const LISTENER = `env > env.txt; ${BUILT_COMMAND.join(" ")} wait --json > taken; mv taken mail.json; sleep 600`
