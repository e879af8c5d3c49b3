import { sql } from "kysely"
import { sha256 } from "../../core/digest.js"
import { DAY, HOUR } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { canonicalJson, isRecord, nestsDeeperThan } from "../../core/json.js"
import { quoted } from "../../core/text.js"
import { nowForExpiry } from "./clock-jumps.js"
import { query } from "./query.js"
import { findTimer, setTimer } from "./timers.js"
import type { ReadTransaction, Transaction } from "./transaction.js"

// Idempotency keys. A call that repeats a key gets the first call's result, and changes nothing. A send's key and
// receipt are on its message's row, and are pruned with it. All other keys are in `call_keys`, as are those of sends
// from before format 11. A key may not be reused for another operation, so every lookup covers both tables.

export interface KeyedCall {
  member: number
  key: string
  operation: string
  input: unknown
  /** The keys of all the calls in its list, so that one query can look them up together. */
  listed?: ReadonlySet<string>
}

/** What is stored of a key and its call's input. */
export interface KeyHashes {
  key_hash: string
  input_hash: string
}

const MAX_INPUT_DEPTH = 600
/** Stored in place of a result that was erased. It is not valid JSON, so no real result equals it. */
export const ERASED_RESULT = "erased"

export const KEY_EXPIRY_TIMER = { kind: "key_expiry", subject: 0 }

const selectByKeys = query(({ selectFrom, given, isOneOf }, p: { member: number; hashes: string[] }) => {
  const isWanted = isOneOf("key_hash", sql`(select value from ${given(p.hashes)})`)
  const ofSends = selectFrom("messages")
    .select(["key_hash", "input_hash", "receipt as result"])
    .where("sender", "=", p.member)
    .where("key_hash", "is not", null)
    .where(isWanted)
  const ofOthers = selectFrom("call_keys")
    .select(["key_hash", "input_hash", "result"])
    .where("member", "=", p.member)
    .where(isWanted)
  return ofSends.unionAll(ofOthers)
})

const updateReceipt = query(({ updateTable }, p: { seq: number; receipt: string }) =>
  updateTable("messages").set({ receipt: p.receipt }).where("seq", "=", p.seq),
)

const deleteExpired = query(({ deleteFrom }, p: { now: number }) =>
  deleteFrom("call_keys").where("expires_at", "<", p.now),
)

const selectNextExpiry = query(({ selectFrom }) =>
  selectFrom("call_keys")
    .select((eb) => eb.fn.min("expires_at").as("at"))
    .where("expires_at", "is not", null),
)

function hashKey(key: string): string {
  return sha256(JSON.stringify(key)).slice(0, 32)
}

// The hash covers the key, which is not stored, so it can't be used to guess at erased content.
function hashInput({ key, operation, input }: KeyedCall): string {
  // No such call can have been accepted, and serializing it would overflow the stack.
  if (nestsDeeperThan(input, MAX_INPUT_DEPTH)) return ""
  return sha256(canonicalJson([key, operation, input])).slice(0, 32)
}

/** The keys that this batch has looked up, by "member key": the hash of one that is still unused, or else null. */
const lookedUpKeys = () => new Map<string, string | null>()

/** What was kept of the first call with this key, or null if the key is new. */
export async function findKeyedResult(tx: ReadTransaction, call: KeyedCall): Promise<{ kept: unknown } | null> {
  const { member, key, listed = [] } = call
  const lookedUp = tx.memo(lookedUpKeys)
  if (lookedUp.get(`${member} ${key}`)) return null

  const keys = lookedUp.has(`${member} ${key}`) ? [key] : [...new Set([key, ...listed])]
  const hashes = keys.map(hashKey)
  const rows = await tx.all(selectByKeys, { member, hashes })
  const used = new Set(rows.map(({ key_hash }) => key_hash))
  for (const [index, hash] of hashes.entries()) lookedUp.set(`${member} ${keys[index]}`, used.has(hash) ? null : hash)

  const first = rows.find(({ key_hash }) => key_hash === hashes[0])
  if (!first?.result) return null
  if (first.result === ERASED_RESULT)
    throw new EarshotError(
      "withdrawn",
      `the call with the key ${quoted(key)} was done before, and has been erased since.`,
    )
  if (first.input_hash === hashInput(call)) return { kept: JSON.parse(first.result) }
  throw new EarshotError(
    "key_reused",
    `the key ${quoted(key)} was already used for something else.`,
    "Repeat the first call exactly, or use a new key.",
  )
}

/** For a key that is about to be stored. Later calls of the batch will look it up again. */
export function claimKey(tx: Transaction, call: KeyedCall): KeyHashes {
  const [lookedUp, name] = [tx.memo(lookedUpKeys), `${call.member} ${call.key}`]
  const key_hash = lookedUp.get(name) ?? hashKey(call.key)
  lookedUp.set(name, null)
  return { key_hash, input_hash: hashInput(call) }
}

/** Stores a call's key with its result, for a day unless it `neverExpires`. */
export async function saveKeyedResult(
  tx: Transaction,
  call: KeyedCall,
  kept: unknown,
  neverExpires: boolean,
): Promise<void> {
  const expires_at = neverExpires ? null : tx.now + DAY
  const message = isRecord(kept) && typeof kept.event === "number" ? kept.event : null
  await tx.insert("call_keys", [
    { member: call.member, result: JSON.stringify(kept), expires_at, message, ...claimKey(tx, call) },
  ])
  if (expires_at !== null && !(await tx.cached(loadExpiryTimer)).isSet) await scheduleExpiry(tx, expires_at)
}

export function saveReceipt(tx: Transaction, seq: number, receipt: object): Promise<void> {
  return tx.run(updateReceipt, { seq, receipt: JSON.stringify(receipt) })
}

async function loadExpiryTimer(tx: ReadTransaction): Promise<{ isSet: boolean }> {
  return { isSet: (await findTimer(tx, KEY_EXPIRY_TIMER)) !== undefined }
}

/** The timer is an hour late, so that one run removes many keys. */
async function scheduleExpiry(tx: Transaction, firstExpiry: number | null): Promise<void> {
  const timer = await tx.cached(loadExpiryTimer)
  timer.isSet = firstExpiry !== null
  if (firstExpiry !== null)
    await setTimer(tx, KEY_EXPIRY_TIMER, Math.max(firstExpiry, tx.now) + HOUR, { canWait: true })
}

export async function removeExpiredKeys({ tx }: { tx: Transaction }): Promise<void> {
  await tx.run(deleteExpired, { now: nowForExpiry(tx) })
  await scheduleExpiry(tx, (await tx.first(selectNextExpiry))?.at ?? null)
}
