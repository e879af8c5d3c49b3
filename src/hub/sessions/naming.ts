import { existsSync } from "node:fs"
import { basename } from "node:path"
import type { ClientName } from "../../contract/client-names.js"
import { seatAdded } from "../../contract/events/sessions.js"
import { bareName, NAME_PATTERN } from "../../core/names.js"
import { repositoryOfWorktree } from "../../shared/local/repositories.js"
import type { WriteContext } from "../team/context.js"
import { newTeammate, saveMembership } from "../team/membership.js"
import { teamWithLinks } from "../team/repository.js"
import { addSeat, listSeats, moveSeat, type Seat } from "../team/seats.js"
import { fromStoredPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"

// A seat ties a member to a client in a worktree, and one window holds it at a time. Further windows get numbered
// seats, which are reused so that members don't pile up.

export interface SeatLocation {
  client: ClientName
  root: string
  worktree: string
}

/** Creates the seat and its member if they are new. */
export async function memberForSeat(change: WriteContext, place: SeatLocation, slot: number): Promise<Teammate> {
  const { tx, roster } = change
  const { client, root, worktree } = place
  const seats = await listSeats(tx)
  const inSlot = seats.filter((one) => one.client === client && one.slot === slot)
  const seat = inSlot.find((one) => fromStoredPath(root, one.worktree) === worktree)
  if (seat) return roster.get(seat.member)

  const moved = inSlot.find((one) => hasMovedTo(change, one, place))
  if (moved) {
    await moveSeat({ tx, root }, moved, worktree)
    return roster.get(moved.member)
  }

  // An existing member of that name, as from the settings, gets the seat unless it has another seat or an open window.
  const isFree = (member: Teammate) => !seats.some((one) => one.member === member.id) && !change.sessions.of(member.id)
  const member = await firstAvailable(change, baseNameFor(change, place), slot, isFree)
  await addSeat({ tx, root }, { client, worktree, slot, member: member.id, connected: 1 })
  tx.emit(seatAdded, {}, { client, member: member.name })
  return member
}

/**
 * A worktree outside the team's folder is stored by its full path. If that path is gone, a matching name shows a move.
 */
function hasMovedTo(change: WriteContext, seat: Seat, place: SeatLocation): boolean {
  const folder = fromStoredPath(place.root, seat.worktree)
  const member = change.roster.find(numbered(baseNameFor(change, place), seat.slot))
  return (member?.id === seat.member || basename(folder) === basename(place.worktree)) && !existsSync(folder)
}

export async function firstFreeSeat(change: WriteContext, place: SeatLocation): Promise<Teammate> {
  for (let slot = 1; ; slot++) {
    const member = await memberForSeat(change, place, slot)
    if (!member.human && !change.sessions.of(member.id)) return member
  }
}

/** The member with the name that the user chose or, if another window holds that, with a number after it. */
export function memberForName(change: WriteContext, name: string): Promise<Teammate> {
  return firstAvailable(change, bareName(name), 1, ({ id }) => !change.sessions.of(id))
}

export function isUsableName({ roster }: WriteContext, name: string): boolean {
  const member = roster.find(name)
  return member ? !member.human : NAME_PATTERN.test(bareName(name)) && !roster.describeName(name)
}

async function firstAvailable(
  change: WriteContext,
  baseName: string,
  from: number,
  isFree: (member: Teammate) => boolean,
): Promise<Teammate> {
  for (let number = from; ; number++) {
    const name = numbered(baseName, number)
    const member = change.roster.find(name)
    if (member && !member.human && isFree(member)) return member
    if (!change.roster.describeName(name)) return saveMembership(change, newTeammate(change, name, false))
  }
}

function numbered(baseName: string, number: number): string {
  return number === 1 ? baseName : `${[...baseName].slice(0, 58).join("")}-${number}`
}

/**
 * The client's name in the main worktree. In `shop-payments`, beside `shop`, it is `CLIENT-payments`. In the linked
 * repository `api` it is `CLIENT-api`, and in that one's worktree `api-auth`, `CLIENT-api-auth`.
 */
function baseNameFor(change: WriteContext, { client, root, worktree }: SeatLocation): string {
  if (worktree === root) return client
  const team = teamWithLinks(change)
  const repository = team && repositoryOfWorktree(team, worktree)
  const parts = repository?.isLinked
    ? [shortName(repository.name, root), worktree !== repository.root && shortName(worktree, repository.root)]
    : [shortName(worktree, root)]
  const own = parts.filter(Boolean).join("-")
  // A bare number would pass for a second window.
  return `${client}-${/^\d*$/.test(own) ? `worktree${own}` : [...own].slice(0, 40).join("")}`
}

/** The words of a folder's name, without those that it takes from `parent`'s. */
function shortName(folder: string, parent: string): string {
  const words = (path: string) =>
    basename(path)
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join("-") ?? ""
  const [name, prefix] = [words(folder), `${words(parent)}-`]
  return name.startsWith(prefix) ? name.slice(prefix.length) : name
}
