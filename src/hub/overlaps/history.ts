import { EarshotError } from "../../core/errors.js"
import type { Changes } from "./changes.js"
import type { ScratchGit } from "./scratch-git.js"

// Twenty worktrees make 190 pairs. So each kind of question goes to one git process, for all pairs at once.

export type Pair = readonly [string, string]

export interface Merge {
  tree: string
  /** Each path that git could not merge, with the other paths of its conflict, such as the old name of a renamed file. */
  conflicts: Map<string, string[]>
}

/** Fits the shortest limit on a command line, which is Windows's. */
const PAIRS_PER_COMMAND = 200
const USAGE_ERROR = 129
const KINDS = { A: "added", D: "deleted" } as const

const keyOf = (pair: Pair) => pair.join(" ")

/** Answers about one repository's commits. Each has to be loaded before it is asked for. */
export class History {
  private readonly bases = new Map<string, string[]>()
  private readonly diffs = new Map<string, Changes>()

  constructor(private readonly git: ScratchGit) {}

  /** None for unrelated histories, and several after merges in both directions. */
  basesOf(pair: Pair): string[] {
    return pair[0] === pair[1] ? [pair[0]] : (this.bases.get(keyOf(pair)) ?? [])
  }

  diffOf(pair: Pair): Changes {
    return this.diffs.get(keyOf(pair)) ?? new Map()
  }

  async loadBases(pairs: readonly Pair[]): Promise<void> {
    const wanted = missingFrom(this.bases, pairs)
    for (let start = 0; start < wanted.length; start += PAIRS_PER_COMMAND) {
      const batch = wanted.slice(start, start + PAIRS_PER_COMMAND)
      const output = await this.git.output("compare the branches", [
        "rev-parse",
        ...batch.map((one) => one.join("...")),
      ])
      // For each range: its two ends, and then its merge bases, negated.
      for (const [index, [, bases = ""]] of [...output.matchAll(/\w+\n\w+\n((?:\^\w+\n)*)/g)].entries())
        this.bases.set(keyOf(batch[index] as Pair), bases.match(/\w+/g) ?? [])
    }
  }

  /** Each pair is `[from, to]`, and both are commits or both are trees. */
  async loadDiffs(pairs: readonly Pair[], of: "commits" | "trees" = "commits"): Promise<void> {
    const wanted = missingFrom(this.diffs, pairs)
    if (wanted.length === 0) return
    // A commit is compared with the one after it on the line, as if that were its parent.
    const input = wanted.map(([from, to]) => (of === "trees" ? `${from} ${to}\n` : `${to} ${from}\n`)).join("")
    const args = ["diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--ignore-submodules=none"]
    const output = await this.git.output("compare the branches", args, undefined, { input })
    let [changes, next] = [new Map(), 0]
    for (const [, status, path] of output.matchAll(/:[^\0]* (\w)\0([^\0]+)\0|\w+(?:\0| \w+\n)/gy)) {
      if (path) changes.set(path, KINDS[status as keyof typeof KINDS] ?? "modified")
      else {
        changes = new Map()
        this.diffs.set(keyOf(wanted[next++] as Pair), changes)
      }
    }
  }

  /** Merges each pair of commits in memory. Null if this git can't, as none before 2.39 can. */
  async merge(pairs: readonly Pair[]): Promise<Merge[] | null> {
    if (pairs.length === 0) return []
    const args = ["merge-tree", "--write-tree", "--stdin", "--name-only", "--messages", "--allow-unrelated-histories"]
    const input = pairs.map((pair) => `${keyOf(pair)}\n`).join("")
    const { ok, status, stdout, error } = await this.git.run(args, undefined, { input })
    if (status === USAGE_ERROR) return null
    if (!ok) throw new EarshotError("program_failed", `git could not try a merge: ${error}.`)
    const fields = stdout.split("\0").reverse()
    return pairs.map(() => parseMerge(() => fields.pop() ?? ""))
  }
}

function missingFrom(known: ReadonlyMap<string, unknown>, pairs: readonly Pair[]): Pair[] {
  const missing = pairs.filter((pair) => pair[0] !== pair[1] && !known.has(keyOf(pair)))
  return [...new Map(missing.map((pair) => [keyOf(pair), pair])).values()]
}

/** The fields are a status, a tree, the paths, an empty one, the messages, and another empty one. */
function parseMerge(next: () => string): Merge {
  // A file that is in the way of a folder gets the name of its commit appended.
  const nextPath = () => next().replace(/~[0-9a-f]{40,64}$/, "")
  const [isClean, tree] = [next() === "1", next()]
  const conflicts: Merge["conflicts"] = new Map()
  for (let path = nextPath(); path; path = nextPath()) conflicts.set(path, [path])
  for (let count = next(); count; count = next()) {
    const paths = Array.from({ length: Number(count) }, nextPath)
    const [type] = [next(), next()]
    if (isClean || !type.startsWith("CONFLICT")) continue
    // A conflict about a folder has a message, and no conflicted file.
    const listed = paths.filter((path) => conflicts.has(path))
    for (const path of listed.length > 0 ? listed : paths.slice(0, 1))
      conflicts.set(path, [...(conflicts.get(path) ?? []), ...paths])
  }
  return { tree, conflicts }
}
