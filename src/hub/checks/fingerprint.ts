import { lstat } from "node:fs/promises"
import { join } from "node:path"
import { sha256 } from "../../core/digest.js"
import { Git } from "../system/git.js"
import { uncommittedWork } from "../team/uncommitted.js"
import { worktreeAt } from "../work/code/workplace.js"
import type { Job } from "./jobs.js"

const FILES_AT_ONCE = 200

/**
 * Null unless the worktree holds exactly that commit. Two equal fingerprints prove that it did all the time between
 * them: writing to a file moves its change time, even if the old content is put back.
 */
export async function fingerprintOf({ team, repository, worktree, commit, env }: Job): Promise<string | null> {
  if (!worktreeAt(worktree)) return null
  const git = new Git(repository, env.checkout)
  const files = await git.run(["ls-files", "-z"], worktree)
  // The times are read first, so that an edit after git has looked is sure to show.
  const times = await changeTimes(worktree, files.stdout.split("\0").filter(Boolean))
  const uncommitted = await uncommittedWork(git, team, worktree).catch(() => null)
  const isClean = files.ok && uncommitted?.length === 0
  return isClean && (await git.resolveCommit("HEAD", worktree)) === commit ? sha256(times.join()) : null
}

async function changeTimes(folder: string, files: readonly string[]): Promise<(bigint | null)[]> {
  const timeOf = (file: string) =>
    lstat(join(folder, file), { bigint: true }).then(
      // A submodule's folder changes with the ignored files in it.
      (stats) => (stats.isDirectory() ? null : stats.ctimeNs),
      () => null,
    )
  const times: (bigint | null)[] = []
  for (let from = 0; from < files.length; from += FILES_AT_ONCE)
    times.push(...(await Promise.all(files.slice(from, from + FILES_AT_ONCE).map(timeOf))))
  return times
}
