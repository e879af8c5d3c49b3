import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import type { Transaction } from "../store/transaction.js"

// Blocking calls. A handler that has nothing yet parks its call, which then sleeps outside any transaction. A commit
// names the members whose calls should look again, and each such call runs its handler anew. The tables are the truth,
// so a lost notification costs time and never a message.
//
// A reader needn't wait for that second transaction: just before the commit that stores its mail, `serveReaders` runs
// its handler, so the mail is stored and leased in one flush.

export type WaitReason =
  | { for: "mail"; reader: string }
  | { for: "offer"; reader: string }
  | { for: "event"; isListening?: boolean }
  | { for: "pointer"; isFallback: boolean }
  | { for: "dialog" }
  | { for: "answer"; request: number; from: readonly number[] }
  | { for: "tasks"; tasks: readonly number[] }

/** One member's blocked calls at one hub. */
export interface MemberWaits {
  reasons: WaitReason[]
  listenerServedAt?: number
}

/** What a handler returns when it has nothing yet. */
export const PARKED = Symbol("parked")

/** A listener that was just given events is between two calls for at most this long. */
const BETWEEN_CALLS = 3 * SECOND

/** The calls that are blocked right now. They end with their connections, so they are not stored. */
export class Waits {
  /** `SharedPresence` sets these two, if other hubs serve the team too. */
  onOtherHubs: (member: number) => readonly MemberWaits[] = () => []
  onChange: (member: number) => void = () => {}
  /** Counts the commits that had new events. */
  eventCommits = 0
  private readonly byMember = new Map<number, Set<Wait>>()
  private readonly forEvents = new Set<Wait>()
  private readonly listenerServedAt = new Map<number, number>()

  constructor(private readonly clock: Clock) {}

  begin(timeout: number): Wait {
    return new Wait(this, this.clock, timeout)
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

  /** Whether a reader or a listener would show this member a message as soon as it comes. */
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

  /** Ends one reader's blocked calls. The hub may not have noticed yet that the reader has hung up. */
  dismiss(member: number, reader: string): void {
    for (const wait of this.byMember.get(member) ?? [])
      if (wait.reason && "reader" in wait.reason && wait.reason.reader === reader) wait.dismiss()
  }

  /** Tells these members' calls to look again. It carries no data, so a needless notification is harmless. */
  notify(members: Iterable<number>, hasNewEvents: boolean): void {
    for (const member of members) for (const wait of this.byMember.get(member) ?? []) wait.notify()
    if (!hasNewEvents) return
    this.eventCommits++
    for (const wait of this.forEvents) wait.notify()
  }

  /** Lets the sleeping readers of the members that `tx` will notify take their mail in `tx` itself. */
  async serveReaders(tx: Transaction): Promise<void> {
    for (const member of tx.toNotify)
      for (const wait of this.byMember.get(member) ?? [])
        if (wait.reason?.for === "mail" || wait.reason?.for === "answer") await wait.retryIn?.(tx)
  }

  notifyAll(): void {
    this.notify(this.byMember.keys(), true)
  }

  /** Returns a function that unregisters the call. */
  register(wait: Wait, member: number, reason: WaitReason): () => void {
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

/** One call's state while it may block. */
export class Wait {
  reason: WaitReason | null = null
  member: number | null = null
  isDismissed = false
  hasSlept = false
  /** Runs the call again inside another call's transaction. Set only while the call sleeps. */
  retryIn: ((tx: Transaction) => Promise<void>) | null = null
  private unregister: (() => void) | null = null
  private isNotified = false
  private resume: (() => void) | null = null
  private readonly eventCommitsAtStart: number
  /** By both clocks, so that neither the machine's sleep nor a clock that is set back makes the wait longer. */
  private readonly until: { now: number; elapsed: number }

  constructor(
    private readonly waits: Waits,
    private readonly clock: Clock,
    timeout: number,
  ) {
    this.until = { now: clock.now() + timeout, elapsed: clock.elapsed() + timeout }
    this.eventCommitsAtStart = waits.eventCommits
  }

  get isOver(): boolean {
    return this.timeLeft <= 0
  }

  private get timeLeft(): number {
    return Math.min(this.until.now - this.clock.now(), Math.ceil(this.until.elapsed - this.clock.elapsed()))
  }

  /** Called inside the handler's transaction, so that no later commit can go unnoticed. */
  park(member: number, reason: WaitReason): typeof PARKED {
    // Events are read outside the writer, where a commit may have slipped in before this call was registered.
    if (!this.unregister && reason.for === "event" && this.waits.eventCommits > this.eventCommitsAtStart)
      this.isNotified = true
    this.unregister ??= this.waits.register(this, member, reason)
    this.member = member
    this.reason = reason
    return PARKED
  }

  dismiss(): void {
    this.isDismissed = true
    this.notify()
  }

  notify(): void {
    this.isNotified = true
    this.retryIn = null
    this.resume?.()
  }

  /** Resolves at the next notification, or when the time is up. */
  async sleep(retryIn: Wait["retryIn"] = null): Promise<void> {
    this.hasSlept = true
    if (!this.isNotified) {
      this.retryIn = retryIn
      const { clock, timeLeft } = this
      const cancel = Number.isFinite(timeLeft) ? clock.at(clock.now() + timeLeft, () => this.notify()) : null
      await new Promise<void>((resolve) => {
        this.resume = resolve
      })
      cancel?.()
    }
    this.isNotified = false
  }

  end(): void {
    this.unregister?.()
    this.unregister = null
  }
}
