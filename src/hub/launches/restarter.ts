import { memberRestarted } from "../../contract/events/launches.js"
import { sessionClosed, sessionOpened } from "../../contract/events/sessions.js"
import { stallBegan } from "../../contract/events/stalls.js"
import { CoalescingWorker } from "../../core/coalescing-worker.js"
import { SECOND } from "../../core/duration.js"
import { syncSessions } from "../sessions/sync-sessions.js"
import type { Commit } from "../store/store.js"
import { notifiesWorkers, type TeamServices } from "../team/team-services.js"
import { isLaunchedHere, isLeftEnded } from "./records.js"
import { reviewLaunch } from "./review.js"

const LOOK_AFTER = SECOND

const URGENT_EVENTS = [sessionOpened, sessionClosed, stallBegan, memberRestarted].map(({ name }) => name)

/** Watches the programs that earshot has started. With none, or with nothing for them to do, it sets no timer. */
export class Restarter {
  private readonly worker: CoalescingWorker
  private hasLaunches = false
  private cancelTimer: (() => void) | undefined
  /** A restart takes seconds, and one member's must not hold up another's. */
  private readonly reviews = new Map<number, Promise<void>>()
  private isStopped = false

  constructor(private readonly services: TeamServices) {
    this.worker = new CoalescingWorker(services, () => this.reviewAll())
  }

  async start(): Promise<void> {
    if (await this.services.read(async ({ roster }) => roster.all.some(isLaunchedHere))) this.worker.trigger()
  }

  onCommit(commit: Commit): void {
    if (notifiesWorkers(commit) || commit.events.some(({ type }) => URGENT_EVENTS.includes(type))) this.worker.trigger()
    else if (this.hasLaunches && commit.hasNewEvents) this.lookSoon()
  }

  async stop(): Promise<void> {
    this.isStopped = true
    this.cancelTimer?.()
    await this.worker.stop()
    await Promise.all(this.reviews.values())
  }

  private lookSoon(): void {
    const { clock } = this.services
    if (this.isStopped) return
    this.cancelTimer ??= clock.at(clock.now() + LOOK_AFTER, () => {
      this.cancelTimer = undefined
      this.worker.trigger()
    })
  }

  private async reviewAll(): Promise<void> {
    const { services, reviews } = this
    const launched = (await services.read(async ({ roster }) => roster.all)).filter(isLaunchedHere)
    const members = launched.filter(({ turns }) => !isLeftEnded(turns.launch))
    this.hasLaunches = members.length > 0
    // Some clients don't announce their window before its first prompt.
    if (members.some(({ turns }) => (turns.exit?.expectedBy ?? 0) > services.clock.now())) await syncSessions(services)
    for (const { id } of members) {
      if (reviews.has(id)) this.lookSoon()
      else reviews.set(id, this.review(id))
    }
  }

  private async review(id: number): Promise<void> {
    const looksAgain = await reviewLaunch(this.services, id).catch((err: unknown) => {
      this.services.log.error({ err }, "a program could not be looked at")
      return true
    })
    this.reviews.delete(id)
    if (looksAgain) this.lookSoon()
  }
}
