import { basename, dirname, isAbsolute } from "node:path"
import { worktreesOf } from "../../shared/local/location.js"
import { query } from "../store/query.js"
import type { Transaction } from "../store/transaction.js"
import { toStoredPath } from "./stored-paths.js"
import { loadTeammates } from "./teammate.js"

// Format 10 stored absolute paths, which break when the repository is moved. Only a hub in the repository can make them
// relative, so this is not a migration: it runs at each start, and usually finds nothing to do.

const selectSeats = query(({ selectFrom }) => selectFrom("seats").selectAll())
const selectReservations = query(({ selectFrom }) => selectFrom("reservations").selectAll().orderBy("expires_at"))
const selectWorktrees = query(({ selectFrom }) => selectFrom("worktrees").select(["name", "details"]))
// A closed session's folders are never read again.
const selectSessions = query(({ selectFrom }) =>
  selectFrom("sessions").select(["id", "details"]).where("closed", "=", 0),
)

const removeSeats = query(({ deleteFrom }) => deleteFrom("seats"))
const removeReservations = query(({ deleteFrom }) => deleteFrom("reservations"))
const updateWorktree = query(({ updateTable }, p: { name: string; details: string }) =>
  updateTable("worktrees").set({ details: p.details }).where("name", "=", p.name),
)
const updateSession = query(({ updateTable }, p: { id: number; details: string }) =>
  updateTable("sessions").set({ details: p.details }).where("id", "=", p.id),
)

type Convert = (path: string) => string

/** Must run before anything loads seats or sessions, which are cached. */
export async function makePathsRelative(tx: Transaction, root: string, { isShared }: { isShared: boolean }) {
  const seats = await tx.all(selectSeats)
  const reservations = await tx.all(selectReservations)
  const worktrees = await tx.all(selectWorktrees)
  const sessions = await tx.all(selectSessions)

  // On a shared database, a folder that isn't here may be another machine's.
  const formerRoot = isShared ? null : await findFormerRoot(tx, worktreesOf(root))
  const convert: Convert = (path) => toStoredPath(formerRoot, toStoredPath(root, path))

  const newSeats = converted(seats, convert, ({ client, slot }) => [client, slot])
  if (newSeats) {
    await tx.run(removeSeats)
    await tx.insert("seats", newSeats)
  }
  const newReservations = converted(reservations, convert, ({ member, pattern }) => [member, pattern])
  if (newReservations) {
    await tx.run(removeReservations)
    await tx.insert("reservations", newReservations)
  }
  for (const row of worktrees) {
    const details = convertedDetails(row.details, ["path"], convert)
    if (details) await tx.run(updateWorktree, { ...row, details })
  }
  for (const row of sessions) {
    const details = convertedDetails(row.details, ["worktree", "cwd"], convert)
    if (details) await tx.run(updateSession, { ...row, details })
  }
}

/** Where the repository was, if it was moved before its paths were made relative. */
async function findFormerRoot(tx: Transaction, current: string[]): Promise<string | null> {
  const seats = await tx.all(selectSeats)
  const made: string[] = (await tx.all(selectWorktrees)).map(({ details }) => JSON.parse(details).path)
  const reserved = (await tx.all(selectReservations)).map(({ worktree }) => worktree)
  const paths = [...seats.map(({ worktree }) => worktree), ...made, ...reserved]
  if (paths.length === 0 || paths.some((path) => !isAbsolute(path) || path === current[0])) return null

  // Only the first window in the main worktree is named after its client alone.
  const members = await loadTeammates(tx)
  const firstNames = new Map(members.map(({ id, name, formerNames }) => [id, formerNames[0] ?? name]))
  const candidates = [
    ...made
      .filter((path) => basename(dirname(dirname(path))) === ".earshot")
      .map((path) => dirname(dirname(dirname(path)))),
    ...seats
      .filter(({ client, slot, member }) => slot === 1 && firstNames.get(member) === client)
      .map((seat) => seat.worktree),
  ]
  return candidates.find((path) => !current.includes(path)) ?? null
}

/** The converted rows, or null if nothing changes. Of two rows that end up with the same key, the later is kept. */
function converted<Row extends { worktree: string }>(rows: Row[], convert: Convert, restOfKey: (row: Row) => unknown) {
  const after = rows.map((row) => ({ ...row, worktree: convert(row.worktree) }))
  if (after.every(({ worktree }, index) => worktree === rows[index]?.worktree)) return null
  return [...new Map(after.map((row) => [JSON.stringify([row.worktree, restOfKey(row)]), row])).values()]
}

/** The converted JSON, or null if nothing changes. A remote session's paths are on another machine, and stay. */
function convertedDetails(json: string, fields: string[], convert: Convert): string | null {
  const details: Record<string, unknown> = JSON.parse(json)
  if (details.remote) return null
  const changes = fields.flatMap((field) => {
    const path = details[field]
    return typeof path === "string" && convert(path) !== path ? [[field, convert(path)]] : []
  })
  return changes.length > 0 ? JSON.stringify({ ...details, ...Object.fromEntries(changes) }) : null
}
