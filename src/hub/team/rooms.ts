import { EarshotError } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { query } from "../store/query.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Teammate } from "./teammate.js"

export interface Room {
  readonly id: number
  readonly name: string
  /** Null for a room that everyone is in. */
  readonly members: readonly number[] | null
}

export const COMMON_ROOMS: readonly Room[] = [
  { id: 1, name: "general", members: null },
  { id: 2, name: "coordination", members: null },
]

export function isInRoom({ members }: Room, { id }: Teammate): boolean {
  return members?.includes(id) ?? true
}

const selectRooms = query(({ selectFrom, team }) =>
  selectFrom("rooms")
    .leftJoin("room_members", (on) => on.on("room_members.team", "=", team).onRef("room_members.room", "=", "rooms.id"))
    .select(["id", "name", "member"])
    .orderBy("id")
    .orderBy("member"),
)

const removeMembers = query(({ deleteFrom }, p: { room: number }) =>
  deleteFrom("room_members").where("room", "=", p.room),
)

/** All rooms, by `nameKey`. */
export async function loadRooms(tx: ReadTransaction): Promise<Map<string, Room>> {
  const rooms = new Map<number, Room & { members: number[] }>()
  for (const { id, name, member } of await tx.all(selectRooms)) {
    if (!rooms.has(id)) rooms.set(id, { id, name, members: [] })
    if (member !== null) rooms.get(id)?.members.push(member)
  }
  return new Map([...COMMON_ROOMS, ...rooms.values()].map((room) => [nameKey(room.name), room]))
}

export async function storeRoom(tx: Transaction, { id, name, members }: Room, { isNew }: { isNew: boolean }) {
  await (isNew ? tx.insert("rooms", [{ id, name }]) : tx.run(removeMembers, { room: id }))
  const rows = (members ?? []).map((member) => ({ room: id, member }))
  await tx.insert("room_members", rows)
}

/** Humans may read and post anywhere. */
export function requireInRoom(room: Room, member: Teammate): void {
  if (member.human || isInRoom(room, member)) return
  throw new EarshotError(
    "forbidden",
    `${member.name} is not in the room ${room.name}.`,
    `earshot room join ${room.name} adds it.`,
  )
}
