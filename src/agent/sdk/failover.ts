import type { Endpoint } from "../../contract/transport.js"

/** An address may name several hubs, with commas. Calls stay with one until it fails, and then go to the next. */
export class Failover {
  private turn = 0

  /** `leave` moves on from that hub, unless another call has done so already. */
  pick(endpoint: Endpoint): { endpoint: Endpoint; others: number; leave(): void } {
    const urls = endpoint.url.split(",")
    const { turn } = this
    return {
      endpoint: urls.length > 1 ? { ...endpoint, url: urls[turn % urls.length] ?? "" } : endpoint,
      others: urls.length - 1,
      leave: () => {
        this.turn = Math.max(this.turn, turn + 1)
      },
    }
  }
}
