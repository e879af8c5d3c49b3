import { sessionClosed, sessionOpened } from "../../contract/events/sessions.js"
import { CoalescingWorker } from "../../core/coalescing-worker.js"
import { SECOND } from "../../core/duration.js"
import type { Commit } from "../store/store.js"
import type { TeamServices } from "../team/team-services.js"
import { collectUsage } from "./collect.js"

const READ_AFTER = 10 * SECOND

/**
 * Reads the clients' records a little after something has happened to a member, so that the counts are stored before
 * the records can vanish. A quiet team sets no timer, and neither does one with no coding client.
 */
export class UsageCollector {
  private readonly worker: CoalescingWorker
  private hasClients = false
  private cancelTimer: (() => void) | undefined
  private isStopped = false

  constructor(private readonly services: TeamServices) {
    this.worker = new CoalescingWorker(services, () => this.collect())
  }

  async start(): Promise<void> {
    this.hasClients = await this.services.read(async ({ sessions }) => sessions.all.length > 0)
    this.worker.trigger()
  }

  onCommit({ events, toNotify }: Commit): void {
    const { clock } = this.services
    if (events.some(({ type }) => type === sessionOpened.name)) this.hasClients = true
    if (!this.hasClients || this.isStopped || toNotify.size === 0) return
    if (events.some(({ type }) => type === sessionClosed.name)) this.worker.trigger()
    this.cancelTimer ??= clock.at(clock.now() + READ_AFTER, () => {
      this.cancelTimer = undefined
      this.worker.trigger()
    })
  }

  async stop(): Promise<void> {
    this.isStopped = true
    this.cancelTimer?.()
    await this.worker.stop()
  }

  private async collect(): Promise<void> {
    await collectUsage(this.services)
    this.hasClients = await this.services.read(async ({ sessions }) => sessions.all.length > 0)
  }
}
