import type { MessageSent } from "../../../contract/events/mail.js"
import { messageDelivered, messageRead, messageSent } from "../../../contract/events/mail.js"
import { CoalescingWorker } from "../../../core/coalescing-worker.js"
import type { Commit } from "../../store/store.js"
import type { EventRow } from "../../store/tables.js"
import { notifiesWorkers, type TeamServices } from "../../team/team-services.js"
import { claimCalls, releaseCall, settleCall, type WebhookCall } from "./outbox.js"

/** Takes what needs the human to the team's webhooks. For a team that has none, a commit costs it a few comparisons. */
export class WebhookSender {
  private readonly lookout: CoalescingWorker
  private readonly underWay = new Set<Promise<void>>()
  private readonly stopping = new AbortController()
  /** Null while there is no webhook. */
  private humans: ReadonlySet<string> | null = null

  constructor(private readonly inside: TeamServices) {
    this.lookout = new CoalescingWorker(inside, () => this.start())
  }

  /** Sends what is due. */
  async start(): Promise<void> {
    const { inside } = this
    const hasWebhooks = await inside.read(async ({ settings }) => Object.keys(settings.webhooks).length > 0)
    if (!hasWebhooks && !this.humans) return
    const calls = await inside.change((change) => {
      this.humans = hasWebhooks ? new Set(change.roster.humans.map(({ name }) => name)) : null
      return claimCalls(change)
    })
    for (const call of calls) {
      const done = this.deliver(call)
        .catch((err: unknown) => inside.log.error({ err }, "the call of a webhook could not be recorded"))
        .finally(() => {
          this.underWay.delete(done)
          this.lookout.trigger()
        })
      this.underWay.add(done)
    }
  }

  onCommit(commit: Commit): void {
    if (notifiesWorkers(commit) || (this.humans && commit.events.some((event) => this.mayMatter(event))))
      this.lookout.trigger()
  }

  async stop(): Promise<void> {
    this.stopping.abort()
    await this.lookout.stop()
    await Promise.all(this.underWay)
  }

  /** Mail between agents is nearly all that happens, and changes nothing on the list. */
  private mayMatter({ type, data }: EventRow): boolean {
    if (type === messageSent.name)
      return (JSON.parse(data) as MessageSent).deliveries.some(({ to }) => this.humans?.has(to))
    return type !== messageDelivered.name && type !== messageRead.name
  }

  private async deliver(call: WebhookCall): Promise<void> {
    const { signal } = this.stopping
    const fault = await (await import("./post.js")).postToWebhook(call, this.inside.clock.now(), signal)
    await this.inside.change((change) =>
      fault && signal.aborted ? releaseCall(change, call) : settleCall(change, call, fault),
    )
  }
}
