import { existsSync } from "node:fs"
import { mkdir, mkdtemp, readdir, realpath, rm } from "node:fs/promises"
import { basename, join } from "node:path"
import type { Log } from "../../core/log.js"
import { findRepository } from "../../shared/local/location.js"
import type { Git } from "../system/git.js"

/** Detached worktrees in a folder of their own. Only one hub uses it, so what that hub finds at its start is left over. */
export class TemporaryCheckouts {
  constructor(
    private readonly folder: string,
    private readonly log: Log,
  ) {}

  async use<Result>(git: Git, commit: string, work: (path: string) => Promise<Result>): Promise<Result> {
    await mkdir(this.folder, { recursive: true })
    const path = await mkdtemp(join(this.folder, "check-"))
    try {
      const args = ["worktree", "add", "--detach", "--quiet", path, commit]
      await git.output(`check out ${commit}`, args, undefined, { runsPrograms: true })
      return await work(await realpath(path))
    } finally {
      await this.remove(path)
    }
  }

  async removeLeftovers(): Promise<void> {
    for (const name of existsSync(this.folder) ? await readdir(this.folder) : [])
      await this.remove(join(this.folder, name))
  }

  /** Git's record of the worktree goes first, since only the folder says where that is. */
  private async remove(path: string): Promise<void> {
    try {
      const gitDir = findRepository(path)?.gitDir
      const record = gitDir && basename(gitDir) === basename(path) ? [gitDir] : []
      for (const one of [...record, path]) await rm(one, { recursive: true, force: true })
    } catch (err) {
      this.log.error({ err, path }, "the checkout of a check could not be removed")
    }
  }
}
