import { memberReturned } from "../../contract/events/team.js"
import { removeKeysOf } from "../store/kept-results.js"
import { query } from "../store/query.js"
import type { Transaction } from "../store/transaction.js"

// Somebody else may rejoin under a retired member's name, and must not inherit what was private to the first.

const markReturn = query(({ updateTable }, p: { memberId: number; seq: number }) =>
  updateTable("members").set({ returned_seq: p.seq }).where("id", "=", p.memberId),
)

const removeTaskAccess = query(({ deleteFrom }, p: { memberId: number }) =>
  deleteFrom("task_readers").where("member", "=", p.memberId),
)

export async function resetRejoinedMember(tx: Transaction, memberId: number): Promise<void> {
  const seq = tx.head.seq
  await tx.run(markReturn, { memberId, seq })
  await removeKeysOf(tx, memberId)
  await tx.run(removeTaskAccess, { memberId })
  tx.emit(memberReturned, {}, { memberId, seq })
}
