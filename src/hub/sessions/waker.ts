import { seatAdded, sessionOpened } from "../../contract/events/sessions.js"
import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import type { Log } from "../../core/log.js"
import { oneLine } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { hasWakeMail } from "../mail/take.js"
import type { Commit } from "../store/store.js"
import type { WriteContext } from "../team/context.js"
import { listSeats } from "../team/seats.js"
import type { Session } from "../team/sessions.js"
import { clearWake } from "./lifecycle.js"
import { lookAt, syncSessions, type Team } from "./sync-sessions.js"
import { nextWake } from "./wakes.js"

// The sweep runs only for a member whose wake mail is waiting, and ever more rarely.
const FIRST_SWEEP = 2 * SECOND
const SLOWEST_SWEEP = 15 * SECOND
/** For a window that may open without announcing itself. */
const SWEEPS_WITH_NO_SESSION = 12

/** Gets idle coding clients to their mail. It keeps nothing that matters: the sessions' rows have it. */
export class Waker {
  private readonly alarms = new Map<number, () => void>()
  private readonly sweeps = new Map<number, number>()
  private readonly running = new Map<number, Promise<void>>()
  private readonly again = new Set<number>()
  /** The members that are, or have been, a client's. Mail to anyone else costs nothing here. */
  private readonly clients = new Set<number>()
  private isStopped = false

  constructor(private readonly team: Team & { clock: Clock; log: Log }) {}

  onCommit({ events, toNotify }: Commit): void {
    for (const { type, actor } of events) if (type === sessionOpened.name && actor !== null) this.clients.add(actor)
    if (events.some(({ type }) => type === seatAdded.name)) void this.checkAll().catch(() => {})
    this.consider(toNotify)
  }

  private consider(members: Iterable<number>): void {
    for (const member of members) {
      if (!this.clients.has(member)) continue
      this.sweeps.delete(member)
      void this.run(member)
    }
  }

  async checkAll(): Promise<void> {
    const members = await this.team.read(async ({ tx, sessions }) =>
      [...(await listSeats(tx)), ...sessions.all].map(({ member }) => member),
    )
    for (const member of members) this.clients.add(member)
    this.consider(this.clients)
  }

  /** Brings every session's state up to date. */
  async pollClients(): Promise<void> {
    if (this.clients.size === 0) return
    try {
      await syncSessions(this.team)
      const open = await this.team.read(async ({ sessions }) => sessions.all)
      await Promise.all(open.map(({ member }) => lookAt(this.team, member)))
    } catch (err) {
      this.team.log.error({ err }, "the clients could not be looked at")
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true
    for (const cancel of this.alarms.values()) cancel()
    await this.settled()
  }

  async settled(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running.values())
  }

  /** One at a time for each member. */
  private run(member: number): Promise<void> {
    if (this.isStopped) return Promise.resolve()
    this.again.add(member)
    const running = this.running.get(member) ?? this.runWhileNeeded(member)
    this.running.set(member, running)
    return running
  }

  private async runWhileNeeded(member: number): Promise<void> {
    const { clock, log } = this.team
    while (this.again.delete(member) && !this.isStopped) {
      const againAt = await this.step(member).catch((err: unknown) => {
        log.error({ err }, "a wake could not be sent")
        return clock.now() + SLOWEST_SWEEP
      })
      this.alarms.get(member)?.()
      this.alarms.delete(member)
      if (againAt !== undefined && !this.isStopped)
        this.alarms.set(
          member,
          clock.at(againAt, () => this.run(member)),
        )
    }
    this.running.delete(member)
  }

  /** Returns when to look again, if at all. */
  private async step(member: number): Promise<number | undefined> {
    const { team } = this
    const { session, mayAppear, isWanted } = await team.read(async (context) => {
      const open = context.sessions.of(member)
      const seats = (await listSeats(context.tx)).filter((one) => one.member === member)
      const mayAppear = Object.values(ADAPTERS).some(
        ({ name, findWindows }) => findWindows && seats.some(({ client }) => client === name),
      )
      return {
        session: open,
        mayAppear,
        isWanted: (open || mayAppear) && (await hasWakeMail(context, context.roster.get(member))),
      }
    })
    if (!isWanted) {
      if (session?.wake) await this.withSession(member, clearWake)
      return undefined
    }

    await syncSessions(team)
    const seen = await lookAt(team, member)
    if (!seen)
      return mayAppear && (this.sweeps.get(member) ?? 0) < SWEEPS_WITH_NO_SESSION ? this.nextSweep(member) : undefined
    if (seen.session.state !== "idle" || seen.look.isOffLimits) return this.nextSweep(member)

    const { pointer, againAt } = (await this.withSession(member, nextWake)) ?? {}
    if (pointer) await this.send(seen.session, pointer)
    return againAt
  }

  private async send(session: Session, pointer: string): Promise<void> {
    try {
      await ADAPTERS[session.client].wake?.(session, pointer)
    } catch (cause) {
      const fault = oneLine(errorMessage(cause), 200)
      await this.withSession(
        session.member,
        async ({ tx, sessions }, current) =>
          current.wake && sessions.update(tx, current, { wake: { ...current.wake, fault } }),
      )
    }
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

  private nextSweep(member: number): number {
    const count = this.sweeps.get(member) ?? 0
    this.sweeps.set(member, count + 1)
    return this.team.clock.now() + Math.min(FIRST_SWEEP * 1.5 ** count, SLOWEST_SWEEP)
  }
}
