import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { dirname, join, sep } from "node:path"
import type { Environment } from "../../../core/environment.js"
import { EarshotError, errorMessage } from "../../../core/errors.js"
import { quoted } from "../../../core/text.js"
import type { Site } from "./checkout.js"
import { type Outcome, runTool } from "./exec.js"
import type { Intent } from "./records.js"

const IGNORE_ALL = "# earshot keeps worktrees here.\n/*\n"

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
      throw new EarshotError("forbidden", `the folder for worktrees can't be made: ${errorMessage(cause)}.`, hint)
    }
    await this.require("make the worktree", ["worktree", "add", "--quiet", "-b", name, path, base.commit])
  }

  /** With whatever is in it. It may be gone already, or never have been made. */
  async destroyWorktree({ path, state, gitDir }: Site): Promise<void> {
    // This is all that `git worktree remove` does, but git forgets a worktree even if it fails to delete its files.
    try {
      const entries = state !== "gone" && lstatSync(path).isDirectory() ? readdirSync(path) : []
      const files = entries.filter((entry) => entry !== ".git").map((entry) => join(path, entry))
      for (const one of [...files, state !== "gone" && path, gitDir])
        if (one) await rm(one, { recursive: true, force: true })
    } catch (cause) {
      throw new EarshotError("forbidden", `the worktree ${path} could only partly be deleted: ${errorMessage(cause)}.`)
    }
    this.tidyFolder(dirname(path))
  }

  /** Deletes the branch if that loses no commit, and no worktree has it checked out. Returns whether it is still there. */
  async dropBranchIfMerged({ name, base }: Intent): Promise<boolean> {
    const tip = await this.tipOf(name)
    if (!tip) return false
    // It may have started from a tag, a remote's branch or a detached HEAD.
    const others = tip === base.commit ? [`--exclude=refs/heads/${name}`, "--all"] : [`--exclude=${name}`, "--branches"]
    const [lost] = await this.lines("list the branches", ["rev-list", "-1", tip, "--not", ...others])
    const checkouts = await this.lines("list the worktrees", ["worktree", "list", "--porcelain"])
    if (lost || checkouts.includes(`branch refs/heads/${name}`)) return true
    await this.require(`delete the branch ${name}`, ["branch", "--delete", "--force", name])
    return false
  }

  /** Whether its HEAD is detached, at a commit that would be lost with it. */
  async hasStrayCommits(gitDir: string, { base }: Intent): Promise<boolean> {
    const own = ["--ignore-missing", "HEAD", "--glob=refs/worktree/*"]
    const args = ["rev-list", "-1", ...own, "--not", "--branches", "--tags", "--remotes", base.commit, "--"]
    return (await this.lines("list its commits", [...inGitDir(gitDir), ...args])).length > 0
  }

  /** The submodule commits that this repository's unpushed commits point to. */
  async newSubmoduleCommits(gitDir: string): Promise<string[]> {
    const format = ["--format=", "--raw", "--no-abbrev", "--no-renames", "-m", "--ignore-submodules=none"]
    const args = ["log", ...format, "--ignore-missing", "HEAD", "--branches", "--not", "--remotes", "--"]
    const changes = await this.lines("list its commits", [...inGitDir(gitDir), ...args])
    return [...new Set(changes.flatMap((change) => /^:\d+ 160000 \w+ (\w+)/.exec(change)?.[1] ?? []))]
  }

  /** Of its own tips and those of `wanted` that it has, the commits that neither a remote nor `twin` has. */
  async commitsOnlyIn(gitDir: string, wanted: string[], twin: string | null): Promise<string[]> {
    const list = (...args: string[]) =>
      this.lines("list its commits", [
        ...inGitDir(gitDir),
        "rev-list",
        "--ignore-missing",
        "--all",
        ...wanted,
        ...args,
        "--",
      ])
    const unpushed = new Set(await list("--not", "--remotes"))
    const only: string[] = []
    for (const tip of (await list("--no-walk")).filter((commit) => unpushed.has(commit))) {
      const lacks = twin ? await this.run([...inGitDir(twin), "rev-list", "-1", tip, "--not", "--all", "--"]) : null
      if (!lacks?.ok || lacks.stdout !== "") only.push(tip)
    }
    return only
  }

  async hasStash(gitDir: string): Promise<boolean> {
    return (await this.lines("list its stash", [...inGitDir(gitDir), "for-each-ref", "refs/stash"])).length > 0
  }

  /** Edits that `git status` leaves out, because a file is marked assume-unchanged or skip-worktree. */
  async hiddenEditsIn(path: string): Promise<string[]> {
    const edited: string[] = []
    for (const entry of (await this.require("look at the worktree", ["ls-files", "-z", "-v", "-s"], path)).split(
      "\0",
    )) {
      const [, hash, file] = /^[a-zS] 100\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? []
      if (!file || !existsSync(join(path, file))) continue
      if ((await this.require("read a file", ["hash-object", "--", file], path)).trim() !== hash) edited.push(file)
    }
    return edited
  }

  /** A folder that is ignored as a whole counts as one, and ends with `/`. */
  async ignoredIn(path: string): Promise<string[]> {
    const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching"]
    const listing = await this.require("look at the worktree", ["--no-optional-locks", "status", ...options], path)
    return listing.split("\0").flatMap((entry) => (entry.startsWith("!! ") ? [entry.slice(3)] : []))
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
  async distanceOf(
    { name, base }: Intent,
    { path, state }: Site,
  ): Promise<{ ahead: number | null; behind: number | null }> {
    const tip = state === "linked" ? await this.commitOf("HEAD", path) : await this.tipOf(name)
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

  private async lines(what: string, args: string[]): Promise<string[]> {
    return (await this.require(what, args)).split("\n").filter(Boolean)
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

/** For a repository whose own worktree may be gone. */
function inGitDir(gitDir: string): string[] {
  return [`--git-dir=${gitDir}`, `--work-tree=${gitDir}`]
}
