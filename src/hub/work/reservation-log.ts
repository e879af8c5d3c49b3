import { filesReleased, filesReserved, type ReservationEnd } from "../../contract/events/work.js"
import { query } from "../store/query.js"
import type { ReservationRow } from "../store/tables/work.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { formatTaskId } from "./tasks.js"

// Logs what becomes of reservations. An event can't be erased, so its paths go into a table of their own.

const selectPaths = query((builder, p: { events: readonly number[] }) =>
  builder.selectFrom("logged_paths").select(["event", "patterns"]).where("event", "in", builder.each(p.events)),
)

const removePaths = query(({ deleteFrom }, p: { member: number }) =>
  deleteFrom("logged_paths").where("member", "=", p.member),
)

export function logReserved({ tx }: WriteContext, holder: Teammate, rows: readonly ReservationRow[], duration: number) {
  tx.emit(filesReserved, { actor: holder }, { count: rows.length, ...taskOf(rows), duration })
  return keepPaths(tx, holder, rows)
}

/** One event for each holder. Without `by` it is the holder's, unless only time has passed. */
export async function logEnded(
  { tx, roster }: WriteContext,
  ended: readonly ReservationRow[],
  why: ReservationEnd,
  by?: Teammate,
): Promise<void> {
  for (const holder of new Set(ended.map(({ member }) => roster.get(member)))) {
    const rows = ended.filter(({ member }) => member === holder.id)
    const actor = why === "expired" ? undefined : (by ?? holder)
    tx.emit(
      filesReleased,
      { actor },
      { count: rows.length, ...(why === "task" && taskOf(rows)), holder: holder.name, why },
    )
    await keepPaths(tx, holder, rows)
  }
}

function taskOf(rows: readonly ReservationRow[]): { task?: string } {
  const task = rows[0]?.task ?? null
  return task === null ? {} : { task: formatTaskId(task) }
}

/** For the event that was emitted last. */
async function keepPaths(tx: Transaction, holder: Teammate, rows: readonly ReservationRow[]): Promise<void> {
  const patterns = JSON.stringify(rows.map(({ pattern }) => pattern))
  await tx.insert("logged_paths", [{ event: tx.head.seq, member: holder.id, patterns }])
}

/** By the event's number. An event from format 10 has none, nor has one whose holder was erased. */
export async function loggedPaths(tx: ReadTransaction, events: readonly number[]): Promise<Map<number, string[]>> {
  const rows = events.length > 0 ? await tx.all(selectPaths, { events }) : []
  return new Map(rows.map(({ event, patterns }) => [event, JSON.parse(patterns)]))
}

export async function eraseLoggedPaths(tx: Transaction, member: number): Promise<void> {
  await tx.run(removePaths, { member })
}
