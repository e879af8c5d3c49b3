import { type MessageSent, messageDelivered, messageRead, messageSent } from "../../../contract/events/mail.js"
import { CoalescingWorker } from "../../../core/coalescing-worker.js"
import type { Commit } from "../../store/store.js"
import type { EventRow } from "../../store/tables.js"
import { notifiesWorkers, type TeamServices } from "../../team/team-services.js"
import { claimCalls, releaseCall, settleCall, type WebhookCall } from "./outbox.js"

/** Makes the calls of the team's webhooks. If the team has none, a commit costs only a few comparisons. */
export class WebhookSender {
  private readonly worker: CoalescingWorker
  private readonly inFlight = new Set<Promise<void>>()
  private readonly stopping = new AbortController()
  /** The names of the team's humans. Null while there is no webhook. */
  private humans: ReadonlySet<string> | null = null

  /** `pageUrl` gives where links lead just now. It settles once the hub listens, which is after its teams have started. */
  constructor(
    private readonly services: TeamServices,
    private readonly pageUrl: () => Promise<string | undefined>,
  ) {
    this.worker = new CoalescingWorker(services, () => this.start())
  }

  /** Starts the calls that are due. */
  async start(): Promise<void> {
    const { services } = this
    const hasWebhooks = await services.read(async ({ settings }) => Object.keys(settings.webhooks).length > 0)
    if (!hasWebhooks && !this.humans) return
    const calls = await services.change((context) => {
      this.humans = hasWebhooks ? new Set(context.roster.humans.map(({ name }) => name)) : null
      return claimCalls(context)
    })
    for (const call of calls) {
      const done = this.deliver(call)
        .catch((err: unknown) => services.log.error({ err }, "the call of a webhook could not be recorded"))
        .finally(() => {
          this.inFlight.delete(done)
          this.worker.trigger()
        })
      this.inFlight.add(done)
    }
  }

  onCommit(commit: Commit): void {
    if (notifiesWorkers(commit) || (this.humans && commit.events.some((event) => this.mayCauseCall(event))))
      this.worker.trigger()
  }

  async stop(): Promise<void> {
    this.stopping.abort()
    await this.worker.stop()
    await Promise.all(this.inFlight)
  }

  /** Most events are mail between agents, which no webhook hears of. */
  private mayCauseCall({ type, data }: EventRow): boolean {
    if (type === messageSent.name)
      return (JSON.parse(data) as MessageSent).deliveries.some(({ to }) => this.humans?.has(to))
    return type !== messageDelivered.name && type !== messageRead.name
  }

  private async deliver(call: WebhookCall): Promise<void> {
    const { signal } = this.stopping
    const [{ postToWebhook }, pageUrl] = await Promise.all([import("./post.js"), this.pageUrl()])
    const error = await postToWebhook(call, pageUrl, this.services.clock.now(), signal)
    await this.services.change((context) =>
      error && signal.aborted ? releaseCall(context, call) : settleCall(context, call, error),
    )
  }
}
