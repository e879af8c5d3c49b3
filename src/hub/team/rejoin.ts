import { memberReturned } from "../../contract/events/team.js"
import { query } from "../store/query.js"
import type { Transaction } from "../store/transaction.js"

// Somebody else may rejoin under a retired member's name, and must not inherit what was private to the first.

const markReturn = query(({ db, team }, p: { memberId: number; seq: number }) =>
  db.updateTable("members").set({ returned_seq: p.seq }).where("team", "=", team).where("id", "=", p.memberId),
)

// With the old idempotency keys, a new message could be taken for a repeat, and dropped.
const removeKeys = query(({ db, team }, p: { memberId: number }) =>
  db.deleteFrom("call_keys").where("team", "=", team).where("member", "=", p.memberId),
)

const removeTaskAccess = query(({ db, team }, p: { memberId: number }) =>
  db.deleteFrom("task_readers").where("team", "=", team).where("member", "=", p.memberId),
)

export async function resetRejoinedMember(tx: Transaction, memberId: number): Promise<void> {
  const seq = tx.head.seq
  await tx.run(markReturn, { memberId, seq })
  await tx.run(removeKeys, { memberId })
  await tx.run(removeTaskAccess, { memberId })
  tx.emit(memberReturned, {}, { memberId, seq })
}
