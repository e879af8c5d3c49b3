import type { ClientName } from "../../contract/client-names.js"
import { seatAdded, sessionOpened } from "../../contract/events/sessions.js"
import type { Clock } from "../../core/clock.js"
import type { Log } from "../../core/log.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { MAX_POLL_DELAY, pollDelay, sendWake } from "../../shared/clients/waking.js"
import { hasWakeMail } from "../mail/take.js"
import type { Commit } from "../store/store.js"
import type { WriteContext } from "../team/context.js"
import { listSeats } from "../team/seats.js"
import type { Session } from "../team/sessions.js"
import { clearWake } from "./lifecycle.js"
import { syncSession, syncSessions, type Team } from "./sync-sessions.js"
import { nextWake } from "./wakes.js"

/** How long to keep searching for a window that may open without announcing itself. */
const MAX_POLLS_WITHOUT_SESSION = 12

interface Watch {
  polls: number
  /** Something changed since the last check began. */
  isDirty: boolean
  running?: Promise<void>
  cancelTimer?(): void
}

/** Wakes idle sessions that have mail, as waking.ts explains. All that must outlive the hub is in the sessions' rows. */
export class Waker {
  /** Only the members that have had a client, so that mail to anyone else costs nothing here. */
  private readonly watches = new Map<number, Watch>()
  private isStopped = false

  constructor(private readonly team: Team & { clock: Clock; log: Log }) {}

  onCommit({ events, toNotify }: Commit): void {
    for (const { type, actor } of events) if (type === sessionOpened.name && actor !== null) this.watch(actor)
    if (events.some(({ type }) => type === seatAdded.name)) void this.checkAll().catch(() => {})
    this.check(toNotify)
  }

  async checkAll(): Promise<void> {
    const holders = await this.team.read(async ({ tx, sessions }) => [...(await listSeats(tx)), ...sessions.all])
    for (const { member } of holders) this.watch(member)
    this.check(this.watches.keys())
  }

  /** Brings every session's state up to date. */
  async pollClients(): Promise<void> {
    if (this.watches.size === 0) return
    try {
      await syncSessions(this.team)
      const open = await this.team.read(async ({ sessions }) => sessions.all)
      await Promise.all(open.map(({ member }) => syncSession(this.team, member)))
    } catch (err) {
      this.team.log.error({ err }, "the clients could not be looked at")
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true
    for (const watch of this.watches.values()) watch.cancelTimer?.()
    await this.settled()
  }

  /** Resolves once no check is running. */
  async settled(): Promise<void> {
    const running = [...this.watches.values()].flatMap((watch) => watch.running ?? [])
    if (running.length > 0) await Promise.all(running).then(() => this.settled())
  }

  private watch(member: number): void {
    if (!this.watches.has(member)) this.watches.set(member, { polls: 0, isDirty: false })
  }

  private check(members: Iterable<number>): void {
    for (const member of members) {
      const watch = this.watches.get(member)
      if (watch) void this.run(member, Object.assign(watch, { polls: 0 }))
    }
  }

  /** A member's checks run one at a time. Calls during a check cause one more. */
  private async run(member: number, watch: Watch): Promise<void> {
    if (this.isStopped) return
    watch.isDirty = true
    watch.running ??= this.runWhileDirty(member, watch)
    await watch.running
  }

  private async runWhileDirty(member: number, watch: Watch): Promise<void> {
    const { clock, log } = this.team
    while (watch.isDirty && !this.isStopped) {
      watch.isDirty = false
      const againAt = await this.wakeIfDue(member, watch).catch((err: unknown) => {
        log.error({ err }, "a wake could not be sent")
        return clock.now() + MAX_POLL_DELAY
      })
      watch.cancelTimer?.()
      watch.cancelTimer = againAt && !this.isStopped ? clock.at(againAt, () => this.run(member, watch)) : undefined
    }
    watch.running = undefined
  }

  /** Returns when to check again, if at all. */
  private async wakeIfDue(member: number, watch: Watch): Promise<number | undefined> {
    const { team } = this
    const { open, mayAppear, hasMail } = await team.read(async (context) => {
      const open = context.sessions.of(member)
      const seats = (await listSeats(context.tx)).filter((seat) => seat.member === member)
      const mayAppear = seats.some(({ client }) => ADAPTERS[client as ClientName]?.findWindows)
      const hasMail = (open || mayAppear) && (await hasWakeMail(context, context.roster.get(member)))
      return { open, mayAppear, hasMail }
    })
    if (!hasMail) {
      if (open?.wake) await this.withSession(member, clearWake)
      return undefined
    }

    await syncSessions(team)
    const session = await syncSession(team, member)
    if (!session && (!mayAppear || watch.polls >= MAX_POLLS_WITHOUT_SESSION)) return undefined
    if (!session || session === "not now" || session.state !== "idle")
      return team.clock.now() + pollDelay(watch.polls++)

    const { text, againAt } = (await this.withSession(member, nextWake)) ?? {}
    const fault = text && (await sendWake(ADAPTERS[session.client], session, text))
    if (fault)
      await this.withSession(member, async ({ tx, sessions }, current) => {
        if (current.wake) await sessions.update(tx, current, { wake: { ...current.wake, fault } })
      })
    return againAt
  }

  private withSession<Result>(
    member: number,
    work: (change: WriteContext, session: Session) => Promise<Result>,
  ): Promise<Result | undefined> {
    return this.team.change(async (change) => {
      const session = change.sessions.of(member)
      return session && work(change, session)
    })
  }
}
