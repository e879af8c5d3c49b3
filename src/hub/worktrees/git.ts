import { existsSync } from "node:fs"
import { join } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { Git } from "../system/git.js"
import type { WorktreeSpec } from "./records.js"

/** The git commands that making and removing worktrees need. */
export class WorktreeGit extends Git {
  async checkNewBranchName(name: string): Promise<void> {
    if (!(await this.run(["check-ref-format", "--branch", name])).ok || name.toUpperCase() === "HEAD")
      throw new EarshotError("invalid_input", `${name} is not a valid name for a branch.`, "Choose another.")
    if (!(await this.branchTip(name))) return
    const hint = "Choose another name, or delete that branch."
    throw new EarshotError("conflict", `there is a branch called ${name} already.`, hint)
  }

  /** The default is the HEAD of the worktree at `cwd`. */
  async resolveBase(revision: string | undefined, cwd: string): Promise<WorktreeSpec["base"]> {
    const name = revision ?? "HEAD"
    const commit = await this.resolveCommit(name, cwd)
    if (!commit && revision !== undefined)
      throw new EarshotError("not_found", `${quoted(revision)} names no commit.`, "Give a branch, a tag or a hash.")
    if (!commit) {
      const hint = "Make a first commit."
      throw new EarshotError("conflict", "this repository has no commit yet, so no worktree can start from it.", hint)
    }
    const { stdout } = await this.run(["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name], cwd)
    return { commit, branch: /^refs\/(?:heads|remotes)\/.+/.exec(stdout)?.[0] ?? null }
  }

  async addWorktree({ name, path, base }: WorktreeSpec): Promise<void> {
    await this.output("make the worktree", ["worktree", "add", "--quiet", "-b", name, path, base.commit], undefined, {
      runsPrograms: true,
    })
  }

  /** Keeps a branch that is checked out somewhere, or whose deletion would lose a commit. Returns whether it is kept. */
  async deleteBranchIfMerged({ name, base }: WorktreeSpec): Promise<boolean> {
    const tip = await this.branchTip(name)
    if (!tip) return false
    // A branch with no commits of its own may have started from a tag or a remote's branch, so any ref counts then.
    const others = tip === base.commit ? [`--exclude=refs/heads/${name}`, "--all"] : [`--exclude=${name}`, "--branches"]
    const [lost] = await this.lines("list the branches", ["rev-list", "-1", tip, "--not", ...others])
    const checkouts = await this.lines("list the worktrees", ["worktree", "list", "--porcelain"])
    if (lost || checkouts.includes(`branch refs/heads/${name}`)) return true
    await this.output(`delete the branch ${name}`, ["branch", "--delete", "--force", name])
    return false
  }

  /** Whether the worktree's detached HEAD, or a per-worktree ref, has commits that no other ref can reach. */
  async hasUnreachableCommits(gitDir: string, { base }: WorktreeSpec): Promise<boolean> {
    const others = ["--branches", "--tags", "--remotes", base.commit]
    return (
      (await this.history(gitDir, "rev-list", "-1", "HEAD", "--glob=refs/worktree/*", "--not", ...others)).length > 0
    )
  }

  /** The submodule commits that a repository's unpushed commits point to. */
  async unpushedGitlinks(gitDir: string): Promise<string[]> {
    const format = ["--format=", "--raw", "--no-abbrev", "--no-renames", "-m", "--ignore-submodules=none"]
    const changes = await this.history(gitDir, "log", ...format, "HEAD", "--branches", "--not", "--remotes")
    return [...new Set(changes.flatMap((change) => /^:\d+ 160000 \w+ (\w+)/.exec(change)?.[1] ?? []))]
  }

  /** A commit, among a repository's tips and `gitlinks`, that is neither on a remote nor in the clone at `mainClone`. */
  async findUnsavedCommit(gitDir: string, gitlinks: string[], mainClone: string | null): Promise<string | null> {
    const list = (...args: string[]) => this.history(gitDir, "rev-list", "--all", ...gitlinks, ...args)
    const unpushed = new Set(await list("--not", "--remotes"))
    for (const tip of (await list("--no-walk")).filter((commit) => unpushed.has(commit))) {
      if (!mainClone) return tip
      const missing = await this.run([...inGitDir(mainClone), "rev-list", "-1", tip, "--not", "--all", "--"])
      if (!missing.ok || missing.stdout !== "") return tip
    }
    return null
  }

  async hasStash(gitDir: string): Promise<boolean> {
    return (await this.lines("list its stash", [...inGitDir(gitDir), "for-each-ref", "refs/stash"])).length > 0
  }

  /** Edited files that `git status` leaves out, because they are marked assume-unchanged or skip-worktree. */
  async hiddenEdits(worktree: string): Promise<string[]> {
    const index = await this.output("look at the worktree", ["ls-files", "-z", "-v", "-s"], worktree)
    const edited: string[] = []
    for (const entry of index.split("\0")) {
      const [, hash, file] = /^[a-zS] 100\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? []
      if (!file || !existsSync(join(worktree, file))) continue
      if ((await this.output("read a file", ["hash-object", "--", file], worktree)).trim() !== hash) edited.push(file)
    }
    return edited
  }

  /** A folder that is ignored as a whole is one entry, which ends with `/`. */
  async ignoredFiles(worktree: string): Promise<string[]> {
    const entries = await this.status(worktree, "--ignored=matching")
    return entries.filter((entry) => entry.startsWith("!! ")).map((entry) => entry.slice(3))
  }

  async uncommittedFiles(worktree: string): Promise<string[]> {
    return (await this.status(worktree, "--ignore-submodules=dirty")).map((entry) => entry.slice(3))
  }

  async committedText(worktree: string, file: string): Promise<string | null> {
    const { ok, stdout } = await this.run(["cat-file", "--filters", `HEAD:${file}`], worktree)
    return ok ? stdout : null
  }

  /** Compares the HEAD of `worktree`, or else the branch, with the base branch as it is now, or else the base commit. */
  async aheadBehind({ name, base }: WorktreeSpec, worktree: string | null) {
    const tip = worktree ? await this.resolveCommit("HEAD", worktree) : await this.branchTip(name)
    if (!tip) return { ahead: null, behind: null }
    const other = (base.branch && (await this.resolveCommit(base.branch))) ?? base.commit
    const { ok, stdout } = await this.run(["rev-list", "--left-right", "--count", `${tip}...${other}`])
    const [ahead = null, behind = null] = ok ? stdout.trim().split(/\s+/).map(Number) : []
    return { ahead, behind }
  }

  private branchTip(branch: string): Promise<string | null> {
    return this.resolveCommit(`refs/heads/${branch}`)
  }

  private async status(worktree: string, option: string): Promise<string[]> {
    // With --no-optional-locks, git doesn't take the index lock, which would make the agent's own commands fail.
    const args = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"]
    return (await this.output("look at the worktree", [...args, option], worktree)).split("\0").filter(Boolean)
  }

  private history(gitDir: string, command: "rev-list" | "log", ...args: string[]): Promise<string[]> {
    return this.lines("list its commits", [...inGitDir(gitDir), command, "--ignore-missing", ...args, "--"])
  }
}

/** Options that select a repository whose working tree may be gone. */
function inGitDir(gitDir: string): string[] {
  return [`--git-dir=${gitDir}`, `--work-tree=${gitDir}`]
}
