import { BUILT_IN_NAMES } from "../../contract/settings.js"
import { EarshotError } from "../../core/errors.js"
import { bareName, EVERYONE, nameKey } from "../../core/names.js"
import { didYouMean } from "../../core/suggest.js"
import { listed, quoted } from "../../core/text.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import { isInRoom, loadRooms, type Room, storeRoom } from "./rooms.js"
import { loadTeammates, SYSTEM_MEMBER, storeTeammate, type Teammate } from "./teammate.js"

export interface Group {
  name: string
  members: Teammate[]
}

/** The members and rooms of a team, and what each name stands for. It is cached, so all writes go through it. */
export class Roster {
  private readonly byId = new Map<number, Teammate>()
  private readonly byName = new Map<string, Teammate>()

  constructor(
    members: Teammate[],
    private readonly roomsByName: Map<string, Room>,
  ) {
    for (const member of members) this.put(member)
  }

  /** Retired members too, in the order in which they joined. */
  get all(): Teammate[] {
    return [...this.byId.values()]
  }

  get active(): Teammate[] {
    return this.all.filter((member) => !member.retired)
  }

  get humans(): Teammate[] {
    return this.active.filter((member) => member.human)
  }

  get agents(): Teammate[] {
    return this.active.filter((member) => !member.human)
  }

  get(id: number): Teammate {
    return this.byId.get(id) ?? SYSTEM_MEMBER
  }

  find(name: string): Teammate | undefined {
    return this.byName.get(nameKey(name))
  }

  /** Also finds a member by a former name, since the settings may still use that. */
  findByAnyName(name: string): Teammate | undefined {
    const key = nameKey(name)
    return this.find(name) ?? this.all.find(({ formerNames }) => formerNames.some((former) => nameKey(former) === key))
  }

  findGroup(name: string): Group | undefined {
    const key = nameKey(name)
    if (key === EVERYONE || key === "broadcast") return { name: EVERYONE, members: this.active }
    const isThisGroup = (group: string) => nameKey(group) === key
    const members = this.active.filter(({ groups }) => groups.some(isThisGroup))
    const written = members[0]?.groups.find(isThisGroup)
    return written ? { name: written, members } : undefined
  }

  /** Whether the name is this member's, a former one, or that of one of its groups. */
  nameIncludes(name: string, member: Teammate): boolean {
    const named = [this.findByAnyName(name), ...(this.findGroup(name)?.members ?? [])]
    return named.some((one) => one?.id === member.id)
  }

  /** The member with that name, or else the members of that group. */
  requireMembers(name: string): readonly Teammate[] {
    return (this.find(name) ? undefined : this.findGroup(name)?.members) ?? [this.requireActive(name)]
  }

  get rooms(): Room[] {
    return [...this.roomsByName.values()]
  }

  findRoom(name: string): Room | undefined {
    return this.roomsByName.get(nameKey(name))
  }

  roomWithId(id: number | null): Room | undefined {
    return id === null ? undefined : this.rooms.find((room) => room.id === id)
  }

  membersOf(room: Room): Teammate[] {
    return this.active.filter((member) => isInRoom(room, member))
  }

  async saveRoom(tx: Transaction, room: Room): Promise<Room> {
    await storeRoom(tx, room, { isNew: !this.findRoom(room.name) })
    this.roomsByName.set(nameKey(room.name), room)
    return room
  }

  require(name: string): Teammate {
    const member = this.find(name)
    if (!member) throw this.unknownNameError(name)
    return member
  }

  /** For reading. Mail to a former name is refused, so that its sender learns the new one. */
  requireByAnyName(name: string): Teammate {
    return this.findByAnyName(name) ?? this.require(name)
  }

  requireActive(name: string): Teammate {
    const member = this.require(name)
    if (!member.retired) return member
    throw new EarshotError(
      "retired",
      `${member.name} has retired.`,
      `earshot join ${member.name} brings it back, with an empty inbox.`,
    )
  }

  /** What already has this name, in words such as "a room". */
  describeName(name: string): string | undefined {
    const member = this.find(name)
    if (member) return member.retired ? "a retired member" : "a member"
    if (this.findRoom(name)) return "a room"
    // A retired member's groups come back with it.
    const isGroup = this.all.some(({ groups }) => groups.some((group) => nameKey(group) === nameKey(name)))
    return BUILT_IN_NAMES.get(nameKey(name)) ?? (isGroup ? "a group" : undefined)
  }

  unknownNameError(name: string): EarshotError {
    const typed = bareName(name)
    const holder = this.describeName(name)
    if (holder) return new EarshotError("unknown_name", `${typed} is ${holder}, not a member.`)
    const renamed = this.findByAnyName(name)
    if (renamed) return new EarshotError("unknown_name", `${typed} was renamed. Did you mean ${renamed.name}?`)
    const members = this.active.map((member) => member.name)
    const suggestion = didYouMean(typed, [
      ...members,
      ...this.active.flatMap(({ groups }) => groups),
      EVERYONE,
      ...this.rooms.map((room) => room.name),
    ])
    const hint = suggestion ? undefined : `The members are: ${listed(members)}. earshot join NAME adds one.`
    return new EarshotError("unknown_name", `nobody on this team is called ${quoted(typed)}.${suggestion}`, hint)
  }

  /** Stores a new or changed member. */
  async save(tx: Transaction, member: Teammate): Promise<Teammate> {
    await storeTeammate(tx, member, { isNew: !this.byId.has(member.id) })
    this.put(member)
    return member
  }

  private put(member: Teammate): void {
    const before = this.byId.get(member.id)
    if (before) this.byName.delete(nameKey(before.name))
    this.byId.set(member.id, member)
    this.byName.set(nameKey(member.name), member)
  }
}

export function rosterOf(tx: ReadTransaction): Promise<Roster> {
  return tx.cached(loadRoster)
}

async function loadRoster(tx: ReadTransaction): Promise<Roster> {
  return new Roster(await loadTeammates(tx), await tx.cached(loadRooms))
}
