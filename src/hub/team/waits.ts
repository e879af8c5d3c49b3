import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"

export type WaitReason =
  | { for: "mail"; reader: string }
  | { for: "offer"; reader: string }
  | { for: "event"; isListening?: boolean }
  | { for: "pointer"; isFallback: boolean }
  | { for: "answer"; request: number; from: readonly number[] }

/** One member's blocked calls at one hub. */
export interface MemberWaits {
  reasons: WaitReason[]
  listenerServedAt?: number
}

/** What a handler returns when it has nothing yet. It is run again when something may have changed. */
export const PARKED = Symbol("parked")

/** A listener that was just given events is between two calls for at most this long. */
const BETWEEN_CALLS = 3 * SECOND

/** The calls that are blocked right now. They end with their connections, so they are not stored. */
export class Waits {
  /** Both are for a team that other hubs serve too. */
  onOtherHubs: (member: number) => readonly MemberWaits[] = () => []
  onChange: (member: number) => void = () => {}
  /** Counts the times that there were new events. */
  eventRounds = 0
  private readonly byMember = new Map<number, Set<Wait>>()
  private readonly forEvents = new Set<Wait>()
  private readonly listenerServedAt = new Map<number, number>()

  constructor(private readonly clock: Clock) {}

  begin(longest: number): Wait {
    return new Wait(this, this.clock, longest)
  }

  reasonsOf(member: number): WaitReason[] {
    const here = [...(this.byMember.get(member) ?? [])].flatMap((wait) => wait.reason ?? [])
    return [...here, ...this.onOtherHubs(member).flatMap(({ reasons }) => reasons.filter((one) => one.for !== "event"))]
  }

  onThisHub(member: number): MemberWaits {
    const listeners = [...this.forEvents].filter((wait) => wait.member === member && isListener(wait.reason))
    return {
      reasons: [...(this.byMember.get(member) ?? []), ...listeners].flatMap((wait) => wait.reason ?? []),
      listenerServedAt: this.listenerServedAt.get(member),
    }
  }

  /** Whether something shows this member what comes, as it comes. */
  isListening(member: number): boolean {
    return [this.onThisHub(member), ...this.onOtherHubs(member)].some(
      ({ reasons, listenerServedAt = Number.NEGATIVE_INFINITY }) =>
        reasons.some((reason) => reason.for === "mail" || isListener(reason)) ||
        Math.abs(this.clock.now() - listenerServedAt) < BETWEEN_CALLS,
    )
  }

  noteListenerServed(member: number): void {
    this.listenerServedAt.set(member, this.clock.now())
    this.onChange(member)
  }

  /** Ends one reader's blocked calls, whose hanging up the hub may not have seen yet. */
  dismiss(member: number, reader: string): void {
    for (const wait of this.byMember.get(member) ?? [])
      if (wait.reason && "reader" in wait.reason && wait.reason.reader === reader) wait.dismiss()
  }

  /** A hint only: each call looks for itself. */
  notify(members: Iterable<number>, hasNewEvents: boolean): void {
    for (const member of members) for (const wait of this.byMember.get(member) ?? []) wait.notify()
    if (!hasNewEvents) return
    this.eventRounds++
    for (const wait of this.forEvents) wait.notify()
  }

  /** Only to those that wait for a message. Returns whether there were any. */
  hintReaders(members: Iterable<number>): boolean {
    const readers = [...members]
      .flatMap((member) => [...(this.byMember.get(member) ?? [])])
      .filter(({ reason }) => reason?.for === "mail" || reason?.for === "answer")
    for (const wait of readers) wait.notify()
    return readers.length > 0
  }

  notifyAll(): void {
    this.notify(this.byMember.keys(), true)
  }

  /** Returns how to take it off the list again. */
  list(wait: Wait, member: number, reason: WaitReason): () => void {
    if (!this.byMember.has(member)) this.byMember.set(member, new Set())
    if (reason.for === "event" && reason.isListening) this.listenerServedAt.delete(member)
    const list = reason.for === "event" ? this.forEvents : this.byMember.get(member)
    list?.add(wait)
    this.onChange(member)
    return () => {
      list?.delete(wait)
      this.onChange(member)
    }
  }
}

function isListener(reason: WaitReason | null): boolean {
  return reason?.for === "event" && Boolean(reason.isListening)
}

/** One call's permission to block. */
export class Wait {
  reason: WaitReason | null = null
  member: number | null = null
  isDismissed = false
  private unlist: (() => void) | null = null
  private isHinted = false
  private resume: (() => void) | null = null
  private readonly firstEventRound: number
  /** By both clocks, so that neither a sleep nor a clock that is set back makes the wait longer. */
  private readonly until: { now: number; elapsed: number }

  constructor(
    private readonly waits: Waits,
    private readonly clock: Clock,
    longest: number,
  ) {
    this.until = { now: clock.now() + longest, elapsed: clock.elapsed() + longest }
    this.firstEventRound = waits.eventRounds
  }

  get isOver(): boolean {
    return this.timeLeft <= 0
  }

  private get timeLeft(): number {
    return Math.min(this.until.now - this.clock.now(), Math.ceil(this.until.elapsed - this.clock.elapsed()))
  }

  /** Called inside the handler's transaction, so that no later commit can go unnoticed. */
  park(member: number, reason: WaitReason): typeof PARKED {
    // Events are read outside the writer, where a commit may have slipped in before this was listed.
    if (!this.unlist && reason.for === "event" && this.waits.eventRounds > this.firstEventRound) this.isHinted = true
    this.unlist ??= this.waits.list(this, member, reason)
    this.member = member
    this.reason = reason
    return PARKED
  }

  dismiss(): void {
    this.isDismissed = true
    this.notify()
  }

  notify(): void {
    this.isHinted = true
    this.resume?.()
  }

  /** Resolves at the next hint, or when the time is up. */
  async sleep(): Promise<void> {
    if (!this.isHinted) {
      const { clock, timeLeft } = this
      const cancel = Number.isFinite(timeLeft) ? clock.at(clock.now() + timeLeft, () => this.notify()) : null
      await new Promise<void>((resolve) => {
        this.resume = resolve
      })
      cancel?.()
    }
    this.isHinted = false
  }

  end(): void {
    this.unlist?.()
    this.unlist = null
  }
}
