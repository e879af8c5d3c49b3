import { worktreeCreated, worktreeRemoved } from "../../contract/events/briefing.js"
import { memberChanged, memberJoined, memberRetired } from "../../contract/events/team.js"
import { taskFinished } from "../../contract/events/work.js"
import { CoalescingWorker } from "../../core/coalescing-worker.js"
import { MINUTE, SECOND } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import type { Commit } from "../store/store.js"
import { notifiesWorkers, type TeamServices } from "../team/team-services.js"
import { isEditedSince } from "./conflicts.js"
import { areSameConflicts, conflictsAfter, finishLook, type LookStart, startLook } from "./look.js"
import type { SplitRepository } from "./sides.js"
import { isAnyoneInTurn, refsKey, type Signs, signsOf } from "./signs.js"
import { Surveyor, surveyAll } from "./survey.js"

// Finds conflicts while agents work. Hooks and calls only leave signs of life, and a timer reads those. It starts git
// for the worktrees whose signs or git files have changed, and for no others. A commit of this hub's sets the timer, and
// so does a turn that is under way, since the after-tool hook may not reach the hub. An idle team has no timer, and nor
// has one that works in a single worktree.

const DELAY = 2 * SECOND
const MIN_PAUSE = 5 * SECOND
/** After a slow look the pause is this many times as long as the look, up to `MAX_PAUSE`. */
const PAUSE_FACTOR = 10
const MAX_PAUSE = MINUTE

const MOVES = [worktreeCreated, worktreeRemoved, memberJoined, memberChanged, memberRetired].map(({ name }) => name)

export class OverlapWatcher {
  private readonly worker: CoalescingWorker
  /** Whether there is anything to compare, or a stored conflict to end. */
  private isNeeded = false
  private isLookDue = false
  private notBefore = 0
  private cancelTimer: (() => void) | undefined
  private isStopped = false
  private lastError = ""
  private readonly surveyors = new Map<string, Surveyor>()
  /** As they were at the last look. */
  private signs: Signs = new Map()

  constructor(private readonly services: TeamServices) {
    this.worker = new CoalescingWorker(services, () => (this.isLookDue ? this.look() : this.checkIfNeeded()))
  }

  start(): Promise<void> {
    return this.checkIfNeeded({ isStart: true })
  }

  onCommit(commit: Commit): void {
    const has = (types: string[]) => commit.events.some(({ type }) => types.includes(type))
    if (!this.isNeeded) {
      if (notifiesWorkers(commit) || has(MOVES)) this.worker.trigger()
    }
    // The lead's turn is about to begin, and should know of what conflicts.
    else if (commit.isOwn && has([taskFinished.name])) this.lookNow()
    else if (commit.isOwn && commit.hasWritten) this.lookSoon()
  }

  /** Resolves once the watcher has dealt with the commits so far. It may have set its timer. */
  settled(): Promise<void> {
    return this.worker.settled()
  }

  async stop(): Promise<void> {
    this.isStopped = true
    this.cancelTimer?.()
    await this.worker.stop()
  }

  private async checkIfNeeded({ isStart = false } = {}): Promise<void> {
    await this.services.read(async (context) => {
      const { repositories, ledger } = await startLook(context)
      this.isNeeded = repositories.length > 0 || ledger.conflicts.length > 0
      if (!this.isNeeded) return
      // Starting is no sign of work.
      if (isStart && !isAnyoneInTurn(context, repositories)) this.signs = signsOf(context, repositories)
      else this.lookSoon()
    })
  }

  private lookSoon(): void {
    const { clock } = this.services
    if (this.isStopped) return
    this.cancelTimer ??= clock.at(clock.now() + Math.max(DELAY, this.notBefore - clock.elapsed()), () => {
      this.lookNow()
      return this.settled()
    })
  }

  private lookNow(): void {
    this.cancelTimer?.()
    this.cancelTimer = undefined
    this.isLookDue = true
    this.worker.trigger()
  }

  private async look(): Promise<void> {
    const { read, clock, log } = this.services
    this.isLookDue = false
    const beganAt = clock.elapsed()
    const { start, signs, isInTurn } = await read(async (context) => {
      const start = await startLook(context)
      const { repositories } = start
      return { start, signs: signsOf(context, repositories), isInTurn: isAnyoneInTurn(context, repositories) }
    })
    const hasChanged = this.forgetWhatChanged(start.repositories, signs)
    const hasNothingToCompare = start.repositories.length === 0
    let isStored = true
    try {
      if (hasChanged || (hasNothingToCompare && start.ledger.conflicts.length > 0)) isStored = await this.survey(start)
    } catch (err) {
      if (!(err instanceof EarshotError)) throw err
      // The next sign of work brings another try. The command shows the same error to whoever asks.
      if (err.message !== this.lastError) log.info({ err }, "overlaps could not be looked for")
      this.lastError = err.message
    }
    this.signs = isStored ? signs : new Map()
    this.isNeeded = !hasNothingToCompare || !isStored
    const pause = Math.min(MAX_PAUSE, Math.max(MIN_PAUSE, PAUSE_FACTOR * (clock.elapsed() - beganAt)))
    if (hasChanged) this.notBefore = clock.elapsed() + pause
    if (isInTurn || !isStored) this.lookSoon()
    // An agent may have moved to another worktree during this look.
    if (hasNothingToCompare) this.worker.trigger()
  }

  private forgetWhatChanged(repositories: SplitRepository[], signs: Signs): boolean {
    const changed = new Set([...signs].filter(([key, sign]) => this.signs.get(key) !== sign).map(([key]) => key))
    for (const repository of repositories) {
      const surveyor = this.surveyorOf(repository)
      if (changed.has(refsKey(repository))) surveyor.forgetRefs()
      for (const { worktree } of repository.sides) if (changed.has(worktree)) surveyor.forgetWorktree(worktree)
    }
    return changed.size > 0 || signs.size !== this.signs.size
  }

  private async survey(start: LookStart): Promise<boolean> {
    const find = async () => conflictsAfter(start, await surveyAll(start.repositories, (one) => this.surveyorOf(one)))
    // A person's edit leaves no sign. So no conflict begins or lasts on the strength of what an earlier look has read.
    const mayBeOutdated = start.ledger.conflicts.some((conflict) => isEditedSince(start.root, conflict))
    let conflicts = mayBeOutdated ? null : await find()
    if (!conflicts || !areSameConflicts(conflicts, start.ledger.conflicts)) {
      for (const repository of start.repositories)
        for (const { worktree } of repository.sides) this.surveyorOf(repository).forgetWorktree(worktree)
      conflicts = await find()
    }
    if (conflicts.length === 0 && start.ledger.conflicts.length === 0) return true
    return this.services.change((change) => finishLook(change, start, conflicts))
  }

  private surveyorOf({ root }: SplitRepository): Surveyor {
    const surveyor = this.surveyors.get(root) ?? new Surveyor()
    this.surveyors.set(root, surveyor)
    return surveyor
  }
}
