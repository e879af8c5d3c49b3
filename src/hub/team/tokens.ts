import { tokenRevoked } from "../../contract/events/team.js"
import { randomSecret, sha256 } from "../../core/digest.js"
import { nowForExpiry } from "../store/clock-jumps.js"
import { query } from "../store/query.js"
import type { TokenRow } from "../store/tables/team.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Teammate } from "./teammate.js"

/** Each token is good for one thing: the API, accepting an invitation, signing a browser in, or a browser's cookie. */
export type TokenPurpose = "api" | "invitation" | "sign_in" | "page"

export interface Token {
  readonly hash: string
  readonly member: number
  readonly purpose: TokenPurpose
  readonly createdAt: number
  readonly expiresAt: number | null
  readonly limits?: TokenLimits
  /** On an invitation: the hash of the token that ends when it is accepted. */
  readonly replaces?: string
  /** On an invitation that was accepted: the hash of the token that it gave. */
  readonly gave?: string
}

/** A field that is left out is not limited. */
export interface TokenLimits {
  /** Members by id, so that a rename changes nothing, and groups and rooms by name. */
  readonly to?: readonly (number | string)[]
  readonly kinds?: readonly string[]
}

/** The token of a call under way, whose secret is therefore known. */
export interface PresentedToken extends Token {
  readonly secret: string
}

const selectAll = query(({ selectFrom }) => selectFrom("tokens").selectAll())

const remove = query(({ deleteFrom }, p: { hash: string }) => deleteFrom("tokens").where("hash", "=", p.hash))

export function idOfToken({ hash }: Pick<Token, "hash">): string {
  return hash.slice(0, 8)
}

export function isLive({ expiresAt, gave }: Token, now: number): boolean {
  return gave === undefined && now < (expiresAt ?? Infinity)
}

/** Tokens by hash. Every guest call needs one, so they are cached, and only this file may change them. */
async function loadTokens(tx: ReadTransaction): Promise<Map<string, Token>> {
  return new Map((await tx.all(selectAll)).map((row) => [row.hash, tokenOf(row)]))
}

export async function findToken(tx: ReadTransaction, hash: string): Promise<Token | undefined> {
  return (await tx.cached(loadTokens)).get(hash)
}

/** One member's tokens or the whole team's, expired ones included. */
export async function allTokens(tx: ReadTransaction, member?: Teammate): Promise<Token[]> {
  const all = [...(await tx.cached(loadTokens)).values()]
  return (member ? all.filter((token) => token.member === member.id) : all).sort(
    (a, b) => a.member - b.member || a.createdAt - b.createdAt || (a.hash < b.hash ? -1 : 1),
  )
}

/** The tokens that still work. */
export async function liveTokens(tx: ReadTransaction, member?: Teammate): Promise<Token[]> {
  return (await allTokens(tx, member)).filter((token) => isLive(token, tx.now))
}

/** Whether an agent has a token, and so may run anywhere and belong to anyone. */
export async function isGuest(tx: ReadTransaction, member: Teammate): Promise<boolean> {
  return !member.human && (await liveTokens(tx, member)).length > 0
}

export async function saveToken(tx: Transaction, token: Token): Promise<Token> {
  const { hash, member, purpose, createdAt, expiresAt, ...details } = token
  const row = { hash, member, purpose, created_at: createdAt, expires_at: expiresAt, details: JSON.stringify(details) }
  await removeToken(tx, hash)
  await tx.insert("tokens", [row])
  ;(await tx.cached(loadTokens)).set(hash, tokenOf(row))
  return token
}

export async function removeToken(tx: Transaction, hash: string): Promise<void> {
  const tokens = await tx.cached(loadTokens)
  await tx.run(remove, { hash })
  tokens.delete(hash)
}

export async function removeExpiredTokens(tx: Transaction): Promise<void> {
  for (const { hash, expiresAt } of await allTokens(tx))
    if (expiresAt !== null && expiresAt <= nowForExpiry(tx)) await removeToken(tx, hash)
}

/** Revokes `only`, or else all the member's tokens. Returns how many of them still worked. */
export async function revokeTokens(
  { tx, speaker }: { tx: Transaction; speaker: Teammate },
  member: Teammate,
  only?: Token,
): Promise<number> {
  const tokens = only ? [only] : await allTokens(tx, member)
  for (const { hash } of tokens) await removeToken(tx, hash)
  const count = tokens.filter((token) => isLive(token, tx.now)).length
  if (count > 0) tx.emit(tokenRevoked, { actor: speaker }, { member: member.name, memberId: member.id, count })
  // The member's blocked calls are run again, and refused.
  tx.toNotify.add(member.id)
  return count
}

// A token is stored only as a hash, yet a repeated call must return it again. So it is derived from a seed, which is
// stored with the call's result, and from the call's key, which is not.
export function deriveToken(seed: string, key: string = randomSecret()): string {
  return `es_${seed}.${sha256(seed + key).slice(0, 40)}`
}

export function seedOf(token: string): string {
  return token.slice("es_".length, token.indexOf("."))
}

function tokenOf({ hash, member, purpose, created_at, expires_at, details }: TokenRow): Token {
  return { ...JSON.parse(details ?? "{}"), hash, member, purpose, createdAt: created_at, expiresAt: expires_at }
}
