import { statSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { findRepository } from "../../shared/local/location.js"
import { type ExecOptions, type ExecResult, exec } from "./exec.js"
import { driverOverrides, LIST_DRIVERS, withConfig, withoutPrograms, withoutRepositoryVariables } from "./git-safety.js"

export interface GitOptions {
  input?: string
  /** Further variables, such as GIT_INDEX_FILE. */
  env?: Environment
  /** Lets the repository's hooks and filters run, as a checkout needs. Only for a call in the main worktree. */
  runsPrograms?: boolean
}

/** For each repository, the `git worktree add` that runs or waits last. */
const additions = new Map<string, Promise<unknown>>()

/**
 * Runs git in a repository, or in the worktree of it that a call names as `cwd`. It runs no program that an agent may
 * have planted there: see git-safety.ts. An instance reads the repository's drivers once, so keep it for one job only.
 */
export class Git {
  private readonly env: Environment
  private commonDir: string | undefined
  private sharedOverrides: Promise<[string, string][]> | undefined

  /** `root` is the main worktree. */
  constructor(
    private readonly root: string,
    env: Environment,
  ) {
    this.env = withoutRepositoryVariables(env)
  }

  async resolveCommit(revision: string, cwd?: string): Promise<string | null> {
    const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]
    const { ok, stdout } = await this.run(args, cwd)
    return ok ? stdout.trim() : null
  }

  /** One at a time in each repository, since git fails if it finds another worktree half made. Hooks and filters run. */
  addCheckout(action: string, args: string[]): Promise<string> {
    const add = () => this.output(action, ["worktree", "add", "--quiet", ...args], undefined, { runsPrograms: true })
    const added = (additions.get(this.root) ?? Promise.resolve()).then(add, add)
    additions.set(this.root, added)
    return added
  }

  async lines(action: string, args: string[], cwd?: string, options?: GitOptions): Promise<string[]> {
    return (await this.output(action, args, cwd, options)).split("\n").filter(Boolean)
  }

  /** Throws "git could not `action`" if the command fails. */
  async output(action: string, args: string[], cwd?: string, options?: GitOptions): Promise<string> {
    const { ok, stdout, error } = await this.run(args, cwd, options)
    if (ok) return stdout
    throw new EarshotError("program_failed", `git could not ${action}: ${error}.`)
  }

  async run(args: string[], cwd = this.root, { input, runsPrograms, ...more }: GitOptions = {}): Promise<ExecResult> {
    const { pins, hasOwnConfig } = this.locate(cwd)
    const env = { ...this.env, ...pins, ...more.env }
    if (runsPrograms) return exec("git", args, { cwd, env }, input)

    const safe = withoutPrograms(args)
    const overrides = !safe.mayRunDrivers ? [] : await (hasOwnConfig ? readOverrides({ cwd, env }) : this.overrides())
    return exec("git", safe.args, { cwd, env: { ...withConfig(env, overrides), ...safe.env } }, input)
  }

  private overrides(): Promise<[string, string][]> {
    this.sharedOverrides ??= readOverrides({ cwd: this.root, env: this.env })
    return this.sharedOverrides
  }

  /** A linked worktree is pinned to this repository, since its agent can rewrite the files that say where that is. */
  private locate(cwd: string): { pins: Environment; hasOwnConfig: boolean } {
    if (cwd === this.root) return { pins: {}, hasOwnConfig: false }
    const found = findRepository(cwd)
    this.commonDir ??= findRepository(this.root)?.commonDir
    if (!found || !this.commonDir || dirname(found.gitDir) !== join(this.commonDir, "worktrees"))
      return { pins: {}, hasOwnConfig: true }
    return {
      pins: { GIT_DIR: found.gitDir, GIT_COMMON_DIR: this.commonDir, GIT_WORK_TREE: found.worktree },
      hasOwnConfig: Boolean(statSync(join(found.gitDir, "config.worktree"), { throwIfNoEntry: false })?.size),
    }
  }
}

async function readOverrides(where: ExecOptions): Promise<[string, string][]> {
  return driverOverrides((await exec("git", LIST_DRIVERS, where)).stdout)
}
