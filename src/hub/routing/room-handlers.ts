import { roomCreated, roomJoined, roomLeft } from "../../contract/events/routing.js"
import type { routingOperations } from "../../contract/operations/routing.js"
import type { RoomView } from "../../contract/routing.js"
import { isoTime } from "../../core/clock.js"
import { EarshotError } from "../../core/errors.js"
import { bareName } from "../../core/names.js"
import { didYouMean } from "../../core/suggest.js"
import { listed, quoted } from "../../core/text.js"
import { query } from "../store/query.js"
import type { Call, Context, Handlers, WriteCall } from "../team/context.js"
import { requireCanManage } from "../team/credentials.js"
import { requireFreeName } from "../team/membership.js"
import type { Room } from "../team/rooms.js"
import { isInRoom } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"

const selectLastPost = query(({ selectFrom }, p: { room: number }) =>
  selectFrom("messages").select("sent_at").where("room", "=", p.room).orderBy("seq", "desc").limit(1),
)

export const roomHandlers = {
  rooms: {
    async run(call) {
      const rooms: RoomView[] = []
      for (const room of visibleRooms(call)) rooms.push(await viewRoom(call, room))
      return { rooms }
    },
  },

  createRoom: {
    async run(call, { name, members = [] }) {
      const { tx, roster, speaker } = call
      requireFreeName(roster, name)
      tx.emit(roomCreated, { actor: speaker }, { room: name })
      const room = await roster.saveRoom(tx, { id: roster.rooms.length + 1, name, members: [speaker.id] })
      return viewRoom(call, members.length > 0 ? await addMembers(call, room, members) : room)
    },
  },

  joinRoom: {
    run: async (call, { name, members }) => viewRoom(call, await addMembers(call, requireRoom(call, name), members)),
  },

  leaveRoom: {
    async run(call, { name, members }) {
      const { tx, roster, speaker } = call
      const room = requireRoom(call, name)
      if (!room.members) {
        const hint = "Its posts wake only those who are named or chosen."
        throw new EarshotError("conflict", `everyone is in ${room.name}, and nobody can leave it.`, hint)
      }
      const leaving = namedOrSelf(call, members).filter((member) => isInRoom(room, member))
      for (const member of leaving) requireCanManage(call, member, "take others out of a room")
      if (leaving.length === 0) return viewRoom(call, room)
      tx.emit(roomLeft, { actor: speaker }, { room: room.name, members: leaving.map((member) => member.name) })
      const staying = room.members.filter((id) => !leaving.some((member) => member.id === id))
      return viewRoom(call, await roster.saveRoom(tx, { ...room, members: staying }))
    },
  },
} satisfies Partial<Handlers<typeof routingOperations>>

function visibleRooms({ roster, speaker, isLocal }: Call): Room[] {
  return roster.rooms.filter((room) => isLocal || speaker.human || isInRoom(room, speaker))
}

function requireRoom(call: Call, name: string): Room {
  const [room, visible] = [call.roster.findRoom(name), visibleRooms(call)]
  if (room && visible.includes(room)) return room
  const names = visible.map((one) => one.name)
  const suggestion = didYouMean(bareName(name), names)
  throw new EarshotError(
    "unknown_name",
    `there is no room called ${quoted(bareName(name))}.${suggestion}`,
    suggestion ? undefined : `The rooms are: ${listed(names)}. earshot room create NAME adds one.`,
  )
}

function namedOrSelf({ roster, speaker }: Call, names: readonly string[] = []): Teammate[] {
  const members = names.flatMap((name) => roster.requireMembers(name))
  return names.length > 0 ? [...new Set(members)] : [speaker]
}

async function addMembers(call: WriteCall, room: Room, names: readonly string[] | undefined): Promise<Room> {
  const { tx, roster, speaker } = call
  const joining = namedOrSelf(call, names).filter((member) => !isInRoom(room, member))
  if (joining.length === 0) return room
  // Joining gives access to other members' posts, so a guest may not even add itself.
  requireCanManage(call, undefined, "add members to a room")
  tx.emit(roomJoined, { actor: speaker }, { room: room.name, members: joining.map(({ name }) => name) })
  return roster.saveRoom(tx, { ...room, members: [...(room.members ?? []), ...joining.map(({ id }) => id)] })
}

async function viewRoom({ tx, roster }: Context, room: Room): Promise<RoomView> {
  const lastPost = isoTime((await tx.first(selectLastPost, { room: room.id }))?.sent_at ?? null)
  return { name: room.name, members: roster.membersOf(room).map(({ name }) => name), lastPost }
}
