import { query } from "../store/query.js"
import type { SeatRow } from "../store/tables/team.js"
import { asColumn, type Flag } from "../store/tables.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"

/** The member that a client's first, second or later window in a worktree speaks as. */
export type Seat = SeatRow

const selectAll = query(({ db, team }) =>
  db
    .selectFrom("seats")
    .select(["client", "worktree", "slot", "member", "connected"])
    .where("team", "=", team)
    .orderBy("slot")
    .orderBy("member"),
)

function loadSeats(tx: ReadTransaction): Promise<Seat[]> {
  return tx.all(selectAll)
}

export function seatsOf(tx: ReadTransaction): Promise<readonly Seat[]> {
  return tx.remembered(loadSeats)
}

export async function addSeat(tx: Transaction, seat: Seat): Promise<void> {
  const seats = await tx.remembered(loadSeats)
  await tx.insert("seats", [seat])
  seats.push(seat)
}

const updateConnected = query(({ db, team }, p: { client: string; connected: Flag }) =>
  db.updateTable("seats").set({ connected: p.connected }).where("team", "=", team).where("client", "=", p.client),
)

export async function setConnected(tx: Transaction, client: string, isConnected: boolean): Promise<void> {
  const connected = asColumn(isConnected)
  await tx.run(updateConnected, { client, connected })
  for (const seat of await tx.remembered(loadSeats)) if (seat.client === client) seat.connected = connected
}

const removeOfWorktree = query(({ db, team }, p: { worktree: string }) =>
  db.deleteFrom("seats").where("team", "=", team).where("worktree", "=", p.worktree),
)

export async function removeSeatsIn(tx: Transaction, worktree: string): Promise<void> {
  const seats = await tx.remembered(loadSeats)
  await tx.run(removeOfWorktree, { worktree })
  seats.splice(0, seats.length, ...seats.filter((seat) => seat.worktree !== worktree))
}
