// The part of OpenClaw's plugin API that the plugin uses. OpenClaw's own types come only with the whole gateway.

export const CHANNEL = "earshot"

export interface AccountSettings {
  enabled?: boolean
  url?: string
  token?: string
  invitation?: string
  allowFrom?: string[]
}

export interface Config {
  channels?: { earshot?: AccountSettings & { accounts?: Record<string, AccountSettings> } }
}

export interface Account extends AccountSettings {
  accountId: string
}

export interface Status {
  accountId: string
  name?: string
  connected?: boolean
  lifecycle?: "ready" | "blocked"
  /** Keeps the gateway from starting the account again by itself. */
  terminalDisconnect?: boolean
  lastError?: string | null
  lastInboundAt?: number
}

export interface AccountContext {
  cfg: Config
  account: Account
  abortSignal: AbortSignal
  channelRuntime: ChannelRuntime
  log?: Record<"info" | "warn", (line: string) => void>
  getStatus(): Status
  setStatus(status: Status): void
}

export interface Payload {
  text?: string
  mediaUrl?: string
  mediaUrls?: string[]
  /** With `askUser`, the payload is a question, and the turn now waits for its answer. */
  channelData?: { askUser?: object }
  isError?: boolean
  isReasoning?: boolean
  isCommentary?: boolean
  isStatusNotice?: boolean
  isCompactionNotice?: boolean
  isFallbackNotice?: boolean
}

interface ChannelRuntime {
  routing: { resolveAgentRoute(params: object): { agentId: string; sessionKey: string; dmScope?: string } }
  inbound: {
    ingress: { resolveStable(params: object): Promise<{ ingress: { admission: string } }> }
    buildContext(params: object): object
    dispatch(params: {
      delivery: { deliver(payload: Payload, info: { kind: string }): Promise<void>; onError(cause: unknown): void }
      [other: string]: unknown
    }): Promise<{ dispatched: boolean; dispatchResult?: DispatchResult }>
  }
}

interface DispatchResult {
  /** The session was busy, so the message went into its running turn, or waits behind it. */
  deferredToActiveRun?: "steer" | "followup"
  /** The only reply was the gateway's apology for having none. */
  noVisibleReplyFallbackDelivered?: boolean
}

export interface Outbound {
  cfg: Config
  accountId?: string | null
  to: string
  text: string
  replyToId?: string | null
  threadId?: string | number | null
}

export interface ToolContext {
  config?: Config
  messageChannel?: string
  agentAccountId?: string
}

export interface Tool {
  name: string
  label: string
  description: string
  parameters: object
  execute(callId: string, args: unknown): Promise<{ content: { type: "text"; text: string }[]; details: object }>
}

export interface PluginApi {
  config: Config
  registerTool(factory: (context: ToolContext) => Tool | null, options: { name: string }): void
}
