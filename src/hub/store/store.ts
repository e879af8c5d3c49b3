import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import { errorCode } from "../../core/errors.js"
import { type ClockJump, hasClockGoneBack, noteClockJump } from "./clock-jumps.js"
import { type Connection, type Database, isDatabaseFailure, SPOILED } from "./database.js"
import { exportTeam } from "./export.js"
import { spoiledByAnyFailure } from "./spoiling.js"
import { TableCache, withTablesChanged } from "./table-cache.js"
import type { EventRow, TeamRow } from "./tables.js"
import { readTeamRow, saveTeamRow } from "./team-row.js"
import { type Alarm, alarmOf, type EarliestTimers, earliestTimers, moveTimers, postponeWakingTimers } from "./timers.js"
import { ReadTransaction, Transaction } from "./transaction.js"

export interface Commit extends Alarm {
  /** Otherwise it is news of other hubs' commits, whose events may follow later, or twice. */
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
  resolve(result: unknown): void
  reject(cause: unknown): void
}

const LARGEST_BATCH = 256
/** Each try waits for a second. By the last, a hub that froze with the lock has lost it. */
const TRIES_FOR_THE_LOCK = 25

// While a timer that counts only waking time runs, the hub notes that it is alive this often. A note that is overdue
// shows that the hub was down or the machine asleep.
const HEARTBEAT = 30 * SECOND
const LATENESS_ALLOWED = SECOND

/** One team's data. Writes that arrive together share a transaction, and so a flush. */
export class Store {
  /** Hints to the blocked calls of these members before the commit, and says whether there were any. */
  hintEarly: (members: ReadonlySet<number>) => boolean = () => false
  /** Moves the times that are stored outside timers, before the transaction does anything else. */
  onClockJump: (tx: Transaction, jump: ClockJump) => Promise<void> = async () => {}
  /** Makes a write, which follows a clock that was set back, so that a read doesn't show the times from before. */
  catchUp: (() => Promise<void>) | null = null
  private readonly waiting: Job[] = []
  private readonly listeners: ((commit: Commit) => void)[] = []
  private readonly lastSteps: ((tx: Transaction) => Promise<void>)[] = []
  // Two, because the writer's holds what is not committed yet.
  private readonly memory = new TableCache()
  private readonly readersMemory = new TableCache()
  private latest: (Alarm & { revision: number }) | null = null
  private draining: Promise<void> | null = null
  private known: { revision: number; timers: EarliestTimers } | null = null
  /** When this hub learned of the latest revision, by the machine's uptime. */
  private lastCommit = { revision: -1, uptime: 0 }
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
        this.readersMemory,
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
   * Resolves after the flush. Work that throws is undone alone; a commit that fails fails all that shared it. Work may
   * also be undone and run again, so it must not go by what a first run left outside the transaction.
   */
  write<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ work, resolve, reject })
      this.draining ??= this.drain()
    })
  }

  onCommit(listener: (commit: Commit) => void): void {
    this.listeners.push(listener)
  }

  /** `step` runs at the end of every batch. */
  beforeCommit(step: (tx: Transaction) => Promise<void>): void {
    this.lastSteps.push(step)
  }

  /** Tells the listeners what other hubs have committed. */
  relay(commit: RemoteCommit): void {
    this.tell({ ...commit, isOwn: false, hasWritten: true })
  }

  export(write: (text: string) => Promise<void>): Promise<void> {
    return exportTeam(this.database, this.team, write)
  }

  scrub(): Promise<void> {
    return this.database.scrub()
  }

  /** Notes how long the hub was alive, so that no time in which it ran is taken for an absence. */
  async close(): Promise<void> {
    const noteAlive = async (tx: Transaction) => {
      if (tx.team.expected_by !== null) tx.team.expected_by = tx.now
    }
    await this.write(noteAlive).catch(() => {})
    while (this.draining) await this.draining
  }

  private async drain(): Promise<void> {
    do {
      // Lets everything that has reached the sockets join this batch.
      await new Promise(setImmediate)
      await this.commit(this.waiting.splice(0, LARGEST_BATCH))
    } while (this.waiting.length > 0)
    this.draining = null
  }

  /** If a statement fails, which takes a bug, the batch runs again with each job's writes kept apart. */
  private async commit(jobs: Job[], { isCareful = false } = {}): Promise<void> {
    const answers: (() => void)[] = []
    let riders: Job[] = []
    let commit: Commit
    try {
      commit = await this.holdingTheLock(isCareful, async (tx) => {
        tx.batchSize = jobs.length
        const before = { ...tx.team }
        await this.discountAbsence(tx)
        await this.followClock(tx)
        for (const job of jobs) answers.push(await attempt(tx, job))
        riders = await this.ridersOf(tx)
        for (const job of riders) answers.push(await attempt(tx, job))
        for (const step of this.lastSteps) await step(tx)
        return this.finish(tx, before)
      })
    } catch (cause) {
      this.forget()
      this.waiting.unshift(...riders)
      if (errorCode(cause) === SPOILED) return this.commit(jobs, { isCareful: true })
      for (const job of jobs) job.reject(cause)
      return
    }
    this.hasRun = true
    this.tell(commit)
    for (const answer of answers) answer()
  }

  /**
   * A blocked reader takes its mail in the commit that stores it, which spares it the wait for a second flush. If that
   * commit fails, the reader is tried again. So this is not for a database whose failed commit may have succeeded.
   */
  private async ridersOf(tx: Transaction): Promise<Job[]> {
    if (this.isShared || !this.hintEarly(tx.toNotify)) return []
    await new Promise(setImmediate)
    return this.waiting.splice(0, LARGEST_BATCH)
  }

  private async holdingTheLock(isCareful: boolean, work: (tx: Transaction) => Promise<Commit>): Promise<Commit> {
    const { clock } = this
    for (let tries = 1; ; tries++) {
      let hasBegun = false
      try {
        return await this.database.write(async (connection) => {
          const team = await readTeamRow(connection, this.team, { lock: true, clock })
          hasBegun = true
          if (team.revision !== this.known?.revision) this.known = null
          const tx = new Transaction(
            isCareful ? connection : spoiledByAnyFailure(connection),
            team,
            clock.now(),
            this.memory,
          )
          tx.isCareful = isCareful
          return work(tx)
        })
      } catch (cause) {
        if (hasBegun || errorCode(cause) !== "database_busy" || tries === TRIES_FOR_THE_LOCK) throw cause
      }
    }
  }

  /** News can arrive out of order, and only the latest says when the next alarm is. */
  private tell(commit: Commit): void {
    const { revision, nextAlarm, hasWorkAhead } = commit
    if (commit.isOwn || !this.latest || revision >= this.latest.revision)
      this.latest = { revision, nextAlarm, hasWorkAhead }
    if (revision > this.lastCommit.revision) this.lastCommit = { revision, uptime: this.clock.uptime() }
    const told = { ...commit, ...this.latest, revision }
    for (const listener of this.listeners) listener(told)
  }

  private async discountAbsence(tx: Transaction): Promise<void> {
    const { expected_by, alive_at } = tx.team
    if (expected_by === null) return
    // On a shared database, other hubs may have been running before this one started.
    const wasAway = (!this.hasRun && !this.isShared) || tx.now > expected_by + LATENESS_ALLOWED
    if (wasAway) await postponeWakingTimers(tx, Math.max(0, tx.now - alive_at))
  }

  private async followClock(tx: Transaction): Promise<void> {
    const { revision, uptime } = this.lastCommit
    const sinceCommit = () => (revision === tx.team.revision ? Math.max(0, this.clock.uptime() - uptime) : 0)
    const jump = noteClockJump(tx.team, tx.now, sinceCommit)
    if (!jump) return
    await moveTimers(tx, jump)
    await this.onClockJump(tx, jump)
  }

  private async finish(tx: Transaction, before: TeamRow): Promise<Commit> {
    const { team, events, toNotify, now } = tx
    const hasTeamChanged = JSON.stringify(team) !== JSON.stringify(before)
    const timers = tx.timersChanged || !this.known ? await earliestTimers(tx) : this.known.timers
    const isHeartbeatDue = team.expected_by !== null && now >= team.expected_by
    if (tx.writes > 0 || events.length > 0 || hasTeamChanged || isHeartbeatDue) {
      const { seq, hash } = tx.head
      await tx.insert("events", events)
      const expected_by = timers.inWakingTime === null ? null : Math.min(timers.inWakingTime, now + HEARTBEAT)
      const revision = team.revision + 1
      const table_revisions = withTablesChanged(team, tx.changedTables, revision)
      this.memory.advance(before, revision)
      Object.assign(team, { revision, table_revisions, head_seq: seq, head_hash: hash, alive_at: now, expected_by })
      await tx.runNow(saveTeamRow, team)
    }
    this.known = { revision: team.revision, timers }
    const { revision, head_seq: head } = team
    const facts = { isOwn: true, hasWritten: revision > before.revision, hasNewEvents: events.length > 0 }
    return { ...facts, revision, head, events, toNotify, ...alarmOf(timers, team) }
  }

  private forget(): void {
    this.memory.clear()
    this.known = null
  }
}

/** Returns how to answer the job's caller once the commit has succeeded. */
async function attempt(tx: Transaction, job: Job): Promise<() => void> {
  try {
    const result = await tx.savepoint(() => job.work(tx))
    return () => job.resolve(result)
  } catch (cause) {
    if (isDatabaseFailure(errorCode(cause))) throw cause
    return () => job.reject(cause)
  }
}
