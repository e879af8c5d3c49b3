import { existsSync } from "node:fs"
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises"
import { basename, join } from "node:path"
import { shortId } from "../../core/ids.js"
import type { Log } from "../../core/log.js"
import { findRepository } from "../../shared/local/location.js"
import { Git } from "../system/git.js"
import { createParentFolder } from "../worktrees/folders.js"
import type { Job } from "./jobs.js"

/**
 * Detached worktrees beside the members' own, so that tools find the same things around them. Each has a marker in the
 * state folder, which only one hub uses, so the markers that a hub finds at its start are what a crash has left.
 */
export class TemporaryCheckouts {
  constructor(
    private readonly markers: string,
    private readonly log: Log,
  ) {}

  async use<Result>(
    { repository, folder, commit, env }: Job,
    work: (path: string) => Promise<Result>,
  ): Promise<Result> {
    const name = `check-${shortId(12)}`
    const path = join(folder, name)
    await mkdir(this.markers, { recursive: true })
    await writeFile(join(this.markers, name), path)
    try {
      createParentFolder(folder)
      await new Git(repository, env.checkout).addCheckout(`check out ${commit}`, ["--detach", path, commit])
      return await work(path)
    } finally {
      await this.remove(name)
    }
  }

  async removeLeftovers(): Promise<void> {
    for (const name of existsSync(this.markers) ? await readdir(this.markers) : []) await this.remove(name)
  }

  /** Each part is deleted before the one that says where it is. */
  private async remove(name: string): Promise<void> {
    const marker = join(this.markers, name)
    try {
      const path = await readFile(marker, "utf8")
      for (const part of [findRepository(path)?.gitDir, path, marker])
        if (part && basename(part) === name) await rm(part, { recursive: true, force: true })
    } catch (err) {
      this.log.error({ err, marker }, "the checkout of a check could not be removed")
    }
  }
}
