import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { type CommandResult, type Environment, outputOf, type Place, runCommand, shellQuote } from "./command.js"
import { writeText } from "./files.js"
import { requireLoopbackOnly } from "./network-guard.js"
import { killAll, processesWithHome, withDescendants } from "./processes.js"
import { buildSearchPath } from "./search-path.js"
import { Terminal } from "./terminal.js"

/** A throwaway user account: a home, a repository, an environment and a tmux server. */
export class Sandbox {
  // A short name, because socket paths below it are limited to 107 bytes.
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "es-")))
  readonly home = join(this.root, "home")
  readonly repo = join(this.root, "repo")
  /** First on PATH; see `addCommand`. */
  readonly bin = join(this.root, "bin")
  readonly tmuxSocket = join(this.root, "tmux.sock")
  readonly env: Environment = {
    HOME: this.home,
    PATH: [this.bin, ...buildSearchPath(join(this.root, "system"))].join(delimiter),
    TMPDIR: join(this.root, "tmp"),
    TMUX_TMPDIR: join(this.root, "run"),
    XDG_RUNTIME_DIR: join(this.root, "run"),
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
  }
  private readonly cleanUps: Array<() => Promise<void>> = []

  private constructor() {}

  static async create(): Promise<Sandbox> {
    requireLoopbackOnly()
    const sandbox = new Sandbox()
    for (const folder of ["home", "repo", "bin", "tmp", "run"]) mkdirSync(join(sandbox.root, folder), { mode: 0o700 })
    // In a login shell, /etc/profile puts the machine's own folders on PATH.
    writeText(join(sandbox.home, ".profile"), `export PATH=${shellQuote(sandbox.env.PATH ?? "")}\n`)
    writeText(join(sandbox.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n")
    writeText(join(sandbox.repo, "README.md"), "A repository for one test.\n")
    await sandbox.git("init", "--initial-branch=main")
    await sandbox.git("add", "README.md")
    await sandbox.git("commit", "--message=Start")
    return sandbox
  }

  /** Puts `name` on PATH, for example `addCommand("earshot", ["node", bundle])`. */
  addCommand(name: string, command: string[]): void {
    writeText(join(this.bin, name), `#!/bin/sh\nexec ${command.map(shellQuote).join(" ")} "$@"\n`, 0o755)
  }

  /** Adds a linked worktree on a new branch, both called `name`, and returns its path. */
  async addWorktree(name: string): Promise<string> {
    const path = join(this.root, name)
    await this.git("worktree", "add", "-b", name, path)
    return path
  }

  git(...args: string[]): Promise<string> {
    return outputOf(["git", ...args], this.place())
  }

  run(command: string[], where: Partial<Place> = {}): Promise<CommandResult> {
    return runCommand(command, this.place(where))
  }

  openTerminal(command: string[], { cwd = this.repo, env = {} }: Partial<Place> = {}): Promise<Terminal> {
    return Terminal.open(this.tmuxSocket, this.place(), command, cwd, env)
  }

  /** A session that something else has started on the sandbox's default tmux server. */
  terminalOf(session: string): Promise<Terminal> {
    return Terminal.find(session, this.place())
  }

  onDispose(cleanUp: () => Promise<void>): void {
    this.cleanUps.push(cleanUp)
  }

  async dispose(): Promise<void> {
    await killAll(() => processesWithHome(this.home).flatMap(withDescendants))
    await Promise.all(this.cleanUps.splice(0).map((cleanUp) => cleanUp()))
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }

  private place({ cwd = this.repo, env }: Partial<Place> = {}): Place {
    return { cwd, env: { ...this.env, ...env } }
  }
}
