import type { Endpoint } from "../../contract/transport.js"

/** An address may name several hubs, with commas. Calls stay with one until it fails, and then go to the next. */
export class Failover {
  private index = 0

  /** `leave` moves on to the next hub, unless another call has done so already. */
  pick(endpoint: Endpoint): { endpoint: Endpoint; others: number; leave(): void } {
    const urls = endpoint.url.split(",")
    const { index } = this
    return {
      endpoint: urls.length > 1 ? { ...endpoint, url: urls[index % urls.length] ?? "" } : endpoint,
      others: urls.length - 1,
      leave: () => {
        this.index = Math.max(this.index, index + 1)
      },
    }
  }
}
