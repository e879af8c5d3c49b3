import { PlatformMessageNotDispatchedError } from "openclaw/plugin-sdk/error-runtime"
import type { Caller, Input } from "../../contract/operations.js"
import { errorCode, isRetryable } from "../../core/errors.js"
import { callerFor, resolveAccount } from "./accounts.js"
import { CHANNEL, type Outbound } from "./gateway-api.js"
import { toHubId } from "./turn.js"
import { describeError } from "./wording.js"

/** Members, groups and rooms share one set of names, so a prefix says nothing that the hub doesn't know. */
export function parseTarget(target: string): string {
  return target.trim().replace(/^(earshot:)?((user|group|channel|room):)?[@#]?/i, "")
}

/** For OpenClaw's `message` tool, and whatever else the gateway sends by itself. */
export async function sendText(outbound: Outbound): Promise<{ channel: string; messageId: string }> {
  const { cfg, accountId, to, text, replyToId, threadId } = outbound
  try {
    const caller = await callerFor(resolveAccount(cfg, accountId))
    const relation = replyToId ? { replyTo: toHubId(replyToId) } : await asStatusUpdate(caller, threadId)
    const { id } = await caller.call("send", { to: parseTarget(to), text, ...relation })
    return { channel: CHANNEL, messageId: id }
  } catch (cause) {
    if (isRetryable(errorCode(cause))) throw new Error(describeError(cause))
    throw new PlatformMessageNotDispatchedError(describeError(cause), { cause, retryable: false })
  }
}

/**
 * After a crash the gateway says that it is back, and finishes the turn by itself. The two texts can't be told
 * apart, so both go out as status updates. The message is still unconfirmed, and gets a new turn for its answer.
 */
async function asStatusUpdate(caller: Caller, threadId: Outbound["threadId"]): Promise<Input<"send">> {
  if (!threadId) return {}
  const id = String(threadId)
  const [me, message] = await Promise.all([caller.call("me", {}), caller.call("show", { id }).catch(() => null)])
  const state = message?.deliveries.find(({ to }) => to === me.name)?.state
  return state === "queued" || state === "delivered" ? { replyTo: id, kind: "status_update" } : {}
}
