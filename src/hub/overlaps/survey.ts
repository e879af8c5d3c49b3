import { sha256 } from "../../core/digest.js"
import { errorMessage } from "../../core/errors.js"
import { findRepository } from "../../shared/local/location.js"
import { environmentFor } from "../system/exec.js"
import { Comparer, type Comparison, NO_OVERLAP, type Work } from "./compare.js"
import { type Refs, readRefs } from "./refs.js"
import { mapInParallel, ScratchGit } from "./scratch-git.js"
import type { Side, SplitRepository } from "./sides.js"
import { stampOfFiles } from "./stamps.js"
import { readWorktree, type WorktreeState } from "./worktree-state.js"

export interface Finding extends Comparison {
  repository: SplitRepository
  sides: [Side, Side]
}

export interface Survey {
  findings: Finding[]
  /** The sides that could not be read, and why. */
  failures: { side: Side; cause: string }[]
  /** The worktrees in which a merge or a rebase is under way. */
  unsettled: string[]
}

/** Above this, reading every file's time would hold up the hub, and the side's pairs are compared afresh. */
const MAX_STAMPED = 2000

/** A side, as git has it now. `key` is all that a comparison with it depends on. */
type Seen = { side: Side; work: Work; key: string | null }

/** Looks at one repository. It keeps what it has read and compared, for the next look. */
export class Surveyor {
  private refs: Refs | undefined
  private readonly states = new Map<string, WorktreeState | null>()
  private comparisons = new Map<string, Comparison>()

  /** Has the next look read this worktree again. */
  forgetWorktree(worktree: string): void {
    this.states.delete(worktree)
  }

  forgetRefs(): void {
    this.refs = undefined
  }

  async look(repository: SplitRepository): Promise<Survey> {
    const commonDir = findRepository(repository.root)?.commonDir
    if (!commonDir) return { findings: [], failures: [], unsettled: [] }
    const git = new ScratchGit(repository.root, commonDir, environmentFor(repository))
    try {
      const failures: Survey["failures"] = []
      const read = async (side: Side) => {
        try {
          this.states.set(side.worktree, await readWorktree(git, repository, side.worktree))
        } catch (cause) {
          failures.push({ side, cause: errorMessage(cause) })
        }
      }
      const unread = repository.sides.filter(({ worktree }) => !this.states.has(worktree))
      const [refs] = await Promise.all([this.refs ?? readRefs(git, repository), mapInParallel(unread, read)])
      this.refs = refs
      const seen = repository.sides.flatMap((side) => this.see(refs, side) ?? [])
      const findings = await this.compare(git, refs, seen)
      return {
        findings: findings.filter(({ files }) => files.length > 0).map((finding) => ({ ...finding, repository })),
        failures,
        unsettled: seen.filter(({ work }) => work.isUnsettled).map(({ work }) => work.worktree),
      }
    } finally {
      await git.cleanUp()
    }
  }

  /** Undefined for a side that could not be read, or has no work. */
  private see(refs: Refs, side: Side): Seen | undefined {
    const { worktree } = side
    if (!this.states.has(worktree)) return undefined
    const state: WorktreeState = this.states.get(worktree) ?? {
      // Of a worktree that is gone, its branch is left.
      head: (side.branch && refs.tipOf(side.branch)) ?? null,
      branch: side.branch,
      gitDir: "",
      edits: new Map(),
      unstaged: new Map(),
      isUnsettled: false,
    }
    const { head, branch, edits } = state
    if (!head) return undefined
    const isOnTrunk = refs.isTrunk(branch)
    const work = { ...state, worktree, head, isOnTrunk }
    const stamp = edits.size <= MAX_STAMPED ? stampOfFiles(worktree, edits.keys()) : null
    return {
      side: { ...side, branch, isOnTrunk },
      work,
      key: stamp && `${head} ${isOnTrunk} ${work.isVisiting} ${stamp}`,
    }
  }

  private async compare(git: ScratchGit, { trunkTips }: Refs, seen: Seen[]): Promise<Omit<Finding, "repository">[]> {
    const pairs = seen.flatMap((a, index) =>
      seen.slice(index + 1).map((b) => {
        const key = a.key && b.key && sha256([a.key, b.key, ...trunkTips].join())
        const known = key ? this.comparisons.get(key) : undefined
        return { key, known, sides: [a.side, b.side] as [Side, Side], works: [a.work, b.work] as const }
      }),
    )
    const unknown = pairs.filter(({ known }) => !known).map(({ works }) => works)
    const compared = await new Comparer(git, trunkTips).compare(unknown)
    this.comparisons = new Map()
    return pairs.map(({ key, known, sides, works }) => {
      const comparison = known ?? compared.get(works) ?? NO_OVERLAP
      if (key && comparison.unread.length === 0) this.comparisons.set(key, comparison)
      return { ...comparison, sides }
    })
  }
}

/** Looks at each repository, with a new surveyor unless `surveyorOf` has one. */
export async function surveyAll(
  repositories: SplitRepository[],
  surveyorOf: (repository: SplitRepository) => Surveyor = () => new Surveyor(),
): Promise<Survey> {
  const all: Survey[] = []
  for (const repository of repositories) all.push(await surveyorOf(repository).look(repository))
  return {
    findings: all.flatMap(({ findings }) => findings),
    failures: all.flatMap(({ failures }) => failures),
    unsettled: all.flatMap(({ unsettled }) => unsettled),
  }
}
