import { query } from "../store/query.js"
import { asColumn, type Flag } from "../store/tables/flag.js"
import type { SeatRow } from "../store/tables/team.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import { fromStoredPath, toStoredPath } from "./stored-paths.js"

/** The member that a client's first, second or later window in a worktree speaks as. `worktree` is a stored path. */
export type Seat = SeatRow

/** A transaction, and the team's folder, to which the seats' paths are relative. */
interface InTeam {
  tx: Transaction
  root: string | null
}

const selectAll = query(({ selectFrom }) =>
  selectFrom("seats").select(["client", "worktree", "slot", "member", "connected"]).orderBy("slot").orderBy("member"),
)

function loadSeats(tx: ReadTransaction): Promise<Seat[]> {
  return tx.all(selectAll)
}

export function listSeats(tx: ReadTransaction): Promise<readonly Seat[]> {
  return tx.cached(loadSeats)
}

export async function addSeat({ tx, root }: InTeam, seat: Seat): Promise<void> {
  const seats = await tx.cached(loadSeats)
  const stored = { ...seat, worktree: toStoredPath(root, seat.worktree) }
  await tx.insert("seats", [stored])
  seats.push(stored)
}

const updateWorktree = query(({ updateTable }, p: Seat & { movedTo: string }) =>
  updateTable("seats")
    .set({ worktree: p.movedTo })
    .where("client", "=", p.client)
    .where("worktree", "=", p.worktree)
    .where("slot", "=", p.slot),
)

/** `seat` must come from `listSeats`, whose cached row is updated in place. */
export async function moveSeat({ tx, root }: InTeam, seat: Seat, worktree: string): Promise<void> {
  const movedTo = toStoredPath(root, worktree)
  await tx.run(updateWorktree, { ...seat, movedTo })
  seat.worktree = movedTo
}

const updateConnected = query(({ updateTable }, p: { client: string; connected: Flag }) =>
  updateTable("seats").set({ connected: p.connected }).where("client", "=", p.client),
)

export async function setConnected(tx: Transaction, client: string, isConnected: boolean): Promise<void> {
  const connected = asColumn(isConnected)
  await tx.run(updateConnected, { client, connected })
  for (const seat of await tx.cached(loadSeats)) if (seat.client === client) seat.connected = connected
}

const removeOfWorktree = query(({ deleteFrom }, p: { worktree: string }) =>
  deleteFrom("seats").where("worktree", "=", p.worktree),
)

export async function removeSeatsIn({ tx, root }: InTeam, worktree: string): Promise<void> {
  const seats = await tx.cached(loadSeats)
  const isInIt = (seat: Seat) => fromStoredPath(root, seat.worktree) === fromStoredPath(root, worktree)
  for (const seat of seats.filter(isInIt)) await tx.run(removeOfWorktree, { worktree: seat.worktree })
  seats.splice(0, seats.length, ...seats.filter((seat) => !isInIt(seat)))
}
