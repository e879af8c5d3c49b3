import type { Context } from "hono"
import { streamSSE } from "hono/streaming"
import type { Caller } from "../../../contract/operations.js"
import { toFailure } from "../../../core/errors.js"
import { KEEP_ALIVE_EVERY } from "../a2a/keep-alive.js"

/** Streams the event log, reading a page only when the client has taken the last, so nothing piles up in memory. */
export async function streamEvents(c: Context, caller: Caller): Promise<Response> {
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
        const text = page.events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join("")
        await stream.write(text || ":\n\n")
        const next = { after: page.cursor, wait: KEEP_ALIVE_EVERY, limit: 200, listening }
        page = await caller.call("audit", next, { signal: hungUp.signal })
      }
    } catch (cause) {
      await stream.writeSSE({ event: "end", data: JSON.stringify(toFailure(cause)) })
    }
  })
}
