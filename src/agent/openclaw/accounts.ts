import { join } from "node:path"
import { resolveStateDir } from "openclaw/plugin-sdk/state-paths"
import type { Caller } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { createCaller } from "../sdk/connect.js"
import { remoteHub } from "../sdk/hub-finder.js"
import { credentialsFor } from "../sdk/invitations.js"
import { type Account, type AccountSettings, CHANNEL, type Config } from "./gateway-api.js"

// An account is one member of one team. The default account is `channels.earshot` itself, and others are under `accounts`.

const DEFAULT_ACCOUNT = "default"

export function listAccountIds(cfg: Config): string[] {
  const section = cfg.channels?.earshot ?? {}
  const others = Object.keys(section.accounts ?? {})
  return [...new Set([...(isConfigured(section) || others.length === 0 ? [DEFAULT_ACCOUNT] : []), ...others])]
}

export function resolveAccount(cfg: Config, id?: string | null): Account {
  const { accounts = {}, ...root } = cfg.channels?.earshot ?? {}
  const accountId = id ?? listAccountIds(cfg)[0] ?? DEFAULT_ACCOUNT
  const own = accounts[accountId] ?? (accountId === DEFAULT_ACCOUNT ? root : {})
  return { allowFrom: root.allowFrom, ...own, accountId, enabled: root.enabled !== false && own.enabled !== false }
}

export function withAccount(cfg: Config, accountId: string, { url, token }: AccountSettings): Config {
  const section = cfg.channels?.earshot ?? {}
  const joined = ({ invitation, ...rest }: AccountSettings = {}) => ({ ...rest, enabled: true, url, token })
  const earshot =
    accountId === DEFAULT_ACCOUNT
      ? joined(section)
      : { ...section, accounts: { ...section.accounts, [accountId]: joined(section.accounts?.[accountId]) } }
  return { ...cfg, channels: { ...cfg.channels, earshot } }
}

export function isConfigured({ url, token, invitation }: AccountSettings): boolean {
  return Boolean(invitation || (url && token))
}

/** An invitation is exchanged once, for a token that is kept with the gateway's own state. */
export async function credentialsOf({
  url,
  token,
  invitation,
}: AccountSettings): Promise<{ url: string; token: string }> {
  const tokenDir = join(resolveStateDir(), CHANNEL)
  if (invitation) return credentialsFor(invitation, { cwd: tokenDir, tokenDir, url, retryFor: 5 * SECOND }, {})
  if (url && token) return { url: url.trim(), token: token.trim() }
  throw new EarshotError(
    "usage",
    "the earshot channel needs an invitation, or a url and a token.",
    "Run earshot invite NAME, and then: openclaw channels add --channel earshot --invitation STRING",
  )
}

/** Unlike the SDK's, this caller never starts a hub, reads a file for a ref, or takes a name from the environment. */
export async function callerFor(account: AccountSettings): Promise<Caller> {
  const { url, token } = await credentialsOf(account)
  return createCaller({ finder: remoteHub(url, token), via: "api" })
}
