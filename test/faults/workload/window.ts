import type { Hook, MessageUpdate } from "../history.js"
import { sleep } from "../waiting.js"
import type { ScenarioClients } from "./scenario-clients.js"
import { requireAccepted } from "./scenario-clients.js"

let windows = 0
let readers = 0

/** A coding client on another machine, whose hooks a scenario plays. A hook that a fault has hit is run again. */
export class Window {
  private readonly id = `window ${windows++}`
  /** The mail that the current turn has confirmed. */
  private confirmed: string[] = []

  constructor(
    private readonly clients: ScenarioClients,
    readonly member: string,
    private readonly stop: AbortSignal,
  ) {}

  /** Confirms the mail that the hook brings. */
  async hook(event: string, rest = {}, lost?: string[]): Promise<Hook> {
    const me = this.clients.as(this.member)
    const signal = {
      event,
      client: "claude",
      nativeId: this.id,
      windows: [{ id: this.id, isHeadless: false, isNamed: true, whyNoWake: null }],
      ...rest,
    }
    const run = () =>
      me.record<Hook>({ op: "hook", event, lost }, () =>
        me.client.call("remoteHook", { signal, reader: `hook ${readers++}` } as never),
      )
    const call = requireAccepted(await this.clients.retryThroughFaults(run))
    const { ids } = call
    const confirm = () =>
      me.record<MessageUpdate>({ op: "ack", ids }, async () => ({
        applied: (await me.client.call("ack", { ids })).ids,
      }))
    if (ids.length > 0) this.confirmed.push(...requireAccepted(await this.clients.retryThroughFaults(confirm)).applied)
    return call
  }

  /** Starts a turn once there is wake mail. Returns false if `giveUp` comes first. */
  async wake(giveUp: () => boolean): Promise<boolean> {
    this.confirmed = []
    while ((await this.hook("prompt", { isWake: true })).ids.length === 0) {
      if (giveUp() || this.stop.aborted) return false
      await sleep(250, this.stop)
    }
    return true
  }

  /** Ends the turn, whatever its stop hook says. */
  async endTurn(): Promise<void> {
    while ((await this.hook("stop")).text);
  }

  fail(error: string): Promise<Hook> {
    return this.hook("halt", { error }, this.confirmed)
  }

  die(): Promise<Hook> {
    return this.hook("end", {}, this.confirmed)
  }
}
