import type { CommitNotice } from "./peers.js"
import { query } from "./query.js"
import type { Commit, RemoteCommit, Store } from "./store.js"
import type { EventRow } from "./tables.js"
import { alarmOf, earliestTimers } from "./timers.js"
import type { ReadTransaction } from "./transaction.js"

const MOST_EVENTS = 1000

const selectEvents = query(({ db, team }, p: { after: number }) =>
  db
    .selectFrom("events")
    .selectAll()
    .where("team", "=", team)
    .where("seq", ">", p.after)
    .orderBy("seq")
    .limit(MOST_EVENTS),
)

const selectMembers = query(({ db, team }) => db.selectFrom("members").select("id").where("team", "=", team))

/**
 * Lets a store's listeners hear of other hubs' commits. Every commit has a revision, so a notice that was lost shows
 * as a gap, and then everyone is told to look again.
 */
export class Follower {
  private heardUpTo: number
  private readonly heardBeyond = new Set<number>()
  private expected = 0
  private head: number
  /** The events up to here were given to the listeners, as were those in `ownEvents`. */
  private toldUpTo: number
  private readonly ownEvents = new Set<number>()
  private isBehind = false
  private isEveryoneDue = false
  private catchingUp: Promise<void> | null = null

  /** Only some listeners care for `withEvents`, which costs a read. */
  constructor(
    private readonly store: Store,
    from: { revision: number; head: number },
    private readonly withEvents: boolean,
  ) {
    this.heardUpTo = from.revision
    this.head = from.head
    this.toldUpTo = from.head
    store.onCommit((commit) => this.noteOwn(commit))
  }

  onNotice(notice: CommitNotice): void {
    const hasNewEvents = notice.head > this.head
    this.head = Math.max(this.head, notice.head)
    this.note(notice.revision)
    this.store.relay({ ...notice, toNotify: new Set(notice.hinted), events: [], hasNewEvents })
    if (notice.hinted === null || (this.withEvents && hasNewEvents)) void this.catchUp(notice.hinted === null)
  }

  /** `revision` is the team's now. Its notice may still be on its way, so it is missed only at the next check. */
  async check(revision: number): Promise<void> {
    const isMissing = this.heardUpTo < this.expected
    this.expected = revision
    if (isMissing || this.isBehind) await this.catchUp(isMissing)
  }

  catchUp(isEveryoneDue: boolean): Promise<void> {
    this.isBehind = true
    this.isEveryoneDue ||= isEveryoneDue
    this.catchingUp ??= this.readWhileBehind().finally(() => {
      this.catchingUp = null
    })
    return this.catchingUp
  }

  private async readWhileBehind(): Promise<void> {
    while (this.isBehind) {
      const { isEveryoneDue } = this
      this.isBehind = false
      this.isEveryoneDue = false
      try {
        this.store.relay(await this.store.read((tx) => this.newsIn(tx, isEveryoneDue)))
      } catch {
        // The database is away. The next check tries again.
        this.isBehind = true
        this.isEveryoneDue ||= isEveryoneDue
        return
      }
    }
  }

  private async newsIn(tx: ReadTransaction, isEveryoneDue: boolean): Promise<RemoteCommit> {
    const { revision, head_seq: head } = tx.team
    const alarm = alarmOf(await earliestTimers(tx), tx.team)
    const members = isEveryoneDue ? await tx.all(selectMembers) : []
    const events = this.withEvents ? this.untold(await tx.all(selectEvents, { after: this.toldUpTo })) : []
    if (isEveryoneDue) this.heardUpTo = Math.max(this.heardUpTo, revision)
    this.note(this.heardUpTo)
    return { revision, head, ...alarm, toNotify: new Set(members.map(({ id }) => id)), events, hasNewEvents: true }
  }

  private untold(events: EventRow[]): EventRow[] {
    this.toldUpTo = Math.max(this.toldUpTo, events.at(-1)?.seq ?? 0)
    this.isBehind ||= events.length === MOST_EVENTS
    return events.filter(({ seq }) => !this.ownEvents.delete(seq))
  }

  private noteOwn({ isOwn, hasWritten, revision, head, events }: Commit): void {
    if (!isOwn || !hasWritten) return
    this.note(revision)
    this.head = Math.max(this.head, head)
    for (const { seq } of this.withEvents ? events : []) {
      if (seq === this.toldUpTo + 1) this.toldUpTo = seq
      else if (seq > this.toldUpTo) {
        this.ownEvents.add(seq)
        // Another hub's events lie before these.
        void this.catchUp(false)
      }
    }
  }

  private note(revision: number): void {
    this.heardBeyond.add(revision)
    while (this.heardBeyond.has(this.heardUpTo + 1)) this.heardUpTo++
    for (const heard of this.heardBeyond) if (heard <= this.heardUpTo) this.heardBeyond.delete(heard)
  }
}
