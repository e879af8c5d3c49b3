import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { availableParallelism, tmpdir } from "node:os"
import { join } from "node:path"
import type { Environment } from "../../core/environment.js"
import { Git, type GitOptions } from "../system/git.js"

// A split index would put its shared part in the repository. Nothing that is written here is worth a flush to disk.
const SETTINGS = ["core.splitIndex=false", "core.fsync=none", "core.safecrlf=false"].flatMap((one) => ["-c", one])

/** Git that leaves a repository as it is: it takes no lock, and the objects that it makes go into a temporary folder. */
export class ScratchGit extends Git {
  private scratch: string | undefined

  constructor(
    root: string,
    readonly repositoryDir: string,
    env: Environment,
  ) {
    super(root, { ...env, GIT_OPTIONAL_LOCKS: "0" })
  }

  /** A path for a temporary file. From then on, git writes its objects beside it. */
  temporary(name: string): string {
    if (this.scratch === undefined) {
      this.scratch = mkdtempSync(join(tmpdir(), "earshot-overlaps-"))
      const info = join(this.scratch, "objects", "info")
      mkdirSync(info, { recursive: true })
      writeFileSync(join(info, "alternates"), join(this.repositoryDir, "objects"))
    }
    return join(this.scratch, name)
  }

  override run(args: string[], cwd?: string, options: GitOptions = {}) {
    const writes = /^(update-index|write-tree|commit-tree|merge-tree)$/.test(args[0] ?? "")
    const objects = writes || this.scratch ? { GIT_OBJECT_DIRECTORY: this.temporary("objects") } : {}
    return super.run([...SETTINGS, ...args], cwd, { ...options, env: { ...options.env, ...objects } })
  }

  async cleanUp(): Promise<void> {
    if (this.scratch) await rm(this.scratch, { recursive: true, force: true })
  }
}

// The hub takes about as long to start git as git takes for a small job, so one process for each core leaves them idle.
const AT_ONCE = 3 * availableParallelism()

/** Maps a few items at a time. It settles only once all have, so that nothing outlives a clean-up. */
export async function mapInParallel<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  const queue = items.entries()
  const drain = async () => {
    for (const [index, item] of queue) results[index] = await work(item)
  }
  const endings = await Promise.allSettled(Array.from({ length: AT_ONCE }, drain))
  for (const ending of endings) if (ending.status === "rejected") throw ending.reason
  return results
}
