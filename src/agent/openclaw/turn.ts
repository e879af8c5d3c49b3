import { setTimeout as delay } from "node:timers/promises"
import { getSessionEntry } from "openclaw/plugin-sdk/session-store-runtime"
import type { Message } from "../../contract/message.js"
import type { Turn } from "../../contract/operations/turns.js"
import type { Caller } from "../../contract/operations.js"
import { MINUTE, SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { shortId } from "../../core/ids.js"
import { nameKey } from "../../core/names.js"
import { type AccountContext, CHANNEL, type Payload } from "./gateway-api.js"
import { promptFor } from "./wording.js"

const MAX_SESSION_WAIT = 15 * MINUTE
/** The gateway records a turn's end before it releases the session, and tells a plugin nothing of the release. */
const SESSION_RELEASE_DELAY = 5 * SECOND
/** Only these words tell the error for a model that said nothing from a real one, which the hub takes for an outage. */
const SILENT_MODEL = /couldn't generate a response/

/** Has the gateway's agent read the turn's mail, and resolves with its answer, which may be empty. */
export async function runAgent(context: AccountContext, caller: Caller, turn: Turn): Promise<string> {
  // The turn runs in the session of whoever gets the answer, where the agent remembers what it was asked.
  const message = turn.replyTo ?? (turn.mail.find(({ id }) => id === turn.mainId) as Message)
  await untilSessionIsFree(context, message)
  return dispatch(context, await admit(context, turn, message), async (text) => {
    // Losing a progress note does no harm.
    if (turn.replyTo) await caller.call("send", { replyTo: message.id, kind: "status_update", text }).catch(() => {})
  })
}

/** Behind a turn that the gateway has resumed by itself, ours would be queued, and its end would go unseen. */
async function untilSessionIsFree(context: AccountContext, message: Message): Promise<void> {
  const isBusy = () => getSessionEntry(routeOf(context, message))?.status === "running"
  if (!isBusy()) return
  context.log?.info(`${message.id} waits for another turn in its session to end`)
  for (const giveUpAt = Date.now() + MAX_SESSION_WAIT; isBusy() && Date.now() < giveUpAt; )
    await delay(SECOND, undefined, { signal: context.abortSignal })
  await delay(SESSION_RELEASE_DELAY, undefined, { signal: context.abortSignal })
}

function conversationOf({ from, room }: Message) {
  return room ? { kind: "group", id: room } : { kind: "direct", id: from }
}

function routeOf({ cfg, account: { accountId }, channelRuntime }: AccountContext, message: Message) {
  const where = { cfg, channel: CHANNEL, accountId, peer: conversationOf(message) }
  // With no scope, a colleague's message would land in the owner's own session.
  const route = channelRuntime.routing.resolveAgentRoute({ ...where, dmScope: "per-account-channel-peer" })
  return { agentId: route.agentId, sessionKey: route.sessionKey, dmScope: route.dmScope }
}

/** The gateway skips an id that it has seen, even if that turn came to nothing, so each turn adds its own suffix. */
function toGatewayId(id: string): string {
  return `${id}.${shortId(6)}`
}

export function toHubId(gatewayId: string): string {
  return gatewayId.replace(/\.\w+$/, "")
}

/** Builds the inbound message that the gateway wants, in the session of `message`. */
async function admit(context: AccountContext, turn: Turn, message: Message) {
  const { cfg, account, channelRuntime } = context
  const { inbound } = channelRuntime
  const { accountId } = account
  const { from, room } = message
  const conversation = conversationOf(message)
  const route = routeOf(context, message)
  const { agentId, sessionKey, dmScope } = route

  const [messageId, prompt] = [toGatewayId(message.id), promptFor(turn)]

  const channelIngress = await inbound.ingress.resolveStable({
    cfg,
    channelId: CHANNEL,
    accountId,
    identity: { key: "member" },
    subject: { stableId: nameKey(from) },
    conversation,
    contextBinding: { agentId, sessionKey, messageId, inboundEventKind: "user_request" },
    // The hub has applied the account's own `allowFrom`.
    dmPolicy: "allowlist",
    allowFrom: ["*"],
    groupPolicy: "allowlist",
    groupAllowFrom: ["*"],
  })
  if (channelIngress.ingress.admission !== "dispatch") throw new Error(`the gateway takes no mail from ${from}.`)

  const to = `${CHANNEL}:${room ? `group:${room}` : from}`
  const ctxPayload = inbound.buildContext({
    channel: CHANNEL,
    accountId,
    messageId,
    timestamp: Date.parse(message.sentAt),
    from: to,
    sender: { id: from, name: from },
    conversation: { ...conversation, label: conversation.id },
    route: { agentId, accountId, dmScope, routeSessionKey: sessionKey },
    // The gateway keeps the thread with the turn, and names it in what it sends for that turn after a crash.
    reply: { to, originatingTo: to, messageThreadId: turn.mainId },
    message: { rawBody: prompt, bodyForAgent: prompt, commandBody: prompt },
    channelIngress,
    // A colleague's "/reset" is text.
    extra: { CommandInterpretationSuppressed: true },
  })
  return { cfg, channel: CHANNEL, accountId, route, ctxPayload }
}

/** `onProgress` gets what the gateway says on the way, such as that it waits for an approval. */
async function dispatch(
  context: AccountContext,
  inbound: object,
  onProgress: (text: string) => Promise<void>,
): Promise<string> {
  const { abortSignal, channelRuntime } = context
  const finals: Payload[] = []
  let error: unknown
  // No mail arrives during a turn, so a turn that waits for an answer is aborted, and its question is the reply.
  const asked = new AbortController()
  const { dispatched, dispatchResult } = await channelRuntime.inbound.dispatch({
    ...inbound,
    delivery: {
      async deliver(payload, { kind }) {
        if (payload.isReasoning) return
        if (payload.channelData?.askUser) asked.abort(textOf([payload]))
        else if (kind === "final" && !isAside(payload)) finals.push(payload)
        else if (textOf([payload])) await onProgress(textOf([payload]))
      },
      onError(cause) {
        error = cause
      },
    },
    replyOptions: {
      abortSignal: AbortSignal.any([abortSignal, asked.signal]),
      sourceReplyDeliveryMode: "automatic",
      // The first piece of a streamed reply would count as the whole answer.
      disableBlockStreaming: true,
      onAgentRunTerminalOutcome(outcome: string) {
        if (outcome === "failed") error ??= "the agent's turn failed."
      },
    },
  })
  abortSignal.throwIfAborted()
  if (asked.signal.aborted) return asked.signal.reason
  if (!dispatched || dispatchResult?.deferredToActiveRun) throw new Error("the gateway began no turn for it.")
  if (finals.length > 0 && finals.every(({ isError, text = "" }) => isError && SILENT_MODEL.test(text))) return ""
  const hasOnlyErrors = finals.length > 0 && finals.every(({ isError }) => isError)
  if (error || hasOnlyErrors) throw new Error(textOf(finals.filter(({ isError }) => isError)) || errorMessage(error))
  return dispatchResult?.noVisibleReplyFallbackDelivered ? "" : textOf(finals)
}

function isAside({ isCommentary, isStatusNotice, isCompactionNotice, isFallbackNotice }: Payload): boolean {
  return Boolean(isCommentary || isStatusNotice || isCompactionNotice || isFallbackNotice)
}

/** Media is named by its address or path. */
function textOf(payloads: readonly Payload[]): string {
  return payloads
    .flatMap(({ text, mediaUrl, mediaUrls = [] }) => [text, ...new Set([mediaUrl, ...mediaUrls])])
    .filter((part) => part?.trim())
    .join("\n\n")
}
