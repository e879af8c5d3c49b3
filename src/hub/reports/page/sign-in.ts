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
import { phoneHandlers } from "./phone.js"

// A sign-in link holds a one-time code, which the browser exchanges for a cookie. Both are stored as tokens, so
// revoking a member's tokens signs its browsers out too.

export const SIGN_IN_PATH = "/page/sign-in"
export const COOKIE_LIFETIME = 30 * DAY
export const CODE_LIFETIME = 30 * MINUTE

async function issueToken({ tx, speaker }: WriteCall, token: string, purpose: TokenPurpose, lifetime: number) {
  await removeExpiredTokens(tx)
  await saveToken(tx, {
    hash: sha256(token),
    member: speaker.id,
    purpose,
    createdAt: tx.now,
    expiresAt: tx.now + lifetime,
  })
  return token
}

function signInUrl({ hubUrl }: WriteCall, code: string): { url: string } {
  return { url: `${hubUrl}${SIGN_IN_PATH}?code=${code}` }
}

export const signInHandlers = {
  ...phoneHandlers,

  signInLink: {
    run: async (call, { key }) =>
      signInUrl(call, await issueToken(call, deriveToken(randomSecret(12), key), "sign_in", CODE_LIFETIME)),
    // Only a seed is kept for a repeat. The code can't be derived from it without the caller's key.
    repeat: {
      keep: ({ url }) => seedOf(new URL(url).searchParams.get("code") ?? ""),
      restore: async (call, seed, { key }) => signInUrl(call, deriveToken(String(seed), key)),
    },
  },

  signIn: {
    async run(call, { code }) {
      await removeToken(call.tx, sha256(code))
      call.tx.emit(signedIn, { actor: call.speaker }, {})
      return { cookie: await issueToken(call, randomSecret(32), "page", COOKIE_LIFETIME) }
    },
  },

  signOut: {
    async run({ tx, speaker }, { cookie }) {
      await removeToken(tx, sha256(cookie))
      tx.emit(signedOut, { actor: speaker }, {})
      return {}
    },
  },
} satisfies Partial<Handlers<typeof pageOperations>>
