import { setImmediate } from "node:timers/promises"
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
  /** Without those that came from a trunk or another's branch, or have gone into a trunk. */
  own: Changes
}

/** Where a side left a trunk. If it shares later commits with the other side, `drift` is the trunk between the two. */
interface Fork {
  trunk: string
  base: string
  drift?: Pair
}

export class Comparer {
  private readonly history: History
  private readonly snapshots = new Map<Work, Snapshot>()
  private readonly landed = new Map<Work, Set<string>>()
  /** A side has the same share in most of its pairs, and it may have a whole folder of dependencies in it. */
  private readonly shares = new Map<string, Share>()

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
    this.shares.clear()
    const colliding = await this.thatMayCollide(suspects)
    const merges = await this.history.merge(colliding.map(([a, b]) => [this.tipOf(a).commit, this.tipOf(b).commit]))
    return new Map(await mapWithPauses(colliding, (sides, index) => [sides, this.conclude(sides, merges?.[index])]))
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
    const isSuspect = await mapWithPauses(pairs, (sides) => {
      const [ours, theirs] = this.sharesOf(sides)
      return mayCollide(ours.own, theirs.all) && mayCollide(theirs.own, ours.all)
    })
    return pairs.filter((_, index) => isSuspect[index])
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

  private forksOf(work: Work, other?: Work, bases: string[] = []): Fork[] {
    return (work.isOnTrunk ? [] : this.trunks).flatMap((trunk) => {
      const [base] = this.history.basesOf([work.head, trunk])
      const [others] = other ? this.history.basesOf([other.head, trunk]) : []
      if (!base) return []
      const isStacked = others && bases.some((one) => one !== base && one !== others)
      return [{ trunk, base, ...(isStacked && { drift: [others, base] as const }) }]
    })
  }

  private hasChanged(work: Work, since: string, path: string): boolean {
    const { commit, edits } = this.tipOf(work)
    return edits.has(path) || this.history.diffOf([since, commit]).has(path)
  }

  private sharesOf(sides: Sides): [Share, Share] {
    const bases = this.basesOf(sides)
    const shareOf = (work: Work, other: Work): Share => {
      const forks = this.forksOf(work, other, bases)
      const key = JSON.stringify([work.worktree, bases, forks])
      const share = this.shares.get(key) ?? this.findShare(work, bases, forks)
      this.shares.set(key, share)
      return share
    }
    return [shareOf(sides[0], sides[1]), shareOf(sides[1], sides[0])]
  }

  private findShare(work: Work, bases: string[], forks: Fork[]): Share {
    const { commit, edits } = this.tipOf(work)
    const all = new Map(bases.flatMap((base) => [...this.history.diffOf([base, commit]), ...edits]))
    // Undoing a commit that both have leaves a file as the trunk has it, and is the side's own doing all the same.
    const isFromTrunk = (path: string) =>
      forks.some(
        ({ base, drift }) => !this.hasChanged(work, base, path) && (!drift || this.history.diffOf(drift).has(path)),
      )
    const isCommittedElsewhere = (path: string) =>
      !work.edits.has(path) && Boolean(work.isVisiting || this.landed.get(work)?.has(path))
    return { all, own: without(all, (path) => isFromTrunk(path) || isCommittedElsewhere(path)) }
  }

  private conclude(sides: Sides, merge: Merge | undefined): Comparison {
    const shares = this.sharesOf(sides)
    const bases = this.basesOf(sides)
    const shared = [...shares[0].own.keys()].filter(
      (path) =>
        shares[1].own.has(path) && bases.every((base) => sides.every((work) => this.hasChanged(work, base, path))),
    )
    // A side can be part of a conflict under a name that it never used, which the other side gave the file.
    const isPartOf = ({ all, own }: Share, paths: string[]) =>
      paths.some((path) => own.has(path)) || !paths.some((path) => all.has(path))
    const isUnread = (path: string) => sides.some((work) => this.tipOf(work).edits.has(path))
    const conflicts = [...(merge?.conflicts ?? [])]
      .filter(([, paths]) => shares.every((share) => isPartOf(share, paths)))
      .map(([path]) => path)
    const conflicting = new Set(conflicts)
    return {
      files: [...new Set([...shared, ...conflicts])].sort(),
      conflicts: merge ? conflicts.sort() : null,
      unread: shared.filter((path) => isUnread(path) && !conflicting.has(path)).sort(),
    }
  }
}

/** Lets the hub answer calls between the items. */
async function mapWithPauses<Item, const Result>(items: readonly Item[], map: (item: Item, index: number) => Result) {
  const results: Result[] = []
  for (const [index, item] of items.entries()) results.push(await setImmediate(map(item, index)))
  return results
}
