import { shortId } from "../../core/ids.js"
import { query } from "../store/query.js"
import type { Notes, Transaction } from "../store/transaction.js"

const SHORTEST = 6

const selectTaken = query(({ db, team, given }, p: { ids: string[] }) =>
  db
    .selectFrom(given(p.ids))
    .select((eb) =>
      eb.selectFrom("messages").select("id").where("team", "=", team).whereRef("id", "=", "given.value").as("id"),
    ),
)

const FREE_IDS: Notes<string[]> = { table: "messages", blank: () => [] }

/** An id that no message has. One query finds enough of them for the whole batch. */
export async function freeId(tx: Transaction): Promise<string> {
  const free = tx.notes(FREE_IDS)
  for (let length = SHORTEST; free.length === 0; length++) {
    const drawn = new Set(Array.from({ length: tx.batchSize }, () => shortId(length)))
    for (const { id } of await tx.all(selectTaken, { ids: [...drawn] })) if (id) drawn.delete(id)
    free.push(...drawn)
  }
  return free.pop() as string
}
