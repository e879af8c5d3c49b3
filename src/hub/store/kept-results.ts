import { sql } from "kysely"
import { ERASED_RESULT } from "./call-keys.js"
import { query } from "./query.js"
import type { ReadTransaction, Transaction } from "./transaction.js"

// What erasing, pruning and the reuse of a name do to the results that are kept with idempotency keys.

const eraseReceiptsOnMessages = query(({ updateTable, each }, p: { messages: readonly number[] }) =>
  updateTable("messages")
    .set({ receipt: ERASED_RESULT })
    .where("receipt", "!=", ERASED_RESULT)
    .where("seq", "in", each(p.messages)),
)

const eraseReceiptsInKeys = query(({ updateTable, each }, p: { messages: readonly number[] }) =>
  updateTable("call_keys")
    .set({ result: ERASED_RESULT })
    .where("result", "!=", ERASED_RESULT)
    .where("message", "in", each(p.messages)),
)

/** A receipt may quote its message. The keys stay, so that no call is done twice. */
export async function eraseReceipts(tx: Transaction, messages: readonly number[]): Promise<void> {
  await tx.run(eraseReceiptsOnMessages, { messages })
  await tx.run(eraseReceiptsInKeys, { messages })
}

const selectOtherResults = query(({ selectFrom }) =>
  selectFrom("call_keys")
    .select(["member", "key_hash", "result", "expires_at"])
    .where("message", "is", null)
    .where("result", "like", "{%"),
)

const updateResult = query(({ updateTable }, p: { member: number; key_hash: string; result: string }) =>
  updateTable("call_keys").set({ result: p.result }).where("member", "=", p.member).where("key_hash", "=", p.key_hash),
)

/** Rewrites each result that is an object, other than receipts. If `rewrite` gives null, the result is erased. */
export async function rewriteResults(tx: Transaction, rewrite: (result: unknown) => Promise<unknown>): Promise<void> {
  for (const row of await tx.all(selectOtherResults)) {
    const rewritten = await rewrite(JSON.parse(row.result))
    const result = rewritten === null ? ERASED_RESULT : JSON.stringify(rewritten)
    if (result !== row.result) await tx.run(updateResult, { ...row, result })
  }
}

/** The results that never expire, other than receipts. */
export async function listPermanentResults(tx: ReadTransaction): Promise<unknown[]> {
  const rows = await tx.all(selectOtherResults)
  return rows.filter(({ expires_at }) => expires_at === null).map(({ result }) => JSON.parse(result))
}

const deleteOfPruned = query(({ deleteFrom, team }) =>
  deleteFrom("call_keys")
    .where("message", "is not", null)
    .where(sql<boolean>`not exists (select 1 from messages where team = ${team} and seq = call_keys.message)`),
)

export function removeKeysOfPruned(tx: Transaction): Promise<void> {
  return tx.run(deleteOfPruned)
}

const deleteOfMember = query(({ deleteFrom }, p: { member: number }) =>
  deleteFrom("call_keys").where("member", "=", p.member),
)

const clearOnMessages = query(({ updateTable }, p: { member: number }) =>
  updateTable("messages")
    .set({ key_hash: null, input_hash: null, receipt: null })
    .where("sender", "=", p.member)
    .where("key_hash", "is not", null),
)

/** For a name that is taken again. With the old keys, a new message could be mistaken for a repeat, and dropped. */
export async function removeKeysOf(tx: Transaction, member: number): Promise<void> {
  await tx.run(deleteOfMember, { member })
  await tx.run(clearOnMessages, { member })
}
