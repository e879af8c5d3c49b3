import { setTimeout as delay } from "node:timers/promises"
import { getSessionEntry } from "openclaw/plugin-sdk/session-store-runtime"
import type { Message } from "../../contract/message.js"
import { MINUTE, SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { sendersAllowedBy } from "./accounts.js"
import { type AccountContext, CHANNEL, type Payload } from "./gateway-api.js"

export interface Turn {
  message: Message
  prompt: string
  /** For what the gateway says on the way, such as that it waits for an approval. */
  onProgress(text: string): Promise<void>
}

const LONGEST_OTHER_TURN = 15 * MINUTE
/** The gateway records a turn's end before it lets go of the session, and tells a plugin nothing of the latter. */
const LETTING_GO = 5 * SECOND

/** Has the gateway's agent deal with one message, and resolves with its reply, which may be empty. */
export async function runTurn(host: AccountContext, turn: Turn): Promise<string> {
  const { id, attempt } = turn.message
  await untilSessionIsFree(host, turn.message)
  // The gateway passes over an id that it has seen, even if that turn came to nothing.
  return dispatch(host, turn, attempt === 1 ? id : `${id}.${attempt}`)
}

/** In the gateway's own queue, behind a turn that it has resumed, the end of ours would go unseen. */
async function untilSessionIsFree(host: AccountContext, message: Message): Promise<void> {
  const isBusy = () => getSessionEntry(routeOf(host, message))?.status === "running"
  if (!isBusy()) return
  host.log?.info(`${message.id} waits for another turn in its session to end`)
  for (const giveUpAt = Date.now() + LONGEST_OTHER_TURN; isBusy() && Date.now() < giveUpAt; )
    await delay(SECOND, undefined, { signal: host.abortSignal })
  await delay(LETTING_GO, undefined, { signal: host.abortSignal })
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

export function hubIdOf(gatewayId: string): string {
  return gatewayId.replace(/\.\d+$/, "")
}

/** The message as the gateway wants it, and the session that it belongs to. */
async function admit(host: AccountContext, { message, prompt }: Turn, messageId: string) {
  const { cfg, account, channelRuntime } = host
  const { inbound } = channelRuntime
  const { accountId } = account
  const { from, room } = message
  const conversation = conversationOf(message)
  const route = routeOf(host, message)
  const { agentId, sessionKey, dmScope } = route

  const allowed = sendersAllowedBy(account)
  const channelIngress = await inbound.ingress.resolveStable({
    cfg,
    channelId: CHANNEL,
    accountId,
    identity: { key: "member" },
    subject: { stableId: nameKey(from) },
    conversation,
    contextBinding: { agentId, sessionKey, messageId, inboundEventKind: "user_request" },
    dmPolicy: "allowlist",
    allowFrom: allowed,
    groupPolicy: "allowlist",
    groupAllowFrom: allowed,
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
    reply: { to, originatingTo: to, messageThreadId: message.id },
    message: { rawBody: prompt, bodyForAgent: prompt, commandBody: prompt },
    channelIngress,
    // A colleague's "/reset" is text.
    extra: { CommandInterpretationSuppressed: true },
  })
  return { cfg, channel: CHANNEL, accountId, route, ctxPayload }
}

async function dispatch(host: AccountContext, turn: Turn, messageId: string): Promise<string> {
  const { abortSignal, channelRuntime } = host
  const finals: Payload[] = []
  let fault: unknown
  // No mail is taken during a turn, so one that waits for an answer is ended, and its question is the reply.
  const asked = new AbortController()
  const { dispatched, dispatchResult } = await channelRuntime.inbound.dispatch({
    ...(await admit(host, turn, messageId)),
    delivery: {
      async deliver(payload, { kind }) {
        if (payload.isReasoning) return
        if (payload.channelData?.askUser) asked.abort(textOf([payload]))
        else if (kind === "final" && !isAside(payload)) finals.push(payload)
        else if (textOf([payload])) await turn.onProgress(textOf([payload]))
      },
      onError(cause) {
        fault = cause
      },
    },
    replyOptions: {
      abortSignal: AbortSignal.any([abortSignal, asked.signal]),
      sourceReplyDeliveryMode: "automatic",
      // The first piece of a streamed reply would count as the whole answer.
      disableBlockStreaming: true,
      onAgentRunTerminalOutcome(outcome: string) {
        if (outcome === "failed") fault ??= "the agent's turn failed."
      },
    },
  })
  abortSignal.throwIfAborted()
  if (asked.signal.aborted) return asked.signal.reason
  if (!dispatched || dispatchResult?.deferredToActiveRun) throw new Error("the gateway began no turn for it.")
  const hasOnlyErrors = finals.length > 0 && finals.every(({ isError }) => isError)
  if (fault || hasOnlyErrors) throw new Error(textOf(finals.filter(({ isError }) => isError)) || errorMessage(fault))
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
