import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { type ExecResult, exec } from "./exec.js"

/** Runs git in a repository, or in the worktree of it that a call names as `cwd`. */
export class Git {
  constructor(
    private readonly root: string,
    private readonly env: Environment,
  ) {}

  async resolveCommit(revision: string, cwd?: string): Promise<string | null> {
    const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]
    const { ok, stdout } = await this.run(args, cwd)
    return ok ? stdout.trim() : null
  }

  async lines(action: string, args: string[], cwd?: string): Promise<string[]> {
    return (await this.output(action, args, cwd)).split("\n").filter(Boolean)
  }

  /** Throws "git could not `action`" if the command fails. */
  async output(action: string, args: string[], cwd?: string): Promise<string> {
    const { ok, stdout, error } = await this.run(args, cwd)
    if (ok) return stdout
    throw new EarshotError("program_failed", `git could not ${action}: ${error}.`)
  }

  run(args: string[], cwd = this.root): Promise<ExecResult> {
    return exec("git", args, { cwd, env: this.env })
  }
}
