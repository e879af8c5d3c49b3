import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join, sep } from "node:path"
import type { Environment } from "../../core/environment.js"
import { EarshotError, messageOf } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { findRepository } from "../../team/location.js"
import type { Intent } from "./records.js"
import { type Outcome, runTool } from "./tools.js"

const IGNORE_ALL = "# earshot keeps worktrees here.\n/*\n"

/** In a folder that has lost its `.git`, git would go up and work on the main worktree. */
export function isWorktree(path: string): boolean {
  return existsSync(path) && findRepository(path)?.worktree === path
}

/** The team's repository. */
export class Git {
  constructor(
    private readonly root: string,
    private readonly env: Environment,
  ) {}

  async refuseAsNewBranch(name: string): Promise<void> {
    if (!(await this.run(["check-ref-format", "--branch", name])).ok || name.toUpperCase() === "HEAD")
      throw new EarshotError("invalid_input", `${name} is not a valid name for a branch.`, "Choose another.")
    if (await this.tipOf(name))
      throw new EarshotError(
        "conflict",
        `there is a branch called ${name} already.`,
        "Choose another name, or delete that branch.",
      )
  }

  /** `HEAD` is that of the worktree at `cwd`. */
  async resolveBase(written: string | undefined, cwd: string): Promise<Intent["base"]> {
    const name = written ?? "HEAD"
    const commit = await this.commitOf(name, cwd)
    if (!commit && written !== undefined)
      throw new EarshotError("not_found", `${quoted(written)} names no commit.`, "Give a branch, a tag or a hash.")
    if (!commit)
      throw new EarshotError(
        "conflict",
        "this repository has no commit yet, so no worktree can start from it.",
        "Make a first commit.",
      )
    const { stdout } = await this.run(["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name], cwd)
    return { commit, branch: /^refs\/(?:heads|remotes)\/.+/.exec(stdout)?.[0] ?? null }
  }

  async addWorktree({ name, path, base }: Intent): Promise<void> {
    try {
      if (mkdirSync(dirname(path), { recursive: true })) writeFileSync(join(dirname(path), ".gitignore"), IGNORE_ALL)
    } catch (cause) {
      const hint = "Mend that, or set worktrees.folder in earshot.yaml."
      throw new EarshotError("forbidden", `the folder for worktrees can't be made: ${messageOf(cause)}.`, hint)
    }
    await this.require("make the worktree", ["worktree", "add", "--quiet", "-b", name, path, base.commit])
  }

  /** With whatever is in it. It may be gone already, or never have been made. */
  async destroyWorktree(path: string): Promise<void> {
    if (isWorktree(path)) await this.require("remove the worktree", ["worktree", "remove", "--force", "--force", path])
    else {
      rmSync(path, { recursive: true, force: true })
      // Not `prune`, which would also forget the user's worktrees on a disk that is unplugged.
      await this.run(["worktree", "remove", "--force", "--force", path])
    }
    this.tidyFolder(dirname(path))
  }

  /** Deletes the branch if that loses no commit. Returns whether it is still there. */
  async dropBranchIfMerged({ name, base }: Intent): Promise<boolean> {
    const tip = await this.tipOf(name)
    if (!tip) return false
    const holders = await this.branchesHolding(tip)
    const isMerged = tip === base.commit || holders.some((holder) => holder !== `refs/heads/${name}`)
    return !isMerged || !(await this.run(["branch", "--delete", "--force", name])).ok
  }

  async isLocked(path: string): Promise<boolean> {
    const { stdout } = await this.run(["worktree", "list", "--porcelain"])
    return stdout.split("\n\n").some((entry) => entry.startsWith(`worktree ${path}\n`) && /^locked/m.test(entry))
  }

  /** Whether its HEAD is detached, at a commit that would be lost with it. */
  async hasStrayCommits({ path, base }: Intent): Promise<boolean> {
    const head = await this.commitOf("HEAD", path)
    return head !== null && head !== base.commit && (await this.branchesHolding(head)).length === 0
  }

  async uncommittedIn(path: string): Promise<string[]> {
    const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"]
    // Looking must not take the index's lock from under the agent.
    const listing = await this.require("look at the worktree", ["--no-optional-locks", "status", ...options], path)
    return listing
      .split("\0")
      .filter(Boolean)
      .map((entry) => entry.slice(3))
  }

  async committedText(worktree: string, file: string): Promise<string | null> {
    const { ok, stdout } = await this.run(["cat-file", "--filters", `HEAD:${file}`], worktree)
    return ok ? stdout : null
  }

  /** Against its base branch as that is now or, if there is none, the commit that it started from. */
  async distanceOf({ name, path, base }: Intent): Promise<{ ahead: number | null; behind: number | null }> {
    const tip = isWorktree(path) ? await this.commitOf("HEAD", path) : await this.tipOf(name)
    if (!tip) return { ahead: null, behind: null }
    const other = (base.branch && (await this.commitOf(base.branch))) ?? base.commit
    const { ok, stdout } = await this.run(["rev-list", "--left-right", "--count", `${tip}...${other}`])
    const [ahead = null, behind = null] = ok ? stdout.trim().split(/\s+/).map(Number) : []
    return { ahead, behind }
  }

  private tipOf(branch: string): Promise<string | null> {
    return this.commitOf(`refs/heads/${branch}`)
  }

  private async commitOf(name: string, cwd = this.root): Promise<string | null> {
    const { ok, stdout } = await this.run(
      ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`],
      cwd,
    )
    return ok ? stdout.trim() : null
  }

  private async branchesHolding(commit: string): Promise<string[]> {
    const args = ["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads"]
    return (await this.require("list the branches", args)).split("\n").filter(Boolean)
  }

  /** The folder that we made for worktrees goes with the last of them. */
  private tidyFolder(folder: string): void {
    try {
      const marker = join(folder, ".gitignore")
      if (readdirSync(folder).length > 1 || readFileSync(marker, "utf8") !== IGNORE_ALL) return
      rmSync(marker)
      rmdirSync(folder)
      for (let above = dirname(folder); above.startsWith(this.root + sep); above = dirname(above)) rmdirSync(above)
    } catch {
      // It is gone, or not ours, or holds something else.
    }
  }

  private run(args: string[], cwd = this.root): Promise<Outcome> {
    return runTool("git", args, { cwd, env: this.env })
  }

  private async require(what: string, args: string[], cwd?: string): Promise<string> {
    const { ok, stdout, complaint } = await this.run(args, cwd)
    if (ok) return stdout
    throw new EarshotError("program_failed", `git could not ${what}: ${complaint}.`)
  }
}
