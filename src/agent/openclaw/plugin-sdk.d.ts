// The gateway supplies these when it loads the plugin.

declare module "openclaw/plugin-sdk/channel-core" {
  export function defineChannelPluginEntry(entry: object): unknown
}

declare module "openclaw/plugin-sdk/channel-setup" {
  export function defineChannelSetupContract(contract: object): unknown
}

declare module "openclaw/plugin-sdk/state-paths" {
  export function resolveStateDir(): string
}

declare module "openclaw/plugin-sdk/error-runtime" {
  export class PlatformMessageNotDispatchedError extends Error {
    constructor(message: string, options: { cause: unknown; retryable: boolean })
  }
}

declare module "openclaw/plugin-sdk/session-store-runtime" {
  export function getSessionEntry(session: { agentId: string; sessionKey: string }): { status?: string } | undefined
}
