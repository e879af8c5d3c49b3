import { existsSync, lstatSync } from "node:fs"
import { join, normalize } from "node:path"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { gitDirOf } from "../../shared/local/location.js"
import { Git } from "../system/git.js"
import type { WorktreeSpec } from "./records.js"

export interface BranchChoice extends Pick<WorktreeSpec, "branch" | "branchStart" | "base"> {
  /** The remote's branch that a new one follows. */
  upstream: string | null
}

/** The git commands that making and removing worktrees need. */
export class WorktreeGit extends Git {
  async isValidBranchName(name: string): Promise<boolean> {
    // git answers a shorthand such as @{-1} with the branch that it stands for.
    const { stdout } = await this.run(["check-ref-format", "--branch", name])
    return stdout === `${name}\n` && !["HEAD", "@"].includes(name.toUpperCase())
  }

  localBranches(): Promise<string[]> {
    return this.lines("list the branches", ["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"])
  }

  async remoteBranches(): Promise<{ ref: string; remote: string; branch: string; commit: string }[]> {
    const lines = await this.lines("list the branches", [
      "for-each-ref",
      "--format=%(objectname) %(refname)",
      "refs/remotes",
    ])
    return lines.flatMap((line) => {
      const [, commit = "", ref = "", remote = "", branch] = /^(\w+) (refs\/remotes\/([^/]+)\/(.+))$/.exec(line) ?? []
      return branch && branch !== "HEAD" ? [{ ref, remote, branch, commit }] : []
    })
  }

  /** The worktrees that have the branch checked out. */
  async checkoutsOf(branch: string): Promise<{ path: string; isGone: boolean }[]> {
    const entries = (await this.output("list the worktrees", ["worktree", "list", "--porcelain"])).split("\n\n")
    return entries
      .filter((entry) => entry.split("\n").includes(`branch refs/heads/${branch}`))
      .map((entry) => normalize(/^worktree (.*)/.exec(entry)?.[1] ?? ""))
      .map((path) => ({ path, isGone: !existsSync(path) }))
  }

  /** The default is the HEAD of the worktree at `cwd`. */
  async resolveBase(revision: string | undefined, cwd: string): Promise<WorktreeSpec["base"]> {
    const name = revision ?? "HEAD"
    const [commit, { stdout }] = await Promise.all([
      this.resolveCommit(name, cwd),
      this.run(["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name], cwd),
    ])
    if (!commit && revision !== undefined)
      throw new EarshotError("not_found", `${quoted(revision)} names no commit.`, "Give a branch, a tag or a hash.")
    if (!commit) {
      const hint = "Make a first commit."
      throw new EarshotError("conflict", "this repository has no commit yet, so no worktree can start from it.", hint)
    }
    return { commit, branch: /^refs\/(?:heads|remotes)\/.+/.exec(stdout)?.[0] ?? null }
  }

  async addWorktree(path: string, { branch, branchStart, upstream }: BranchChoice): Promise<void> {
    const tracking = upstream ? ["--track"] : []
    const what = branchStart === null ? [path, branch] : [...tracking, "-b", branch, path, upstream ?? branchStart]
    await this.addCheckout("make the worktree", what)
  }

  /**
   * Keeps a branch that earshot didn't make, that is checked out somewhere, or whose deletion would lose a commit.
   * Returns whether it is kept.
   */
  async deleteBranchIfMerged({ branch: name, branchStart }: WorktreeSpec): Promise<boolean> {
    const tip = await this.branchTip(name)
    if (!tip || branchStart === null) return tip !== null
    // A branch with no commits of its own may have started from a tag or a remote's branch, so any ref counts then.
    const others = tip === branchStart ? [`--exclude=refs/heads/${name}`, "--all"] : [`--exclude=${name}`, "--branches"]
    const [lost] = await this.lines("list the branches", ["rev-list", "-1", tip, "--not", ...others])
    if (lost || (await this.checkoutsOf(name)).length > 0) return true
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

  /** git is kept from looking into submodules, where it would obey their config. So each is asked in turn. */
  async uncommittedFiles(worktree: string): Promise<string[]> {
    const files = new Set((await this.status(worktree)).map((entry) => entry.slice(3)))
    if (!existsSync(join(worktree, ".gitmodules"))) return [...files]
    for (const entry of (await this.output("look at the worktree", ["ls-files", "-z", "-s"], worktree)).split("\0")) {
      const submodule = /^160000 \w+ \d\t(.*)$/s.exec(entry)?.[1]
      if (!submodule || lstatSync(join(worktree, submodule), { throwIfNoEntry: false })?.isSymbolicLink()) continue
      const folder = join(worktree, submodule)
      if (gitDirOf(folder) && (await this.uncommittedFiles(folder)).length > 0) files.add(submodule)
    }
    return [...files]
  }

  /** Compares the HEAD of `worktree`, or else the branch, with the base branch as it is now, or else the base commit. */
  async aheadBehind({ branch, base }: WorktreeSpec, worktree: string | null) {
    const tip = worktree ? await this.resolveCommit("HEAD", worktree) : await this.branchTip(branch)
    if (!tip) return { ahead: null, behind: null }
    const other = (base.branch && (await this.resolveCommit(base.branch))) ?? base.commit
    const { ok, stdout } = await this.run(["rev-list", "--left-right", "--count", `${tip}...${other}`])
    const [ahead = null, behind = null] = ok ? stdout.trim().split(/\s+/).map(Number) : []
    return { ahead, behind }
  }

  private branchTip(branch: string): Promise<string | null> {
    return this.resolveCommit(`refs/heads/${branch}`)
  }

  private async status(worktree: string, ...options: string[]): Promise<string[]> {
    // With --no-optional-locks, git doesn't take the index lock, which would make the agent's own commands fail.
    const args = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"]
    return (await this.output("look at the worktree", [...args, ...options], worktree)).split("\0").filter(Boolean)
  }

  private history(gitDir: string, command: "rev-list" | "log", ...args: string[]): Promise<string[]> {
    return this.lines("list its commits", [...inGitDir(gitDir), command, "--ignore-missing", ...args, "--"])
  }
}

/** Options that select a repository whose working tree may be gone. */
function inGitDir(gitDir: string): string[] {
  return [`--git-dir=${gitDir}`, `--work-tree=${gitDir}`]
}
