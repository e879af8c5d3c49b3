import type { CommitNotice } from "./peers.js"
import { query } from "./query.js"
import type { Commit, RemoteCommit, Store } from "./store.js"
import type { EventRow } from "./tables.js"
import { alarmOf, earliestTimers } from "./timers.js"
import type { ReadTransaction } from "./transaction.js"

const MAX_EVENTS = 1000

const selectEvents = query(({ selectFrom }, p: { after: number }) =>
  selectFrom("events").selectAll().where("seq", ">", p.after).orderBy("seq").limit(MAX_EVENTS),
)

const selectMembers = query(({ selectFrom }) => selectFrom("members").select("id"))

/**
 * Reports other hubs' commits to a store's listeners. Every commit has a revision, so a lost notice shows as a gap, and
 * then all members' blocked calls are notified.
 */
export class Follower {
  private heardUpTo: number
  private readonly heardBeyond = new Set<number>()
  private expected = 0
  private head: number
  /** The listeners have been given the events up to this one, and those in `ownEvents`. */
  private reportedUpTo: number
  private readonly ownEvents = new Set<number>()
  private isBehind = false
  private notifiesAll = false
  private catchingUp: Promise<void> | null = null

  /** `withEvents` also reports other hubs' events, which costs a read for each of their commits. */
  constructor(
    private readonly store: Store,
    from: { revision: number; head: number },
    private readonly withEvents: boolean,
  ) {
    this.heardUpTo = from.revision
    this.head = from.head
    this.reportedUpTo = from.head
    store.onCommit((commit) => this.onOwnCommit(commit))
  }

  onNotice(notice: CommitNotice): void {
    const hasNewEvents = notice.head > this.head
    this.head = Math.max(this.head, notice.head)
    this.markHeard(notice.revision)
    this.store.relay({ ...notice, toNotify: new Set(notice.hinted), events: [], hasNewEvents })
    if (notice.hinted === null || (this.withEvents && hasNewEvents)) void this.catchUp(notice.hinted === null)
  }

  /** `revision` is the team's current one. Its notice may still be on its way, so it counts as lost only at the next check. */
  async check(revision: number): Promise<void> {
    const isMissing = this.heardUpTo < this.expected
    this.expected = revision
    if (isMissing || this.isBehind) await this.catchUp(isMissing)
  }

  catchUp(notifiesAll: boolean): Promise<void> {
    this.isBehind = true
    this.notifiesAll ||= notifiesAll
    this.catchingUp ??= this.readWhileBehind().finally(() => {
      this.catchingUp = null
    })
    return this.catchingUp
  }

  private async readWhileBehind(): Promise<void> {
    while (this.isBehind) {
      const { notifiesAll } = this
      this.isBehind = false
      this.notifiesAll = false
      try {
        this.store.relay(await this.store.read((tx) => this.readCommit(tx, notifiesAll)))
      } catch {
        // The database is unreachable. The next check tries again.
        this.isBehind = true
        this.notifiesAll ||= notifiesAll
        return
      }
    }
  }

  private async readCommit(tx: ReadTransaction, notifiesAll: boolean): Promise<RemoteCommit> {
    const { revision, head_seq: head } = tx.team
    const alarm = alarmOf(await earliestTimers(tx), tx.team)
    const members = notifiesAll ? await tx.all(selectMembers) : []
    const events = this.withEvents ? this.unreported(await tx.all(selectEvents, { after: this.reportedUpTo })) : []
    if (notifiesAll) this.heardUpTo = Math.max(this.heardUpTo, revision)
    this.markHeard(this.heardUpTo)
    return { revision, head, ...alarm, toNotify: new Set(members.map(({ id }) => id)), events, hasNewEvents: true }
  }

  private unreported(events: EventRow[]): EventRow[] {
    this.reportedUpTo = Math.max(this.reportedUpTo, events.at(-1)?.seq ?? 0)
    this.isBehind ||= events.length === MAX_EVENTS
    return events.filter(({ seq }) => !this.ownEvents.delete(seq))
  }

  private onOwnCommit({ isOwn, hasWritten, revision, head, events }: Commit): void {
    if (!isOwn || !hasWritten) return
    this.markHeard(revision)
    this.head = Math.max(this.head, head)
    for (const { seq } of this.withEvents ? events : []) {
      if (seq === this.reportedUpTo + 1) this.reportedUpTo = seq
      else if (seq > this.reportedUpTo) {
        this.ownEvents.add(seq)
        // Another hub's events lie before these.
        void this.catchUp(false)
      }
    }
  }

  private markHeard(revision: number): void {
    this.heardBeyond.add(revision)
    while (this.heardBeyond.has(this.heardUpTo + 1)) this.heardUpTo++
    for (const heard of this.heardBeyond) if (heard <= this.heardUpTo) this.heardBeyond.delete(heard)
  }
}
