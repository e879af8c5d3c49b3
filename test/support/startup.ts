import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { BUILT_COMMAND } from "./cli.js"
import { repositoryWithTmux } from "./worktrees.js"

/** A repository with tmux, in which `claude` is stand-in-client.sh. */
export function repositoryToStart(settings: string, options?: Parameters<typeof repositoryWithTmux>[1]) {
  const machine = repositoryWithTmux(settings, options)
  const repo = machine.repo.withEnv({ EARSHOT: BUILT_COMMAND.join(" ") })
  symlinkSync(join(import.meta.dirname, "stand-in-client.sh"), join(machine.bin, "claude"))
  const inHome = (name: string) => join(repo.env.HOME, name)
  const logged = (log: string, name?: string) =>
    (existsSync(inHome(log)) ? readFileSync(inHome(log), "utf8").split("\n").slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter((entry) => name === undefined || entry.name === name)

  return {
    ...machine,
    repo,
    starts: (name?: string) => logged("starts", name),
    turns: () => logged("turns"),
    flag: (name: string) => writeFileSync(inHome(name), ""),
    unflag: (name: string) => rmSync(inHome(name)),
    /** What the member was told in its turn with this number. */
    async toldIn(name: string, turn: number): Promise<string> {
      await expect.poll(() => logged("turns", name).length, { timeout: 60_000 }).toBeGreaterThanOrEqual(turn)
      return logged("turns", name)[turn - 1].hook.hookSpecificOutput.additionalContext
    },
  }
}
