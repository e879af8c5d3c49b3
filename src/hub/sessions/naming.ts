import { existsSync } from "node:fs"
import { basename } from "node:path"
import type { ClientName } from "../../contract/client-names.js"
import { seatAdded } from "../../contract/events/sessions.js"
import { bareName, NAME_PATTERN } from "../../core/names.js"
import type { WriteContext } from "../team/context.js"
import { newTeammate, saveMembership } from "../team/membership.js"
import { addSeat, listSeats, moveSeat, type Seat } from "../team/seats.js"
import { fromStoredPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"

// A name belongs to a client in a worktree, and has one live holder. Further windows get numbered names, which are
// used again, so that they don't pile up.

export interface SeatLocation {
  client: ClientName
  root: string
  worktree: string
}

/** The member of a seat, which is made if it is new. */
export async function memberForSeat(change: WriteContext, desk: SeatLocation, slot: number): Promise<Teammate> {
  const { tx, roster } = change
  const { client, root, worktree } = desk
  const seats = await listSeats(tx)
  const inSlot = seats.filter((one) => one.client === client && one.slot === slot)
  const seat = inSlot.find((one) => fromStoredPath(root, one.worktree) === worktree)
  if (seat) return roster.get(seat.member)

  const moved = inSlot.find((one) => hasMovedTo(change, one, desk))
  if (moved) {
    await moveSeat({ tx, root }, moved, worktree)
    return roster.get(moved.member)
  }

  // A member of that name, as from the settings, is meant for this seat, unless it has one or is somebody else's now.
  const isFree = (member: Teammate) => !seats.some((one) => one.member === member.id) && !change.sessions.of(member.id)
  const member = await firstAvailable(change, baseNameFor(desk), slot, isFree)
  await addSeat({ tx, root }, { client, worktree, slot, member: member.id, connected: 1 })
  tx.emit(seatAdded, {}, { client, member: member.name })
  return member
}

/** A folder outside the team's is stored by its full path. If that is gone, its name or its member's shows the move. */
function hasMovedTo({ roster }: WriteContext, seat: Seat, desk: SeatLocation): boolean {
  const folder = fromStoredPath(desk.root, seat.worktree)
  const member = roster.find(numbered(baseNameFor(desk), seat.slot))
  return (member?.id === seat.member || basename(folder) === basename(desk.worktree)) && !existsSync(folder)
}

export async function firstFreeSeat(change: WriteContext, desk: SeatLocation): Promise<Teammate> {
  for (let slot = 1; ; slot++) {
    const member = await memberForSeat(change, desk, slot)
    if (!member.human && !change.sessions.of(member.id)) return member
  }
}

/** The member with the name that the user chose or, if another window holds that, with a number after it. */
export function memberForName(change: WriteContext, name: string): Promise<Teammate> {
  return firstAvailable(change, bareName(name), 1, ({ id }) => !change.sessions.of(id))
}

/** Whether a window can be given this name at all. */
export function isUsableName({ roster }: WriteContext, name: string): boolean {
  const member = roster.find(name)
  return member ? !member.human : NAME_PATTERN.test(bareName(name)) && !roster.describeName(name)
}

async function firstAvailable(
  change: WriteContext,
  stem: string,
  from: number,
  isFree: (member: Teammate) => boolean,
): Promise<Teammate> {
  for (let number = from; ; number++) {
    const name = numbered(stem, number)
    const member = change.roster.find(name)
    if (member && !member.human && isFree(member)) return member
    if (!change.roster.describeName(name)) return saveMembership(change, newTeammate(change, name, false))
  }
}

function numbered(stem: string, number: number): string {
  return number === 1 ? stem : `${[...stem].slice(0, 58).join("")}-${number}`
}

/** `claude` in the main worktree. In `shop-payments`, beside `shop`, it is `claude-payments`. */
function baseNameFor({ client, root, worktree }: SeatLocation): string {
  if (worktree === root) return client
  const words = (path: string) =>
    basename(path)
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join("-") ?? ""
  const own = words(worktree).startsWith(`${words(root)}-`)
    ? words(worktree).slice(words(root).length + 1)
    : words(worktree)
  // A bare number would pass for a second window.
  return `${client}-${/^\d*$/.test(own) ? `worktree${own}` : [...own].slice(0, 40).join("")}`
}
