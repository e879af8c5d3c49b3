import { sql } from "kysely"
import { sha256 } from "../../core/digest.js"
import { DAY } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { canonicalJson, isRecord, nestsDeeperThan } from "../../core/json.js"
import { quoted } from "../../core/text.js"
import { nowForExpiry } from "./clock-jumps.js"
import { type Builder, query } from "./query.js"
import type { Notes, ReadTransaction, Transaction } from "./transaction.js"

export interface KeyedCall {
  member: number
  key: string
  operation: string
  input: unknown
  /** The keys of the calls that came in one list with it. */
  listed?: ReadonlySet<string>
}

const DEEPEST_INPUT = 600
/** In place of a result, and no JSON. */
const ERASED = "erased"

const select = query(({ db, team }, p: { member: number; keyHash: string }) =>
  db
    .selectFrom("call_keys")
    .select(["input_hash", "result"])
    .where("team", "=", team)
    .where("member", "=", p.member)
    .where("key_hash", "=", p.keyHash),
)

const selectUsed = query(({ db, team, given }, p: { member: number; keyHashes: string[] }) =>
  db
    .selectFrom(given(p.keyHashes))
    .select((eb) =>
      eb
        .selectFrom("call_keys")
        .select("key_hash")
        .where("team", "=", team)
        .where("member", "=", p.member)
        .whereRef("key_hash", "=", "given.value")
        .as("key_hash"),
    ),
)

/** By member and key, the keys that have been looked up: the hash of one that is still unused, and otherwise null. */
const LOOKED_UP: Notes<Map<string, string | null>> = { table: "call_keys", blank: () => new Map() }

const removeExpired = query(({ db, team }, p: { now: number }) =>
  db.deleteFrom("call_keys").where("team", "=", team).where("expires_at", "<", p.now),
)

function sentMessage({ db, team }: Builder) {
  return db
    .selectFrom("messages")
    .select("seq")
    .where("messages.team", "=", team)
    .where("seq", "=", sql.ref<number>("call_keys.message"))
}

const updateReceiptsOf = query(({ db, team, each }, p: { messages: readonly number[] }) =>
  db
    .updateTable("call_keys")
    .set({ result: ERASED })
    .where("team", "=", team)
    .where("result", "!=", ERASED)
    .where("message", "in", each(p.messages)),
)

const selectOtherResults = query(({ db, team }) =>
  db
    .selectFrom("call_keys")
    .select(["member", "key_hash", "result", "expires_at"])
    .where("team", "=", team)
    .where("message", "is", null)
    .where("result", "like", "{%"),
)

const updateResult = query(({ db, team }, p: { member: number; key_hash: string; result: string }) =>
  db
    .updateTable("call_keys")
    .set({ result: p.result })
    .where("team", "=", team)
    .where("member", "=", p.member)
    .where("key_hash", "=", p.key_hash),
)

const removeOfPruned = query((builder) =>
  builder.db
    .deleteFrom("call_keys")
    .where("team", "=", builder.team)
    .where("message", "is not", null)
    .where((eb) => eb.not(eb.exists(sentMessage(builder)))),
)

/** A receipt may quote its message. The keys stay, so that no call is done twice. */
export async function eraseReceipts(tx: Transaction, messages: readonly number[]): Promise<void> {
  await tx.run(updateReceiptsOf, { messages })
}

/** For the results that are objects, other than receipts. One that `rewrite` makes null is erased. */
export async function rewriteResults(tx: Transaction, rewrite: (result: unknown) => Promise<unknown>): Promise<void> {
  for (const row of await tx.all(selectOtherResults)) {
    const rewritten = await rewrite(JSON.parse(row.result))
    const result = rewritten === null ? ERASED : JSON.stringify(rewritten)
    if (result !== row.result) await tx.run(updateResult, { ...row, result })
  }
}

/** The results that are kept for good, other than receipts. */
export async function listPermanentResults(tx: ReadTransaction): Promise<unknown[]> {
  const rows = await tx.all(selectOtherResults)
  return rows.filter(({ expires_at }) => expires_at === null).map(({ result }) => JSON.parse(result))
}

export async function removeKeysOfPruned(tx: Transaction): Promise<void> {
  await tx.run(removeOfPruned)
}

function hashOf(key: string): string {
  return sha256(JSON.stringify(key)).slice(0, 32)
}

// With the key in it, which is not stored, the hash can't be used to guess at erased content.
function inputHashOf({ key, operation, input }: KeyedCall): string {
  // No such call can have been accepted, and writing it out would overflow the stack.
  if (nestsDeeperThan(input, DEEPEST_INPUT)) return ""
  return sha256(canonicalJson([key, operation, input])).slice(0, 32)
}

/** Nearly every key is new, and one query shows that for a whole list of calls. */
async function isKnownUnused(tx: ReadTransaction, { member, key, listed }: KeyedCall): Promise<boolean> {
  const lookedUp = tx.notes(LOOKED_UP)
  if (tx.batchSize > 1 && listed?.has(key) && listed.size > 1 && !lookedUp.has(`${member} ${key}`)) {
    const hashes = new Map([...listed].map((one) => [one, hashOf(one)]))
    const rows = await tx.all(selectUsed, { member, keyHashes: [...hashes.values()] })
    const used = new Set(rows.map(({ key_hash }) => key_hash))
    for (const [one, hash] of hashes) lookedUp.set(`${member} ${one}`, used.has(hash) ? null : hash)
  }
  return Boolean(lookedUp.get(`${member} ${key}`))
}

/** What was kept of the first call with this key, if there was one. */
export async function recallCall(tx: ReadTransaction, call: KeyedCall): Promise<{ kept: unknown } | null> {
  if (await isKnownUnused(tx, call)) return null
  const first = await tx.first(select, { member: call.member, keyHash: hashOf(call.key) })
  if (!first) return null
  if (first.result === ERASED)
    throw new EarshotError(
      "withdrawn",
      `the call with the key ${quoted(call.key)} was done before, and has been erased since.`,
    )
  if (first.input_hash === inputHashOf(call)) return { kept: JSON.parse(first.result) }
  throw new EarshotError(
    "key_reused",
    `the key ${quoted(call.key)} was already used for something else.`,
    "Repeat the first call exactly, or use a new key.",
  )
}

export async function rememberCall(tx: Transaction, call: KeyedCall, kept: unknown, forGood: boolean): Promise<void> {
  const [lookedUp, name] = [tx.notes(LOOKED_UP), `${call.member} ${call.key}`]
  const key_hash = lookedUp.get(name) ?? hashOf(call.key)
  lookedUp.set(name, null)
  if (!forGood) await tx.runMerged(removeExpired, { now: nowForExpiry(tx) })
  await tx.insert("call_keys", [
    {
      member: call.member,
      key_hash,
      input_hash: inputHashOf(call),
      result: JSON.stringify(kept),
      expires_at: forGood ? null : tx.now + DAY,
      message: isRecord(kept) && typeof kept.event === "number" ? kept.event : null,
    },
  ])
}
