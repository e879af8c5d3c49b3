import { createHash } from "node:crypto"
import type { Git } from "../../system/git.js"
import { joinRanges, type Range } from "./record.js"
import type { ReflogEntry } from "./reflog.js"

// Finds the commits that some entries of a reflog made, and that a branch still has.

export interface Commit {
  hash: string
  parents: string[]
  subject: string
  /** The commit of other work that it replaced. Only the difference between the two is new. */
  amends?: string
}

const MAKES_COMMIT = /^(commit|cherry-pick|revert|am)\b|\((reword|squash|fixup)\)$/
const COPIES_COMMIT = /\((pick|continue|edit)\)$/

export function makesCommit({ action, detail }: ReflogEntry): boolean {
  return MAKES_COMMIT.test(action) && detail !== "fast-forward"
}

/** The commits that `tip` has gained since the first of the entries, the oldest first. */
export async function historySince(git: Git, entries: readonly ReflogEntry[], tip: string): Promise<Commit[]> {
  const isPlain = ({ action, to }: ReflogEntry, index: number) =>
    action === "commit" && to === (entries[index + 1]?.from ?? tip)
  // Usually an agent has done nothing but commit, and then the reflog holds the whole history.
  if (entries.every(isPlain))
    return entries.map(({ from, to, detail }) => ({ hash: to, parents: from ? [from] : [], subject: detail }))
  const start = entries[0]?.from
  return listCommits(git, [tip, ...(start ? [`^${start}`] : [])])
}

/** The oldest first. */
export async function listCommits(git: Git, revisions: string[]): Promise<Commit[]> {
  const options = ["--topo-order", "--reverse", "--ignore-missing", "--encoding=UTF-8", "--format=%H %P%x00%s"]
  const lines = await git.lines("list the commits", ["rev-list", ...options, ...revisions, "--"])
  return lines.flatMap((line) => {
    const [hashes = "", subject] = line.split("\0")
    const [hash = "", ...parents] = hashes.trim().split(" ")
    return subject === undefined ? [] : [{ hash, parents, subject }]
  })
}

/** The commits of `history` that the entries made, or that a rebase has copied from those. */
export function madeBy(entries: readonly ReflogEntry[], history: readonly Commit[]): Commit[] {
  const made = new Map<string, string | undefined>()
  const copies = new Map<string, string>()
  const timesUsed = new Map<string, number>()
  for (const entry of entries) {
    const { from, to, action, detail } = entry
    if (makesCommit(entry)) {
      const replaced = action === "commit (amend)" ? from : null
      const isOwn = replaced !== null && (made.has(replaced) || copies.has(replaced))
      made.set(to, isOwn ? made.get(replaced) : (replaced ?? undefined))
      timesUsed.set(detail, isOwn ? timesUsed.get(detail) || 1 : (timesUsed.get(detail) ?? 0) + 1)
    } else if (COPIES_COMMIT.test(action) && timesUsed.has(detail)) copies.set(to, detail)
  }
  // A copy is known only by its subject. If earlier work has the same one, such as "wip", the latest are the right ones.
  const own = history.toReversed().filter(({ hash, subject }) => {
    const words = copies.get(hash) ?? subject
    if (!made.has(hash) && !(copies.has(hash) && (timesUsed.get(words) ?? 0) > 0)) return false
    timesUsed.set(words, (timesUsed.get(words) ?? 0) - 1)
    return true
  })
  return own.reverse().map((commit) => ({ ...commit, amends: made.get(commit.hash) }))
}

/** What the commit's change is measured from. */
export function baseOf({ hash, parents, amends }: Commit): string {
  const emptyTree = () => createHash(hash.length > 40 ? "sha256" : "sha1").update("tree 0\0")
  return amends ?? parents[0] ?? emptyTree().digest("hex")
}

export function rangesOf(commits: readonly Commit[]): Range[] {
  return joinRanges(commits.map((one) => ({ from: one.parents.length > 1 ? null : baseOf(one), to: one.hash })))
}

/** A renamed file is listed under both its names. */
export async function changedFiles(git: Git, ranges: readonly Range[]): Promise<string[]> {
  const args = ["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames"]
  const lists = await Promise.all(
    ranges.map(({ from, to }) => git.output("list the changed files", [...args, from ?? "-c", to, "--"])),
  )
  return [...new Set(lists.flatMap((list) => list.split("\0").filter(Boolean)))].sort()
}
