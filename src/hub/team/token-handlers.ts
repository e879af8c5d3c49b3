import { tokenCreated } from "../../contract/events/team.js"
import type { teamOperations } from "../../contract/operations/team.js"
import { isoTime } from "../../core/clock.js"
import { randomSecret, sha256 } from "../../core/digest.js"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import type { Context, Handlers, WriteCall } from "./context.js"
import { invitationHandlers } from "./invitations.js"
import type { Teammate } from "./teammate.js"
import { parseLimits } from "./token-limits.js"
import { requireToken, viewToken } from "./token-view.js"
import { deriveToken, idOfToken, liveTokens, revokeTokens, saveToken, seedOf, type Token } from "./tokens.js"

const repeatGivesSameToken = {
  keep: (issued: { token: string }) => ({ ...issued, token: seedOf(issued.token) }),
  async restore(_: WriteCall, kept: unknown, { key }: { key?: string }) {
    const issued = kept as Awaited<ReturnType<typeof issue>>
    return { ...issued, token: deriveToken(issued.token, key) }
  },
}

export const tokenHandlers = {
  ...invitationHandlers,

  createToken: {
    async run(call, { name, expires, key, ...limits }) {
      const member = call.roster.requireActive(name)
      return issue(call, member, { limits: parseLimits(call.roster, member, limits), lifetime: expires, key })
    },
    repeat: repeatGivesSameToken,
  },

  tokens: {
    async run(call, { name }) {
      const tokens = await liveTokens(call.tx, name === undefined ? undefined : call.roster.require(name))
      return { tokens: tokens.map((token) => viewToken(call, token)) }
    },
  },

  rotateToken: {
    async run(call, { name, id, grace, key }) {
      const { tx, roster } = call
      const member = roster.requireActive(name)
      const old = id === undefined ? await onlyTokenOf(call, member) : await requireToken(call, member, id)
      if (old.purpose !== "api")
        throw new EarshotError("conflict", `${quoted(id ?? "")} is an invitation or a browser's sign-in, not a token.`)

      if (grace === undefined) await revokeTokens(call, member, old)
      else await saveToken(tx, { ...old, expiresAt: Math.min(old.expiresAt ?? Infinity, tx.now + grace) })
      const lifetime = old.expiresAt === null ? undefined : old.expiresAt - old.createdAt
      return issue(call, member, { limits: old.limits, lifetime, key })
    },
    repeat: repeatGivesSameToken,
  },

  revokeToken: {
    async run(call, { name, id }) {
      const member = call.roster.require(name)
      const only = id === undefined ? undefined : await requireToken(call, member, id)
      return { revoked: await revokeTokens(call, member, only) }
    },
  },

  leave: {
    async run(call) {
      if (!call.token) throw new EarshotError("conflict", "this call came with no token, so there is none to give up.")
      return { revoked: await revokeTokens(call, call.speaker, call.token) }
    },
  },
} satisfies Partial<Handlers<typeof teamOperations>>

async function issue(
  { tx, speaker, hubUrl }: WriteCall,
  member: Teammate,
  { limits, lifetime, key }: Pick<Token, "limits"> & { lifetime?: number; key?: string },
) {
  const token = deriveToken(randomSecret(12), key)
  const [hash, expiresAt] = [sha256(token), lifetime === undefined ? null : tx.now + lifetime]
  await saveToken(tx, { hash, member: member.id, purpose: "api", createdAt: tx.now, expiresAt, limits })
  tx.emit(tokenCreated, { actor: speaker }, { member: member.name, memberId: member.id })
  return { token, url: hubUrl, id: idOfToken({ hash }), expiresAt: isoTime(expiresAt) }
}

async function onlyTokenOf({ tx }: Context, member: Teammate): Promise<Token> {
  const tokens = (await liveTokens(tx, member)).filter(({ purpose }) => purpose === "api")
  const [only] = tokens
  if (!only)
    throw new EarshotError(
      "not_found",
      `${member.name} has no token.`,
      `earshot token create ${member.name} makes one.`,
    )
  if (tokens.length === 1) return only
  const ids = listed(tokens.map(idOfToken))
  throw new EarshotError("conflict", `${member.name} has several tokens: ${ids}.`, "Choose one with --id.")
}
