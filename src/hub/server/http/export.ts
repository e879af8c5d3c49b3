import type { Context } from "hono"
import { stream } from "hono/streaming"
import type { Caller } from "../../../contract/operations.js"
import { MINUTE } from "../../../core/duration.js"
import { EarshotError } from "../../../core/errors.js"
import type { Gateway } from "../../team/gateway.js"

/** An export holds a transaction open, so a client that stops reading is not waited for. */
const STALL_TIMEOUT = MINUTE

/** Streams the whole team. An export that is cut off lacks its last line, which is how the client can tell. */
export async function streamExport(c: Context, { gateway, caller }: { gateway: Gateway; caller: Caller }) {
  const { human } = await caller.call("me", {})
  if (!human) throw new EarshotError("forbidden", "only a human may export the team.", "Ask the human.")
  c.header("content-type", "application/x-ndjson")
  return stream(c, (body) =>
    gateway
      .exportTeam(async (text, stopping) => {
        const cutOff = () => body.abort()
        const stall = setTimeout(cutOff, STALL_TIMEOUT)
        stopping.addEventListener("abort", cutOff)
        if (!stopping.aborted) await body.write(text)
        stopping.removeEventListener("abort", cutOff)
        clearTimeout(stall)
        if (body.aborted || stopping.aborted) throw new EarshotError("wait_over", "the export was cut off.")
      })
      .catch(() => {}),
  )
}
