import { signedIn, signedOut } from "../../../contract/events/page.js"
import type { pageOperations } from "../../../contract/operations/page.js"
import { randomSecret, sha256 } from "../../../core/digest.js"
import { DAY, MINUTE } from "../../../core/duration.js"
import type { Handlers, WriteCall } from "../../team/context.js"
import {
  deriveToken,
  removeExpiredTokens,
  removeToken,
  saveToken,
  seedOf,
  type TokenPurpose,
} from "../../team/tokens.js"

// Codes and cookies are tokens, so revoking a member's tokens signs its browsers out too.

export const SIGN_IN_PATH = "/page/sign-in"
export const COOKIE_LIFETIME = 30 * DAY
const CODE_LIFE = 30 * MINUTE

async function issue({ tx, speaker }: WriteCall, token: string, purpose: TokenPurpose, life: number): Promise<string> {
  await removeExpiredTokens(tx)
  await saveToken(tx, { hash: sha256(token), member: speaker.id, purpose, createdAt: tx.now, expiresAt: tx.now + life })
  return token
}

function linkWith({ hubUrl }: WriteCall, code: string): { url: string } {
  return { url: `${hubUrl}${SIGN_IN_PATH}?code=${code}` }
}

export const signInHandlers: Pick<Handlers<typeof pageOperations>, "signInLink" | "signIn" | "signOut"> = {
  signInLink: {
    run: async (call, { key }) =>
      linkWith(call, await issue(call, deriveToken(randomSecret(12), key), "sign_in", CODE_LIFE)),
    repeat: {
      keep: ({ url }) => seedOf(new URL(url).searchParams.get("code") ?? ""),
      restore: async (call, seed, { key }) => linkWith(call, deriveToken(String(seed), key)),
    },
  },

  signIn: {
    async run(call, { code }) {
      await removeToken(call.tx, sha256(code))
      call.tx.emit(signedIn, { actor: call.speaker }, {})
      return { cookie: await issue(call, randomSecret(32), "page", COOKIE_LIFETIME) }
    },
  },

  signOut: {
    async run({ tx, speaker }, { cookie }) {
      await removeToken(tx, sha256(cookie))
      tx.emit(signedOut, { actor: speaker }, {})
      return {}
    },
  },
}
