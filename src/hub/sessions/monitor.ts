import { sessionOpened } from "../../contract/events/sessions.js"
import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import type { Log } from "../../core/log.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { pollInterval, WindowPoller } from "../../shared/clients/window-poller.js"
import { hasWork, loadWorkloads } from "../stalls/workloads.js"
import type { Commit } from "../store/store.js"
import type { Context } from "../team/context.js"
import type { LastSeen } from "../team/last-seen.js"
import { isAlive, isOnThisMachine, type Session } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"
import { closeSession } from "./lifecycle.js"
import { longCallOf, notePoll, recordPoll } from "./polls.js"
import type { Team } from "./sync-sessions.js"

// Records what no hook says: that a process has gone, that a turn has died, that a client is retrying or asking, that
// its transcript grows, or that a tool call takes long. hub/stalls draws the conclusions.
//
// A session is polled only while it can stall: in a turn that no person began, at a dialog, or while its member has work
// or a failure. That list is read again only after a commit, so a poll that finds nothing new needs no transaction, and
// an empty list needs no timer. Whatever matters is in the rows and the clients' files, so a new hub, or a second one,
// finds the same. A window on another machine is polled there, by its WindowWatcher, and only its lease is checked here.

/** A poll that is this late shows that the machine was asleep. */
const MAX_LATENESS = 5 * SECOND
/** After the hub's own absence, remote windows get this long to renew their leases. */
const RECONNECT_WITHIN = 30 * SECOND

interface Watch {
  session: Session
  member: Teammate
  poller: WindowPoller
}

export class SessionMonitor {
  private watches: Watch[] = []
  private open: Session[] = []
  private longCall = Number.POSITIVE_INFINITY
  /** Counts the commits that may have changed what is to be watched, and how many of them `watches` reflects. */
  private changes = { made: 0, loaded: 0 }
  private awakeSince: number
  private lastError = ""
  private running: Promise<void> = Promise.resolve()
  private cancelTimer: (() => void) | undefined
  private isStopped = false

  constructor(private readonly team: Team & { clock: Clock; log: Log; lastSeen: LastSeen }) {
    this.awakeSince = team.clock.elapsed()
  }

  get isWatching(): boolean {
    return this.watches.length > 0
  }

  private get isStale(): boolean {
    return this.changes.loaded < this.changes.made
  }

  onCommit({ hasWritten, events }: Commit): void {
    if (!hasWritten) return
    // Mail costs nothing here on a team that has no coding client.
    if (this.open.length === 0 && !this.isStale && !events.some(({ type }) => type === sessionOpened.name)) return
    this.changes.made++
    this.schedule()
  }

  /** Reads what is to be watched, as when the hub starts or the settings have changed. */
  checkAll(): Promise<void> {
    this.changes.made++
    this.cancelTimer?.()
    this.cancelTimer = undefined
    return this.run(() => this.refresh())
  }

  async stop(): Promise<void> {
    this.isStopped = true
    this.cancelTimer?.()
    await this.running
  }

  private schedule(): void {
    const { clock } = this.team
    if (this.cancelTimer || this.isStopped) return
    const dueAt = clock.now() + pollInterval(this.longCall)
    this.cancelTimer = clock.at(dueAt, async () => {
      if (clock.now() > dueAt + MAX_LATENESS) this.awakeSince = clock.elapsed()
      this.cancelTimer = undefined
      await this.run(() => this.pollAll())
    })
  }

  /** Runs one piece of work at a time, and then plans the next poll if one is needed. */
  private run(work: () => Promise<void>): Promise<void> {
    this.running = this.running.then(async () => {
      if (!this.isStopped) await work().catch((err: unknown) => this.logOnce(err))
      if (this.isWatching || this.isStale) this.schedule()
    })
    return this.running
  }

  private async refresh(): Promise<void> {
    if (!this.isStale) return
    const { made } = this.changes
    await this.team.read((context) => this.load(context))
    this.changes.loaded = made
  }

  private async load(context: Context): Promise<void> {
    const { roster, sessions, settings } = context
    const open = sessions.all.filter((one) => one.remote || (isOnThisMachine(one) && this.team.root !== null))
    const isOnItsOwn = ({ state, member }: Session) =>
      state === "waiting" || (state === "working" && roster.get(member).turns.latest?.trigger !== "person")
    const workloads = open.every(isOnItsOwn) ? undefined : await loadWorkloads(context)
    this.watches = open.flatMap((session): Watch[] => {
      const member = roster.get(session.member)
      const isAtWork = isOnItsOwn(session) || member.turns.failure || (workloads && hasWork(workloads(member.id)))
      const known = this.watches.find((watch) => watch.session.id === session.id)
      return isAtWork ? [{ session, member, poller: known?.poller ?? new WindowPoller(ADAPTERS[session.client]) }] : []
    })
    this.open = open
    this.longCall = longCallOf(settings)
  }

  private async pollAll(): Promise<void> {
    await this.refresh()
    await Promise.all(this.watches.map((watch) => this.poll(watch).catch((err: unknown) => this.logOnce(err))))
  }

  private async poll({ session, member, poller }: Watch): Promise<void> {
    const { team, longCall } = this
    const now = team.clock.now()
    if (!isAlive(session, now)) return this.closeIfDead(session)
    if (session.remote) return

    const others = this.open.filter((other) => other !== session && !other.remote)
    const seenAt = Math.max(session.seenAt, team.lastSeen.of(member)?.at ?? 0)
    const poll = await poller.poll(session, { now, isInTurn: session.state !== "idle", seenAt, longCall, others })
    if (!notePoll(team.lastSeen, member, session, poll, now)) return
    await team.change(async (change) => {
      const current = change.sessions.of(member.id)
      // A hook that came during the poll knows better.
      if (current?.id === session.id && current.seenAt === session.seenAt) await recordPoll(change, current, poll, now)
    })
  }

  private async closeIfDead({ id, member, remote }: Session): Promise<void> {
    if (remote && this.team.clock.elapsed() - this.awakeSince < RECONNECT_WITHIN) return
    await this.team.change(async (change) => {
      const current = change.sessions.of(member)
      if (current?.id === id && !isAlive(current, change.tx.now)) await closeSession(change, current, "gone")
    })
  }

  private logOnce(err: unknown): void {
    if (errorMessage(err) !== this.lastError) this.team.log.error({ err }, "a session could not be monitored")
    this.lastError = errorMessage(err)
  }
}
