import { lstatSync } from "node:fs"
import { copyFile, stat, utimes } from "node:fs/promises"
import { join } from "node:path"
import { orNull } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import { type Changes, without } from "./changes.js"
import type { ScratchGit } from "./scratch-git.js"
import type { WorktreeState } from "./worktree-state.js"

// An agent may leave a dump or a folder of dependencies lying about, which would take minutes to hash at every look.
const MAX_FILE_BYTES = 8 * 1024 * 1024
const MAX_BYTES = 64 * 1024 * 1024
const MAX_UNTRACKED = 2000

const AUTHOR = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((who) => [
    [`GIT_${who}_NAME`, "earshot"],
    [`GIT_${who}_EMAIL`, "earshot@localhost"],
  ]),
)

/** A commit, and the edits on top of it that it doesn't hold. */
export interface Snapshot {
  commit: string
  edits: Changes
}

/** Commits a worktree's edits, through a copy of its index. If some must be left out, `isWanted` ones are the last. */
export async function takeSnapshot(
  git: ScratchGit,
  worktree: string,
  state: WorktreeState & { head: string },
  isWanted: (path: string) => boolean,
): Promise<Snapshot> {
  const paths = pathsThatFit(worktree, state, isWanted)
  const leftOut = without(state.edits, (path) => paths.has(path) || !state.unstaged.has(path))
  if (leftOut.size === state.edits.size) return { commit: state.head, edits: leftOut }
  const [index, copy] = [join(state.gitDir, "index"), git.temporary(uniqueKey())]
  const { mtimeMs } = await stat(index)
  await copyFile(index, copy)
  // git reads the files that are as new as the index, since their size and time prove nothing.
  await utimes(copy, Math.floor(mtimeMs / 1000), Math.floor(mtimeMs / 1000))

  const env = { ...AUTHOR, GIT_INDEX_FILE: copy }
  const run = async (args: string[], input?: string) =>
    (await git.output("read the uncommitted files", args, worktree, { env, input })).trim()
  if (paths.size > 0)
    await run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], [...paths, ""].join("\0"))
  const tree = await run(["write-tree"])
  const commit = await run(["commit-tree", "--no-gpg-sign", "-p", state.head, "-m", "Uncommitted", tree])
  return { commit, edits: leftOut }
}

function pathsThatFit(worktree: string, { edits, unstaged }: WorktreeState, isWanted: (path: string) => boolean) {
  const isUntracked = (path: string) => unstaged.get(path) === "untracked"
  // Deletions go first, since a folder may have taken the place of a file.
  const rank = (path: string) => (edits.get(path) === "deleted" ? 0 : isWanted(path) ? 1 : isUntracked(path) ? 3 : 2)
  const ranked = [...unstaged.keys()].map((path) => ({ path, rank: rank(path) })).sort((a, b) => a.rank - b.rank)
  const paths = new Set<string>()
  let [bytes, untrackedCount] = [0, 0]
  for (const { path } of ranked) {
    // A name that isn't UTF-8 has lost bytes, and can't be given back to git.
    if (path.includes("\ufffd") || (isUntracked(path) && ++untrackedCount > MAX_UNTRACKED)) continue
    const size = orNull(() => lstatSync(join(worktree, path)).size) ?? 0
    if (size > MAX_FILE_BYTES || bytes + size > MAX_BYTES) continue
    bytes += size
    paths.add(path)
  }
  return paths
}
