import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import { type ClockJump, detectClockJump, hasClockGoneBack } from "./clock-jumps.js"
import { type Connection, type Database, isDatabaseFailure } from "./database.js"
import { exportTeam } from "./export.js"
import { TableCache, withTablesChanged } from "./table-cache.js"
import type { EventRow, TeamRow } from "./tables.js"
import { readTeamRow, saveTeamRow } from "./team-row.js"
import {
  type Alarm,
  alarmOf,
  type EarliestTimers,
  moveTimers,
  postponeWakingTimers,
  updateEarliestTimers,
} from "./timers.js"
import { ReadTransaction, Transaction } from "./transaction.js"

// The writer. A team has one, with group commit: the calls that arrive together form a batch, which shares one
// transaction and so one flush. Each caller is answered after the commit. A batch runs these statements:
//
//   begin · lock the team's row · each call's own, in order · insert the events · update the team's row · commit
//
// A call that is refused must leave nothing behind, and must not fail the others. Most calls get a savepoint for that.
// Sending, taking and confirming are too frequent to pay for one, so they plan first, refuse while they have written
// nothing, and write last.
//
// That leaves two rare cases: a call without a savepoint throws after a write, or an error is unexpected. The second
// may belong to any earlier call, because PostgreSQL's writes are pipelined. In both, the transaction is rolled back
// and the batch is rerun one call at a time, each in a savepoint and waiting for each write.

export interface Commit extends Alarm {
  /** False for another hub's commit, whose events may be reported later, or twice. */
  isOwn: boolean
  revision: number
  head: number
  hasWritten: boolean
  hasNewEvents: boolean
  events: readonly EventRow[]
  toNotify: ReadonlySet<number>
}

export type RemoteCommit = Omit<Commit, "isOwn" | "hasWritten">

interface Job {
  work(tx: Transaction): Promise<unknown>
  refusesBeforeWriting: boolean
  resolve(result: unknown): void
  reject(cause: unknown): void
}

const MAX_BATCH_SIZE = 256
/** Each try waits for a second. By the last, a hub that froze with the lock has lost it. */
const MAX_LOCK_TRIES = 25

// While a timer that counts only the hub's running time is set, the hub records this often that it is alive. An overdue
// heartbeat shows that the hub was down or the machine asleep.
const HEARTBEAT = 30 * SECOND
const LATENESS_ALLOWED = SECOND

/** One team's data. */
export class Store {
  /** Moves the stored times other than timers, before the transaction does anything else. */
  onClockJump: (tx: Transaction, jump: ClockJump) => Promise<void> = async () => {}
  /** Makes any write. A read that finds the clock set back calls it, since only a write can move the stored times. */
  catchUp: (() => Promise<void>) | null = null
  private readonly waiting: Job[] = []
  private readonly listeners: ((commit: Commit) => void)[] = []
  private readonly finalSteps: ((tx: Transaction) => Promise<void>)[] = []
  // Readers have their own cache, because the writer's holds uncommitted values.
  private readonly cache = new TableCache()
  private readonly readersCache = new TableCache()
  private latest: (Alarm & { revision: number }) | null = null
  private draining: Promise<void> | null = null
  private known: { revision: number; timers: EarliestTimers } | null = null
  /** When this hub learned of the latest revision, by the machine's uptime. */
  private lastCommit = { revision: -1, uptime: 0 }
  /** When this hub last found that no hub had been running, as after a restart or the machine's sleep. */
  awakeSince = 0
  private hasRun = false

  constructor(
    private readonly database: Database,
    private readonly team: number,
    private readonly clock: Clock,
  ) {}

  get isShared(): boolean {
    return this.database.isShared
  }

  async read<Result>(work: (tx: ReadTransaction) => Promise<Result>): Promise<Result> {
    const { clock } = this
    const open = async (connection: Connection) =>
      new ReadTransaction(
        connection,
        await readTeamRow(connection, this.team, { clock }),
        clock.now(),
        this.readersCache,
      )
    const outcome = await this.database.read(async (connection) => {
      const tx = await open(connection)
      return this.catchUp && hasClockGoneBack(tx.team, tx.now) ? null : { result: await work(tx) }
    })
    if (outcome) return outcome.result
    await this.catchUp?.()
    return this.database.read(async (connection) => work(await open(connection)))
  }

  /**
   * Resolves after the flush. Work that throws is undone alone, and a commit that fails fails the whole batch. Work may
   * be rerun, so it must not depend on what a first run left outside the transaction.
   */
  write<Result>(work: (tx: Transaction) => Promise<Result>, { refusesBeforeWriting = false } = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ work, refusesBeforeWriting, resolve, reject })
      this.draining ??= this.drain()
    })
  }

  onCommit(listener: (commit: Commit) => void): void {
    this.listeners.push(listener)
  }

  /** `step` runs at the end of every batch. */
  beforeCommit(step: (tx: Transaction) => Promise<void>): void {
    this.finalSteps.push(step)
  }

  /** Tells the listeners what other hubs have committed. */
  relay(commit: RemoteCommit): void {
    this.announce({ ...commit, isOwn: false, hasWritten: true })
  }

  export(write: (text: string) => Promise<void>): Promise<void> {
    return exportTeam(this.database, this.team, write)
  }

  scrub(): Promise<void> {
    return this.database.scrub()
  }

  /** Records a last heartbeat, so that the next hub counts none of this hub's running time as an absence. */
  async close(): Promise<void> {
    const recordHeartbeat = async (tx: Transaction) => {
      if (tx.team.expected_by !== null) tx.team.expected_by = tx.now
    }
    await this.write(recordHeartbeat).catch(() => {})
    while (this.draining) await this.draining
  }

  private async drain(): Promise<void> {
    do {
      // Lets everything that has reached the sockets join this batch.
      await new Promise(setImmediate)
      await this.commit(this.waiting.splice(0, MAX_BATCH_SIZE))
    } while (this.waiting.length > 0)
    this.draining = null
  }

  private async commit(jobs: Job[], isRerun = false): Promise<void> {
    const answers: (() => void)[] = []
    let onEnd: Transaction["onEnd"] = []
    let commit: Commit
    try {
      commit = await this.withTeamLock(async (tx) => {
        tx.isRerun = isRerun
        onEnd = tx.onEnd
        const before = { ...tx.team }
        await this.discountAbsence(tx)
        await this.followClock(tx)
        for (const job of jobs) answers.push(await runJob(tx, job))
        for (const step of this.finalSteps) await step(tx)
        return this.finish(tx, before)
      })
    } catch (cause) {
      this.cache.clear()
      this.known = null
      for (const callback of onEnd) callback(cause)
      // The drivers report every failure of a disk or a server as an EarshotError, so this commit surely didn't happen.
      if (!isRerun && !(cause instanceof EarshotError)) return this.commit(jobs, true)
      for (const job of jobs) job.reject(cause)
      return
    }
    this.hasRun = true
    for (const callback of onEnd) callback()
    this.announce(commit)
    for (const answer of answers) answer()
  }

  private async withTeamLock(work: (tx: Transaction) => Promise<Commit>): Promise<Commit> {
    const { clock } = this
    for (let tries = 1; ; tries++) {
      let hasLock = false
      try {
        return await this.database.write(async (connection) => {
          const team = await readTeamRow(connection, this.team, { lock: true, clock })
          hasLock = true
          if (team.revision !== this.known?.revision) this.known = null
          return work(new Transaction(connection, team, clock.now(), this.cache))
        })
      } catch (cause) {
        if (hasLock || errorCode(cause) !== "database_busy" || tries === MAX_LOCK_TRIES) throw cause
      }
    }
  }

  /** Other hubs' commits can be reported out of order, and only the latest says when the next alarm is. */
  private announce(commit: Commit): void {
    const { revision, nextAlarm, hasWorkAhead } = commit
    if (commit.isOwn || !this.latest || revision >= this.latest.revision)
      this.latest = { revision, nextAlarm, hasWorkAhead }
    if (revision > this.lastCommit.revision) this.lastCommit = { revision, uptime: this.clock.uptime() }
    const withLatestAlarm = { ...commit, ...this.latest, revision }
    for (const listener of this.listeners) listener(withLatestAlarm)
  }

  private async discountAbsence(tx: Transaction): Promise<void> {
    const { expected_by, alive_at } = tx.team
    if (expected_by === null) return
    // On a shared database, other hubs may have been running before this one started.
    const wasAway = (!this.hasRun && !this.isShared) || tx.now > expected_by + LATENESS_ALLOWED
    if (!wasAway) return
    this.awakeSince = tx.now
    await postponeWakingTimers(tx, Math.max(0, tx.now - alive_at))
  }

  private async followClock(tx: Transaction): Promise<void> {
    const { revision, uptime } = this.lastCommit
    const sinceCommit = () => (revision === tx.team.revision ? Math.max(0, this.clock.uptime() - uptime) : 0)
    const jump = detectClockJump(tx.team, tx.now, sinceCommit)
    if (!jump) return
    await moveTimers(tx, jump)
    await this.onClockJump(tx, jump)
  }

  private async finish(tx: Transaction, before: TeamRow): Promise<Commit> {
    const { team, events, toNotify, now } = tx
    const hasTeamChanged = JSON.stringify(team) !== JSON.stringify(before)
    const timers = await updateEarliestTimers(tx, this.known?.timers)
    const isHeartbeatDue = team.expected_by !== null && now >= team.expected_by
    if (tx.writes > 0 || events.length > 0 || hasTeamChanged || isHeartbeatDue) {
      const { seq, hash } = tx.head
      await tx.insert("events", events)
      const expected_by = timers.inWakingTime === null ? null : Math.min(timers.inWakingTime, now + HEARTBEAT)
      const revision = team.revision + 1
      const table_revisions = withTablesChanged(team, tx.changedTables, revision)
      this.cache.advance(before, revision)
      Object.assign(team, { revision, table_revisions, head_seq: seq, head_hash: hash, alive_at: now, expected_by })
      await tx.run(saveTeamRow, team)
    }
    this.known = { revision: team.revision, timers }
    const { revision, head_seq: head } = team
    const facts = { isOwn: true, hasWritten: revision > before.revision, hasNewEvents: events.length > 0 }
    return { ...facts, revision, head, events, toNotify, ...alarmOf(timers, team) }
  }
}

/** Returns how to answer the job's caller once the commit has succeeded. */
async function runJob(tx: Transaction, job: Job): Promise<() => void> {
  try {
    const result = await tx.savepoint(() => job.work(tx), { isLazy: job.refusesBeforeWriting })
    return () => job.resolve(result)
  } catch (cause) {
    if (isDatabaseFailure(errorCode(cause))) throw cause
    return () => job.reject(cause)
  }
}
