import type { Context } from "hono"
import { streamSSE } from "hono/streaming"
import { SECOND } from "../../../core/duration.js"
import { toFailure } from "../../../core/errors.js"
import { type CallOrigin, createCaller, type Gateway } from "../../team/gateway.js"

// Proxies close a stream that stays silent.
const KEEP_OPEN_EVERY = 25 * SECOND

/** Reads the log page by page as fast as the client takes it, so one that stalls costs the hub nothing. */
export async function streamEvents(c: Context, gateway: Gateway, origin: CallOrigin): Promise<Response> {
  const caller = createCaller(gateway, origin)
  const after = (c.req.header("last-event-id") || c.req.query("after")) as number | undefined
  const listening = c.req.query("listening") as boolean | undefined
  // The first call is made before the stream opens, so that a refusal gets its proper status.
  const first = await caller.call("audit", { after, limit: 1, listening })

  return streamSSE(c, async (stream) => {
    const hungUp = new AbortController()
    stream.onAbort(() => hungUp.abort())
    let page = after === undefined ? { ...first, events: [] } : first
    try {
      // With an id from the start, a client that is cut off before any event still resumes without a gap.
      await stream.write(`id: ${after ?? first.cursor}\n\n`)
      while (!hungUp.signal.aborted) {
        await stream.write(
          page.events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join("") || ":\n\n",
        )
        page = await caller.call(
          "audit",
          { after: page.cursor, wait: KEEP_OPEN_EVERY, limit: 200, listening },
          { signal: hungUp.signal },
        )
      }
    } catch (cause) {
      await stream.writeSSE({ event: "end", data: JSON.stringify(toFailure(cause)) })
    }
  })
}
