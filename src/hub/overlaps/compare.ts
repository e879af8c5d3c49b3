import { type Changes, mayCollide, without } from "./changes.js"
import { History, type Merge, type Pair } from "./history.js"
import { findLanded } from "./landed.js"
import { mapInParallel, type ScratchGit } from "./scratch-git.js"
import { type Snapshot, takeSnapshot } from "./snapshot.js"
import type { WorktreeState } from "./worktree-state.js"

// Two sides are compared from their merge base, so the commits that they share are no overlap. Of what a side has
// changed since then, only part is its own: the rest came from a trunk, or has gone into one. A first round goes by names
// alone. Only the sides that may collide have their edits committed to a temporary snapshot, and are merged for real.

export interface Work extends WorktreeState {
  worktree: string
  head: string
  /** A side that is on a trunk answers for all of it. */
  isOnTrunk: boolean
}

export interface Comparison {
  files: string[]
  /** Null if this git can't try a merge. */
  conflicts: string[] | null
  /** Those of `files` whose uncommitted content was left out of the merge. */
  unread: string[]
}

export const NO_OVERLAP: Comparison = { files: [], conflicts: [], unread: [] }

type Sides = readonly [Work, Work]

/** One side's changes since the merge base with another. */
interface Share {
  all: Changes
  own: Changes
}

export class Comparer {
  private readonly history: History
  private readonly snapshots = new Map<Work, Snapshot>()
  private readonly landed = new Map<Work, Set<string>>()

  constructor(
    private readonly git: ScratchGit,
    private readonly trunks: readonly string[],
  ) {
    this.history = new History(git)
  }

  /** Pairs that don't overlap may be missing from the result. */
  async compare(pairs: readonly Sides[]): Promise<Map<Sides, Comparison>> {
    const toTrunks = [...new Set(pairs.flat())].flatMap(({ head }) => this.trunks.map((trunk): Pair => [head, trunk]))
    await this.history.loadBases([...pairs.map(([a, b]): Pair => [a.head, b.head]), ...toTrunks])
    const suspects = await this.thatMayCollide(pairs)
    const involved = [...new Set(suspects.flat())]
    await this.loadLanded(involved)
    await this.takeSnapshots(involved)
    const colliding = await this.thatMayCollide(suspects)
    const merges = await this.history.merge(colliding.map(([a, b]) => [this.tipOf(a).commit, this.tipOf(b).commit]))
    return new Map(colliding.map((sides, index) => [sides, this.conclude(sides, merges?.[index])]))
  }

  private async thatMayCollide(pairs: readonly Sides[]): Promise<Sides[]> {
    const wanted = (sides: Sides, work: Work, other: Work): Pair[] => {
      const forks = this.forksOf(work, other, this.basesOf(sides))
      const starts = [...this.basesOf(sides), ...forks.map(({ base }) => base)]
      const drifts = forks.flatMap(({ drift }) => (drift ? [drift] : []))
      return [...starts.map((start): Pair => [start, this.tipOf(work).commit]), ...drifts]
    }
    await this.history.loadDiffs(
      pairs.flatMap((sides) => [...wanted(sides, sides[0], sides[1]), ...wanted(sides, sides[1], sides[0])]),
    )
    return pairs.filter((sides) => {
      const [ours, theirs] = this.sharesOf(sides)
      return mayCollide(ours.own, theirs.all) && mayCollide(theirs.own, ours.all)
    })
  }

  private async loadLanded(works: Work[]): Promise<void> {
    const forks = works.flatMap((work) => this.forksOf(work).map((fork) => ({ ...fork, head: work.head, work })))
    const landed = await findLanded(this.git, this.history, forks)
    for (const [index, { work }] of forks.entries())
      this.landed.set(work, new Set([...(this.landed.get(work) ?? []), ...(landed[index] ?? [])]))
  }

  private async takeSnapshots(works: Work[]): Promise<void> {
    await mapInParallel(works, async (work) => {
      const isWanted = (path: string) => works.some((other) => other !== work && other.edits.has(path))
      // A worktree that can't be read, or has just been removed, is compared by its commit and the names of its edits.
      const snapshot = await takeSnapshot(this.git, work.worktree, work, isWanted).catch(() => null)
      if (snapshot) this.snapshots.set(work, snapshot)
    })
  }

  private tipOf(work: Work): Snapshot {
    return this.snapshots.get(work) ?? { commit: work.head, edits: work.edits }
  }

  private basesOf([a, b]: Sides): string[] {
    return this.history.basesOf([a.head, b.head])
  }

  /** Where the work left each trunk. If it shares later commits with `other`, `drift` is the trunk between the two. */
  private forksOf(work: Work, other?: Work, bases: string[] = []): { trunk: string; base: string; drift?: Pair }[] {
    return (work.isOnTrunk ? [] : this.trunks).flatMap((trunk) => {
      const [base] = this.history.basesOf([work.head, trunk])
      const [others] = other ? this.history.basesOf([other.head, trunk]) : []
      if (!base) return []
      const isStacked = others && bases.some((one) => one !== base && one !== others)
      return [{ trunk, base, ...(isStacked && { drift: [others, base] as const }) }]
    })
  }

  private changedSince(base: string, work: Work): Changes {
    const { commit, edits } = this.tipOf(work)
    const committed = this.history.diffOf([base, commit])
    return edits.size === 0 ? committed : new Map([...committed, ...edits])
  }

  private sharesOf(sides: Sides): [Share, Share] {
    const bases = this.basesOf(sides)
    const shareOf = (work: Work, other: Work): Share => {
      const all = new Map(bases.flatMap((base) => [...this.changedSince(base, work)]))
      const forks = this.forksOf(work, other, bases).map(({ base, drift }) => ({
        changed: this.changedSince(base, work),
        drift: drift && this.history.diffOf(drift),
      }))
      // Undoing a commit that both have leaves a file as the trunk has it, and is the side's own doing all the same.
      const isFromTrunk = (path: string) =>
        forks.some(({ changed, drift }) => !changed.has(path) && (drift?.has(path) ?? true))
      const hasLanded = (path: string) => this.landed.get(work)?.has(path) === true && !work.edits.has(path)
      return { all, own: without(all, (path) => isFromTrunk(path) || hasLanded(path)) }
    }
    return [shareOf(sides[0], sides[1]), shareOf(sides[1], sides[0])]
  }

  private conclude(sides: Sides, merge: Merge | undefined): Comparison {
    const shares = this.sharesOf(sides)
    const sinceEachBase = this.basesOf(sides).flatMap((base) => sides.map((work) => this.changedSince(base, work)))
    const shared = [...shares[0].own.keys()].filter(
      (path) => shares[1].own.has(path) && sinceEachBase.every((changes) => changes.has(path)),
    )
    // A side can be part of a conflict under a name that it never used, which the other side gave the file.
    const isPartOf = ({ all, own }: Share, paths: string[]) =>
      paths.some((path) => own.has(path)) || !paths.some((path) => all.has(path))
    const isUnread = (path: string) => sides.some((work) => this.tipOf(work).edits.has(path))
    const conflicts = [...(merge?.conflicts ?? [])]
      .filter(([, paths]) => shares.every((share) => isPartOf(share, paths)))
      .map(([path]) => path)
    return {
      files: [...new Set([...shared, ...conflicts])].sort(),
      conflicts: merge ? conflicts.sort() : null,
      unread: shared.filter((path) => isUnread(path) && !conflicts.includes(path)).sort(),
    }
  }
}
