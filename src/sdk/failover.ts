import { SECOND } from "../core/duration.js"
import type { Endpoint, HttpRequest, HttpResponse, Transport } from "./transport.js"

const FIRST_PROBE_AFTER = 3 * SECOND
const PROBE_EVERY = 10 * SECOND
const LONGEST_PROBE = 4 * SECOND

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

/** A frozen hub keeps its connections open, so while an answer is outstanding the hub is asked whether it is ready. */
export async function whileReady(
  transport: Transport,
  endpoint: Endpoint,
  request: HttpRequest,
): Promise<HttpResponse> {
  const giveUp = new AbortController()
  const passOn = () => giveUp.abort()
  let isOver = false
  const probe = async () => {
    const asking = transport(endpoint, { method: "GET", path: "/readyz", signal: AbortSignal.timeout(LONGEST_PROBE) })
    const { status } = await asking.catch(() => ({ status: 503 }))
    if (isOver) return
    if (status >= 500) giveUp.abort()
    else timer = setTimeout(probe, PROBE_EVERY).unref()
  }
  let timer = setTimeout(probe, FIRST_PROBE_AFTER).unref()
  request.signal?.addEventListener("abort", passOn)
  if (request.signal?.aborted) passOn()
  try {
    return await transport(endpoint, { ...request, signal: giveUp.signal })
  } catch (cause) {
    throw giveUp.signal.aborted ? new Error("it has stopped answering") : cause
  } finally {
    isOver = true
    clearTimeout(timer)
    request.signal?.removeEventListener("abort", passOn)
  }
}
