import type { TokenView } from "../../contract/token.js"
import { isoTime } from "../../core/clock.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import type { Context } from "./context.js"
import type { Teammate } from "./teammate.js"
import { recipientNames } from "./token-limits.js"
import { idOfToken, liveTokens, type Token, type TokenPurpose } from "./tokens.js"

const TYPES: Record<TokenPurpose, TokenView["type"]> = {
  api: "token",
  invitation: "invitation",
  sign_in: "browser",
  page: "browser",
}

export function viewToken({ roster }: Context, token: Token): TokenView {
  const { to, kinds } = token.limits ?? {}
  return {
    id: idOfToken(token),
    member: roster.get(token.member).name,
    type: TYPES[token.purpose],
    to: to ? recipientNames(roster, to) : null,
    kinds: kinds ? [...kinds] : null,
    createdAt: isoTime(token.createdAt),
    expiresAt: isoTime(token.expiresAt),
  }
}

export async function requireToken({ tx }: Context, member: Teammate, id: string): Promise<Token> {
  const token = (await liveTokens(tx, member)).find((one) => idOfToken(one) === id)
  if (token) return token
  // The caller may have given the secret by mistake, which must not be repeated in an error.
  const named = id.startsWith("es_") ? "that id" : `the id ${quoted(id)}`
  throw new EarshotError("not_found", `${member.name} has no token with ${named}.`, "earshot token list has the ids.")
}
