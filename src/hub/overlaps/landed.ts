import type { History, Pair } from "./history.js"
import { mapInParallel, type ScratchGit } from "./scratch-git.js"

// A squash merge, a rebase merge or a cherry-pick leaves a branch looking unmerged. Its change to a file has landed if
// the trunk has a commit into which merging the branch would leave that file as it is. The trunk's tip alone won't do,
// since later commits may have changed the same lines again.

const MAX_PATHS = 100
const MAX_COMMITS = 20

export interface Fork {
  head: string
  trunk: string
  /** Where the two parted. */
  base: string
}

/** For each fork, the files whose committed changes the trunk has had already. */
export async function findLanded(git: ScratchGit, history: History, forks: Fork[]): Promise<Set<string>[]> {
  await history.loadDiffs(
    forks.flatMap(({ base, head, trunk }): Pair[] => [
      [base, head],
      [base, trunk],
    ]),
  )
  const landed = forks.map(() => new Set<string>())
  const trials = await mapInParallel([...forks.entries()], async ([index, { base, head, trunk }]) => {
    const paths = [...history.diffOf([base, head]).keys()].filter((path) => history.diffOf([base, trunk]).has(path))
    if (paths.length === 0) return []
    const pathspecs = paths.slice(0, MAX_PATHS).map((path) => `:(literal)${path}`)
    const args = ["rev-list", "--first-parent", "--reverse", "--format=%T", `${base}..${trunk}`, "--", ...pathspecs]
    const commits = [...(await git.output("list the commits", args)).matchAll(/commit (\w+)\n(\w+)/g)]
    // A branch is most often merged soon after it began, or else just now.
    const likeliest = commits.toSpliced(MAX_COMMITS / 2, Math.max(0, commits.length - MAX_COMMITS))
    return likeliest.map(([, commit = "", tree = ""]) => ({ commit, tree, head, paths, found: landed[index] }))
  })

  const all = trials.flat()
  const merges = (await history.merge(all.map(({ commit, head }) => [commit, head]))) ?? []
  const results = merges.map((merge, index) => ({ merge, ...(all[index] as (typeof all)[number]) }))
  await history.loadDiffs(
    results.map(({ tree, merge }) => [tree, merge.tree]),
    "trees",
  )
  for (const { tree, merge, paths, found } of results)
    for (const path of paths)
      if (!merge.conflicts.has(path) && !history.diffOf([tree, merge.tree]).has(path)) found?.add(path)
  return landed
}
